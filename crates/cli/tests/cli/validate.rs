use crate::support::pghorizon;

#[test]
fn every_point_is_listed_with_its_role_and_source() {
    let report = pghorizon(&["validate", "--format", "json"]).json();
    assert_eq!(report["passes"], true);
    let points = report["points"].as_array().unwrap();
    let find = |case: &str| points.iter().find(|point| point["case"] == case).unwrap();

    let fitted = find("publisher-only");
    assert_eq!((&fitted["role"], &fitted["measured"]), (&"fit".into(), &40578.0.into()));
    assert!(
        fitted["error"].as_f64().unwrap().abs() < 0.1 && fitted["source"].as_str().unwrap().contains("Nisha Moond")
    );
    let unmodelled = find("both-waiting-on-commit-time");
    assert!(unmodelled["predicted"].is_null() && unmodelled["note"] != "");
}

#[test]
fn the_text_explains_the_words_of_its_labels() {
    let text = pghorizon(&["validate"]).ok();
    let (results, terms) = text.split_once("\nTerms\n").unwrap();
    assert!(results.contains("Published TPS, check, distinct: median error") && results.contains("9th decile error"));
    let terms = terms.split_whitespace().collect::<Vec<_>>().join(" ");
    for explanation in [
        "fit The point helped to set the model's constants",
        "check The point did not help to set them",
        "context The point is shown for comparison, with no bound",
        "repeats of fit Check points that nearly duplicate a fit point",
        "distinct All the other check points",
        "nine in ten are no larger than its 9th decile",
        "band The range of eight in ten predictions",
        "known miss A miss whose likely cause is printed under it",
    ] {
        assert!(terms.contains(explanation), "{explanation}: {terms}");
    }
}

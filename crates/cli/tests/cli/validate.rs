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

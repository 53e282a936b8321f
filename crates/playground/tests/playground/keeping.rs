use pghorizon_playground::{Pin, Work, is_profile, with_profile};
use pghorizon_scenario::machine;

use crate::{part, preset};

fn work() -> Work {
    Work {
        case: Some("parallel-apply/both-4-workers".into()),
        pins: vec![Pin { name: "“Mine” \"\\ é".into(), cost: "takes a restart".into(), scenario: preset("trap") }],
        unfinished: Some("duration = \"\n\t''' \u{0} \u{7f}\r\n".into()),
        selection: Some(part("node.\"eu.west\"")),
        ..Work::new(preset("collapse"))
    }
}

#[test]
fn work_comes_back_whole() {
    assert_eq!(Work::parse(&work().to_text()), Ok(work()));
    assert_eq!(Pin::unpack(&Pin::pack(&work().pins)), Ok(work().pins));
}

#[test]
fn damage_is_an_error() {
    let text = work().to_text();
    for cut in (0..text.len()).step_by(97).filter(|&cut| text.is_char_boundary(cut)) {
        assert_ne!(Work::parse(&text[..cut]), Ok(work()));
    }
    assert!(
        Pin::unpack(&Pin::pack(&vec![work().pins[0].clone(); 5])).unwrap_err().to_string().contains("4 pinned runs")
    );
}

#[test]
fn a_password_in_unfinished_text_is_not_kept() {
    let text = Work { unfinished: Some("title = 1\nhost=db password=secret".into()), ..work() }.to_text();
    assert!(text.contains("title = 1") && !text.contains("secret"));
}

#[test]
fn a_profile_is_told_from_a_scenario_and_is_not_overridden_unseen() {
    let (fitted, collapse) = (machine::named("xeon-88").unwrap(), preset("collapse"));
    assert!(is_profile(&machine::to_toml(&fitted)));
    assert!(!is_profile(collapse.with_machine(&fitted).unwrap().text()));

    let (scenario, said) =
        with_profile(&collapse.with("workload.orders.measured_tps", "613").unwrap(), &fitted).unwrap();
    assert!(!scenario.is_set("workload.orders.measured_tps"));
    assert!(said.contains("measured_tps of orders is removed"), "{said}");
    assert!(said.contains("Servers pub and sub each share a machine with another server"), "{said}");
    let (_, said) = with_profile(&collapse.with("node.sub.host", "other").unwrap(), &fitted).unwrap();
    assert_eq!(said, "The scenario now runs on the profile's machine.");
}

use pghorizon_analysis::{Advice, Brief, Progress, Report, State, Verdict, finish};
use pghorizon_playground::chart::{Quantity, View};
use pghorizon_playground::{flags, scope_of, tour};
use pghorizon_scenario::{Scenario, presets};

use crate::{part, preset, run, two_pairs};

fn brief(report: &Report, selected: Option<&str>, t_s: f64) -> Brief {
    finish(Brief::in_slices(report, t_s, &scope_of(selected.map(part).as_ref(), &report.scenario)))
}

#[test]
fn the_collapse_is_told_plainly_with_the_lag_that_its_chart_shows() {
    let report = run(&preset("collapse"));
    let lag = Quantity::lag_of(&report).plot(&report, View::default());
    for t_s in [100.0, 450.0] {
        let (brief, shown) = (brief(&report, None, t_s), lag.unit.show(lag.lines[0].values[report.index_at(t_s)]));
        let lost = (100.0 * brief.verdict.slowdowns[0].loss).round();
        let expected = format!(
            "The subscriber has lost {lost}% of its TPS. Replication is {shown} behind, so dead rows cannot be cleaned up."
        );
        assert_eq!(brief.text, expected);
    }
}

#[test]
fn no_preset_opens_with_jargon() {
    for preset in presets::all().iter().chain(presets::questions()) {
        let text = brief(&run(&preset.scenario()), None, f64::INFINITY).text;
        assert!(["xmin", "horizon", "pg_conflict_detection"].iter().all(|word| !text.contains(word)), "{text}");
    }
}

#[test]
fn the_verdict_and_the_remedies_are_about_the_selected_part() {
    let report = run(&two_pairs().with_workers("sub2", 4).unwrap());
    for selected in ["subscription.feed2", "node.pub2", "workload.local2"] {
        let brief = brief(&report, Some(selected), 600.0);
        assert_eq!((brief.verdict.state, brief.whole.state), (State::KeepsUp, State::Collapsed), "{selected}");
        assert!(brief.text.starts_with("Subscription feed2 keeps up"), "{}", brief.text);
    }
    assert!(brief(&report, Some("node.sub"), 600.0).text.starts_with("Server sub has lost"));

    let report = run(&two_pairs());
    let scope = scope_of(Some(&part("subscription.feed2")), &report.scenario);
    let remedies = finish(Advice::within(&report, &scope, None, Progress::default())).remedies;
    assert!(remedies.len() >= 3);
    for change in remedies.iter().flat_map(|remedy| &remedy.changes) {
        assert!(change.split('.').nth(1).unwrap().ends_with('2'), "{change}");
    }
    assert!(remedies[0].promise().starts_with("mean "));
}

#[test]
fn a_scenario_with_no_clients_does_not_say_that_they_run() {
    for text in ["", "node.a = {}"] {
        let brief = brief(&run(&Scenario::parse(&format!("format = 1\nduration = 60\n{text}")).unwrap()), None, 60.0);
        assert!(brief.text.starts_with("No clients run") && brief.verdict.headline == brief.text, "{brief:?}");
    }
}

#[test]
fn the_tour_ends_only_with_a_rescue() {
    let collapse = preset(tour::PRESET);
    let rescues =
        |control, value| tour::rescue(&run(&collapse.adjust_control(control, value, None).unwrap())).is_some();
    assert!(rescues("node.sub.workers", "4") && rescues("subscription.feed.split", "8"));
    assert!(
        !rescues("node.sub.workers", "0")
            && !rescues("node.sub.workers", "2")
            && !rescues("workload.local.clients", "0")
    );
}

#[test]
fn a_flag_names_what_runs_out() {
    let flags_at = |name, t_s| flags(&Verdict::at(&run(&preset(name)), t_s));
    assert_eq!(flags_at("collapse", 600.0), [""; 0]);
    assert_eq!(flags_at("xids-run-out", 36_000.0)[0], "Out of xids in 50 h");
    assert!(!flags_at("identity-full", 600.0).contains(&"Short of workers".into()));
}

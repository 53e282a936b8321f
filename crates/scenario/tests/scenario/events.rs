use pghorizon_scenario::{Liveness, Scenario, Section, Value};
use pghorizon_sim::model::{Action, Link};

use crate::{assert_refused, collapse, full, parse};

fn events(text: &str) -> String {
    format!("event = [{text}]\n{}", collapse().text())
}

fn clients_and_rates(scenario: &Scenario) -> Vec<(f64, u32, Option<f64>)> {
    let load = |event: &pghorizon_sim::model::Event| match &event.action {
        Action::SetWorkload(_, settings) => (event.at_s, settings.clients, settings.rate_tps),
        other => panic!("{other:?}"),
    };
    scenario.model().events.iter().map(load).collect()
}

#[test]
fn events_come_in_any_order_ties_keep_the_files_and_changes_add_up() {
    let scenario = parse(&events(
        r#"{ at = "2min", set = { "workload.orders.rate" = "none" } },
           { at = 60, set = { workload.orders.clients = 7 } },
           { at = "1min", set = { "workload.orders" = { clients = 3, rate = 100 } } }"#,
    ));
    assert_eq!(clients_and_rates(&scenario), [(60.0, 7, None), (60.0, 3, Some(100.0)), (120.0, 3, None)]);
    let rates = [0.0, 60.0, 120.0].map(|t_s| scenario.get_at("workload.orders.rate", t_s));
    assert_eq!(rates, [None, Some(Value::Number(100.0)), None]);
}

#[test]
fn an_event_changes_every_path_that_is_not_fixed() {
    let scenario = full();
    let parts = |path: &&String| Section::PARTS.iter().any(|section| path.starts_with(section.key()));
    for path in scenario.paths().iter().filter(parts) {
        let changed = scenario.with_all_at(
            5.0,
            &[(
                path,
                scenario.spelled(path).unwrap().replace("none", if path.ends_with("cache") { "1GB" } else { "1024" }),
            )],
        );
        match scenario.field(path).unwrap().liveness {
            Liveness::Fixed => assert_refused(changed, "fixed for the whole run"),
            _ => assert_eq!(changed.expect(path).model().events[0].at_s, 5.0, "{path}"),
        }
    }
    assert_refused(scenario.with_all_at(5.0, &[("duration", "1h")]), "fixed for the whole run");
}

#[test]
fn a_setting_that_needs_a_restart_cuts_the_nodes_links() {
    let scenario = collapse().with_all_at(5.0, &[("node.sub.settings.track_commit_timestamp", "off")]).unwrap();
    assert_eq!(scenario.model().events[1].action, Action::Outage { link: Link::Subscription(0), for_s: 0.0 });
}

#[test]
fn a_measured_tps_keeps_to_the_clients_that_reached_it() {
    let paused = full().with("workload.orders.clients", "0").unwrap();
    for (scenario, clients) in [(full(), 15), (paused, 7)] {
        let Action::SetWorkload(_, later) = &scenario.model().events[0].action else { panic!() };
        assert_eq!((later.clients, later.measured.unwrap().clients), (7, clients));
    }
}

#[test]
fn an_event_after_the_end_is_noted_and_left_out() {
    let short = full().with("duration", "80s").unwrap();
    assert_eq!((short.model().events.len(), short.events().len()), (2, 2));
    assert_eq!(short.notes()[0].path, "event.report.at");
}

#[test]
fn an_event_that_cannot_happen_is_refused() {
    for (text, wanted) in [
        ("{ at = 5 }", "does nothing"),
        (r#"{ vacuum = { node = "sub" } }"#, "`at` is missing"),
        ("{ at = 5, outage = { for = 5 } }", "does not say which link"),
        (r#"{ at = 9, crash.subscription = "feed" }, { at = 5, drop.subscription = "feed" }"#, "was dropped at 5s"),
        (
            r#"{ at = 5, name = "a", vacuum.node = "sub" }, { at = 5, name = "a", vacuum.node = "sub" }"#,
            "another event",
        ),
        (r#"{ at = 5, set = { "workload.orders.clients" = 1, workload.orders.clients = 2 } }"#, "set twice"),
    ] {
        assert_refused(Scenario::parse(&events(text)), wanted);
    }
}

#[test]
fn events_are_listed_in_words() {
    let listed: Vec<_> = full().events().into_iter().map(|event| (event.path, event.for_s, event.label)).collect();
    assert_eq!(
        listed,
        [
            ("event.1".into(), 0.0, "orders: clients = 7, disable feed".into()),
            ("event.report".into(), 45.0, "hold a snapshot on sub for 45 s".into()),
        ]
    );
}

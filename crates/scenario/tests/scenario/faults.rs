use pghorizon_scenario::{Addition, Section};

use crate::collapse;

#[test]
fn every_action_starts_with_values_that_make_an_event() {
    let scenario = collapse().add(Addition::Standby("sub")).unwrap().0;
    let parts = Section::PARTS.map(|section| (section, scenario.names(section)[0]));
    for action in Section::Event.fields().iter().filter_map(|field| field.group()) {
        let offered: Vec<_> =
            parts.iter().filter_map(|(section, name)| scenario.action_values(action, *section, name)).collect();
        assert!(!offered.is_empty(), "{action}");
        for values in offered {
            assert_eq!(scenario.add_event(60.0, &values).expect(action).events().len(), 1);
        }
    }
}

#[test]
fn a_fault_lasts_a_tenth_of_the_run_and_suits_only_some_parts() {
    let outage = collapse().action_values("outage", Section::Subscription, "feed").unwrap();
    assert_eq!(collapse().add_event(5.0, &outage).unwrap().events()[0].for_s, 60.0);
    assert_eq!(collapse().action_values("vacuum", Section::Subscription, "feed"), None);
    assert_eq!(collapse().toggle_values(Section::Node, "pub", 5.0), None);
}

#[test]
fn a_part_that_is_stopped_starts_again_as_it_began() {
    let start = collapse().add(Addition::Standby("sub")).unwrap().0;
    for (section, name, path) in [
        (Section::Subscription, "feed", "subscription.feed.enabled"),
        (Section::Standby, "replica", "standby.replica.connected"),
        (Section::Workload, "orders", "workload.orders.clients"),
    ] {
        let mut scenario = start.clone();
        for (t_s, was_running) in [(10.0, true), (20.0, false)] {
            let (is_running, values) = scenario.toggle_values(section, name, t_s).unwrap();
            assert_eq!(is_running, was_running, "{path}");
            scenario = scenario.add_event(t_s, &values).unwrap();
        }
        assert_eq!(scenario.get_at(path, 30.0), start.get(path));
    }
}

#[test]
fn a_workload_that_began_with_no_clients_starts_with_one() {
    let idle = collapse().with("workload.orders.clients", "0").unwrap();
    assert_eq!(idle.toggle_values(Section::Workload, "orders", 5.0).unwrap().1[0].1, "1");
}

use pghorizon_playground::names::{is_left_out, short_name, subscription_tone};
use pghorizon_playground::{Control, Input, NewPart, controls, from_clock_time, with_room_for_events};
use pghorizon_scenario::units::show_moment;
use pghorizon_scenario::{Addition, Scenario};

use crate::{part, preset, two_pairs};

fn control(scenario: &Scenario, selected: &str, label: &str) -> Control {
    controls(scenario, Some(&part(selected)), None).into_iter().find(|control| control.label == label).unwrap()
}

#[test]
fn the_controls_are_those_of_the_selected_part() {
    let scenario = two_pairs();
    assert_eq!(control(&scenario, "subscription.feed2", "Parallel workers").paths, ["node.sub2.workers"]);
    assert_eq!(control(&scenario, "subscription.feed2", "Split").paths, ["subscription.feed2.split"]);
    assert_eq!(control(&scenario, "node.pub2", "Clients on pub2").paths, ["workload.orders2.clients"]);
    assert_eq!(control(&scenario, "workload.local2", "Scale").paths, ["workload.local2.scale"]);
    assert_eq!(controls(&scenario, None, None), [], "which subscription is not known");
}

#[test]
fn a_setting_of_a_whole_server_says_so() {
    let (scenario, ..) = two_pairs().add(Addition::Subscription { from: "pub2", to: "sub" }).unwrap();
    let help = control(&scenario, "subscription.feed3", "Parallel workers").help;
    assert!(help.starts_with("a setting of server sub, for each of its 2 subscriptions"), "{help}");
    assert_ne!(subscription_tone(scenario.model(), 0), subscription_tone(scenario.model(), 2));
}

#[test]
fn workers_that_a_released_server_has_are_shown_and_kept() {
    let scenario = preset("more-parallel-workers");
    let workers = control(&scenario, "subscription.feed", "Parallel workers");
    assert_eq!(scenario.control_value(&workers.paths[0], None).unwrap().number(), Some(16.0));
    let there_and_back =
        ["4", "16"].iter().fold(scenario.clone(), |it, to| it.adjust_control(&workers.paths[0], to, None).unwrap());
    assert_eq!(there_and_back, scenario);

    let patch = control(&scenario, "subscription.feed", "Parallel apply patch");
    let Input::Switch { is_on: false, flipped } = patch.input else { panic!("{patch:?}") };
    assert_eq!(scenario.adjust_control(&patch.paths[0], &flipped, None).unwrap().workers("sub"), 16);
}

#[test]
fn only_what_postgresql_can_change_while_running_can_be_changed_at_the_playhead() {
    let scenario = preset("collapse");
    let fixed = controls(&scenario, None, Some(60.0)).into_iter().filter(|it| !it.can_change_in_run(&scenario));
    assert_eq!(fixed.map(|control| control.label).collect::<Vec<_>>(), ["Split", "Scale"]);
}

#[test]
fn a_new_part_attaches_to_the_selected_one() {
    let scenario = two_pairs();
    for (new, selected, path, expected) in [
        (NewPart::Standby, "workload.orders2", "standby.replica2.of", "pub2"),
        (NewPart::Standby, "standby.replica", "standby.replica2.of", "sub2"),
        (NewPart::Workload, "standby.replica", "workload.reads.node", "replica"),
        (NewPart::Workload, "subscription.feed2", "workload.load.node", "sub2"),
        (NewPart::Subscriber, "node.sub2", "subscription.feed3.from", "pub2"),
        (NewPart::Subscriber, "subscription.feed2", "subscription.feed3.from", "pub2"),
    ] {
        let (added, _) = new.add(&scenario, Some(&part(selected))).unwrap();
        assert_eq!(added.get(path).unwrap().text(), expected, "{new:?} beside {selected}");
        assert!(new.describe(&scenario, Some(&part(selected))).unwrap().ends_with(expected));
    }
}

#[test]
fn a_workload_that_is_not_replicated_shows_it_and_has_a_switch() {
    let (scenario, _) = NewPart::Workload.add(&preset("collapse"), None).unwrap();
    assert_eq!([0, 1, 2].map(|workload| is_left_out(scenario.model(), workload)), [false, false, true]);
    let switch = control(&scenario, "workload.load", "Replicated to sub");
    let Input::Switch { is_on: false, flipped } = switch.input else { panic!("{switch:?}") };
    assert!(!is_left_out(scenario.adjust_control(&switch.paths[0], &flipped, None).unwrap().model(), 2));
}

#[test]
fn connecting_two_nodes_twice_is_warned_of() {
    let collapse = preset("collapse");
    let (twice, ..) = collapse.add(Addition::Subscription { from: "pub", to: "sub" }).unwrap();
    let warns = |scenario: &Scenario| scenario.notes().iter().any(|note| note.message.contains("arrive twice"));
    assert!(warns(&twice) && !warns(&collapse) && !warns(&two_pairs()) && !warns(&preset("copies-take-turns")));
}

#[test]
fn long_names_stay_apart_wherever_they_differ() {
    let names = [
        "warehouse_europe_west_1",
        "warehouse_europe_west_2",
        "warehouse_europe_east_primary",
        "warehouse_europe_north_primary",
    ];
    let nodes = names.map(|name| format!("node.{name} = {{}}\n")).concat();
    let scenario = Scenario::parse(&format!("format = 1\nduration = 10\n{nodes}")).unwrap();
    for letters in 8..30 {
        let short = std::collections::BTreeSet::from(names.map(|name| short_name(scenario.model(), name, letters)));
        assert!(short.len() == 4 && short.iter().all(|name| name.chars().count() <= letters), "{short:?}");
    }
}

#[test]
fn a_time_is_taken_as_the_time_bar_shows_it() {
    let scenario = preset("collapse").add_event(1.0, &[("vacuum.node", "pub")]).unwrap();
    for t_s in [12.5, 120.0, 3723.0, 180_000.0] {
        let moved = scenario.with("event.1.at", &from_clock_time(&show_moment(t_s))).unwrap();
        assert_eq!(moved.events()[0].at_s, t_s);
    }
    assert_eq!(["2:75", "1:2:3:4", "3d"].map(from_clock_time), ["2:75", "1:2:3:4", "3d"]);
}

#[test]
fn the_run_grows_for_an_event_at_or_after_its_end() {
    let collapse = preset("collapse");
    let cut = |at_s| collapse.add_event(at_s, &[("outage.subscription", "feed"), ("outage.for", "60s")]).unwrap();
    let length_s = |at_s| with_room_for_events(&collapse, &cut(at_s)).unwrap().map(|it| it.model().duration_s);
    assert_eq!([599.0, 600.0, 1200.0].map(length_s), [None, Some(960.0), Some(1560.0)]);
    assert!(with_room_for_events(&collapse, &cut(366.0 * 86_400.0)).unwrap_err().contains("long enough"));

    let shortened = cut(300.0).with("duration", "1min").unwrap();
    assert_eq!(with_room_for_events(&cut(300.0), &shortened), Ok(None), "the user asked for that length");
}

#[test]
fn a_consumer_has_a_heartbeat_and_none_of_the_controls_of_postgresql() {
    let flip = |scenario: &Scenario| {
        let heartbeat = control(scenario, "subscription.feed", "Heartbeat");
        let Input::Switch { flipped, .. } = &heartbeat.input else { panic!("{heartbeat:?}") };
        scenario.adjust_control(&heartbeat.paths[0], flipped, None).unwrap()
    };
    let quiet = preset("quiet-consumer");
    let labels: Vec<_> = controls(&quiet, None, None).into_iter().map(|control| control.label).collect();
    assert_eq!(labels, ["Heartbeat", "TPS of prices", "Clients of prices"]);
    assert_eq!(controls(&quiet, Some(&part("node.capture")), None), []);
    assert_eq!(flip(&quiet).model().subscriptions[0].settings.heartbeat_s, Some(10.0));
    assert_eq!(flip(&flip(&quiet)).model(), quiet.model());
}

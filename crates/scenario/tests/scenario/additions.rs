use pghorizon_scenario::{Addition, Scenario, Section};

use crate::{assert_refused, collapse, parse};

fn spelled(scenario: &Scenario, part: &str, keys: &[&str]) -> String {
    keys.iter().map(|key| scenario.spelled(&format!("{part}.{key}")).unwrap()).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_publisher_and_a_subscriber_make_the_headline_case_but_with_autovacuum() {
    let (scenario, section, name) = parse("format = 1\nduration = 600").add(Addition::Publisher).unwrap();
    assert_eq!((section, name.as_str()), (Section::Node, "pub"));
    let scenario = scenario.add(Addition::Subscriber(Some("pub"))).unwrap().0;
    let unvacuumed = ["pub", "sub"].map(|node| (format!("node.{node}.settings.autovacuum"), "false"));
    assert_eq!(scenario.with_all(unvacuumed).unwrap().model(), collapse().model());
}

#[test]
fn a_subscriber_beside_another_has_the_same_publisher_and_one_beside_nothing_has_none() {
    let (scenario, _, name) = collapse().add(Addition::Subscriber(Some("sub"))).unwrap();
    assert_eq!(name, "sub2");
    assert_eq!(spelled(&scenario, "subscription.feed2", &["from", "to"]), "pub sub2");
    assert_eq!(collapse().add(Addition::Subscriber(None)).unwrap().0.names(Section::Subscription), ["feed"]);
}

#[test]
fn a_subscription_back_takes_no_echo_and_retains_only_where_the_node_is_set_up_for_it() {
    let alone = collapse().add(Addition::Publisher).unwrap().0;
    let there = alone.add(Addition::Subscription { from: "pub", to: "pub2" }).unwrap().0;
    let back = there.add(Addition::Subscription { from: "pub2", to: "pub" }).unwrap().0;
    let keys = ["origin", "retain_dead_tuples", "copy_data"];
    assert_eq!(spelled(&back, "subscription.feed2", &keys), "any false false");
    assert_eq!(spelled(&back, "subscription.feed3", &keys), "none false false");
    assert_eq!(back.get("subscription.feed3.workloads").unwrap().list(), ["orders2"]);
}

#[test]
fn standbys_and_workloads_go_with_a_node_that_exists() {
    let scenario = collapse().add(Addition::Standby("sub")).unwrap().0.add(Addition::Workload("sub")).unwrap().0;
    assert_eq!(spelled(&scenario, "standby.replica", &["of"]), "sub");
    assert_eq!(spelled(&scenario, "workload.load", &["node", "clients", "scale"]), "sub 15 60");
    assert_refused(collapse().add(Addition::Standby("absent")).map(|added| added.0), "absent");
}

//! `synchronous_standby_names`.

use pghorizon_scenario::{Problems, Scenario, quote};
use pghorizon_sim::model::Link::{self, Standby, Subscription};

use crate::{assert_refused, parse};

const SERVERS: &str = r#"
format = 1
duration = "1min"
node = { pub = {}, sub = {} }
standby = { a = { of = "pub" }, "b, c" = { of = "pub" }, elsewhere = { of = "sub" } }
workload.w = { node = "pub" }
subscription.feed = { from = "pub", to = "sub", workloads = ["w"], split = 2 }
"#;

fn named(names: &str) -> Result<Scenario, Problems> {
    parse(SERVERS).with("node.pub.settings.synchronous_standby_names", &quote(names))
}

fn read(names: &str) -> (bool, usize, Vec<(Link, Option<usize>)>) {
    let quorum = named(names).unwrap().model().nodes[0].settings.quorum.clone().unwrap();
    (quorum.is_any, quorum.count, quorum.members.iter().map(|it| (it.link, it.part)).collect())
}

#[test]
fn every_form_is_read_as_a_server_reads_it() {
    let (a, b, feed) = ((Standby(0), None), (Standby(1), None), |part| (Subscription(0), part));
    assert_eq!(read("A"), (false, 1, vec![a]));
    assert_eq!(read(r#" a ,"b, c" "#), (false, 1, vec![a, b]));
    assert_eq!(read("first 2(a, feed)"), (false, 2, vec![a, feed(None)]));
    assert_eq!(read("2 (feed_0, feed_1)"), (false, 2, vec![feed(Some(0)), feed(Some(1))]));
    assert_eq!(read("ANY 3 (*)"), (true, 3, vec![a, b, feed(Some(0)), feed(Some(1))]));
    assert_eq!(named(" ").unwrap().model().nodes[0].settings.quorum, None);
}

#[test]
fn a_list_that_could_never_be_met_or_read_is_refused() {
    assert_refused(named("fed"), "did you mean `feed`?");
    assert_refused(named("elsewhere"), "would wait for ever");
    assert_refused(named("ANY 2 (a, a)"), "2 standbys must reply, and the list has 1");
    for malformed in ["ANY (a)", "FIRST 0 (a)", "a b", "a,", "\"a", "ANY 1 (a"] {
        assert_refused(named(malformed), "not a list of standbys");
    }
}

#[test]
fn a_list_follows_a_member_that_is_renamed_or_removed() {
    const LIST: &str = "node.pub.settings.synchronous_standby_names";
    let scenario = named("any 2 (A, feed_1)").unwrap().with_all_at(30.0, &[(LIST, "a")]).unwrap();
    let lists = |scenario: Result<Scenario, Problems>| {
        let scenario = scenario.unwrap();
        [0.0, 30.0].map(|t_s| scenario.get_at(LIST, t_s).map_or(String::new(), |list| list.text().to_owned()))
    };
    assert_eq!(lists(scenario.rename("standby.a", "eu west")), [r#"ANY 2 ("eu west", feed_1)"#, r#""eu west""#]);
    assert_eq!(lists(scenario.rename("subscription.feed", "shop")), ["ANY 2 (A, shop_1)", "a"]);
    assert_eq!(lists(scenario.without("standby.a")), ["ANY 1 (feed_1)", ""]);
    assert_eq!(lists(scenario.without("node.sub")), ["ANY 1 (A)", "a"]);
}

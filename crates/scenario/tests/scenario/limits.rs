//! Input at each limit is taken, and input just past it is refused by the limit's name.

use pghorizon_scenario::limits::{self, Limit};
use pghorizon_scenario::path::Path;
use pghorizon_scenario::{Scenario, Section, link};

use crate::{assert_refused, collapse, parse};

const START: &str = "format = 1\nduration = 60\n[node.a]\n[node.b]\n";
const SUBSCRIPTION: &str = "from = \"a\"\nto = \"b\"\nworkloads = []\n";

fn repeat(count: usize, text: &str) -> String {
    (0..count).map(|index| text.replace('#', &index.to_string())).collect()
}

#[track_caller]
fn assert_limit(limit: Limit, file: impl Fn(usize) -> String) {
    parse(&file(limit.max));
    assert_refused(Scenario::parse(&file(limit.max + 1)), &limit.passed().message);
}

#[test]
fn servers_workloads_subscriptions_and_events() {
    assert_limit(limits::NODES, |n| format!("{START}{}", repeat(n - 2, "[node.n#]\n")));
    assert_limit(limits::STANDBYS, |n| format!("{START}{}", repeat(n, "[standby.s#]\nof = \"a\"\n")));
    assert_limit(limits::WORKLOADS, |n| format!("{START}{}", repeat(n, "[workload.w#]\nnode = \"a\"\n")));
    let subscriptions = |n, rest| repeat(n, &format!("[subscription.s#]\n{SUBSCRIPTION}{rest}"));
    assert_limit(limits::SUBSCRIPTIONS, |n| format!("{START}{}", subscriptions(n, "")));
    let last = |n| format!("[subscription.last]\n{SUBSCRIPTION}split = {n}\n");
    assert_limit(limits::PARTS, |n| format!("{START}{}{}", subscriptions(9, "split = 100\n"), last(n - 900)));
    assert_limit(limits::EVENTS, |n| format!("{START}{}", repeat(n, "[[event]]\nat = #\nvacuum.node = \"a\"\n")));
}

#[test]
fn tables() {
    let workload = format!("{START}[workload.w]\nnode = \"a\"\n");
    assert_limit(limits::TABLE_KINDS, |n| format!("{workload}{}", repeat(n, "table.t# = {}\n")));
    assert_limit(limits::TABLES, |n| format!("{workload}table.one = {{}}\ntable.rest.count = {}", n - 1));
}

#[test]
fn what_events_multiply() {
    let subscription = "[subscription.s]\nfrom = \"a\"\nto = \"b\"\nworkloads = [\"w\"]\n";
    let workload = format!("{START}[workload.w]\nnode = \"a\"\n{}{subscription}", repeat(200, "table.t# = {}\n"));
    assert_limit(limits::ROW_COSTS, |n| format!("{workload}{}", repeat(n, "extra_row_cost.t# = \"1ms\"\n")));
    let links = repeat(249, &format!("[subscription.s#]\n{SUBSCRIPTION}"));
    let restarts = repeat(200, "[[event]]\nat = #\nset.node.a.settings.track_commit_timestamp = true\n");
    let more = |n| repeat(n - 200 * 250, "set.node.b.disk_free = \"1GB\"\n");
    assert_limit(limits::ACTIONS, |n| format!("{START}{links}{restarts}{}", more(n)));
}

#[test]
fn text() {
    assert_limit(limits::FILE_BYTES, |n| format!("{START}{}", "#".repeat(n - START.len())));
    assert_limit(limits::OPENINGS, |n| format!("{START}#{}", ".".repeat(n - 4)));
    assert_limit(limits::NAME_BYTES, |n| format!("{START}[node.{}]", "n".repeat(n)));
    assert_limit(limits::TEXT_BYTES, |n| format!("title = \"{}\"\n{START}", "t".repeat(n)));
}

#[test]
fn nesting() {
    let nested = |n| Scenario::parse(&format!("title = {}{}\n{START}", "[".repeat(n), "]".repeat(n)));
    assert_refused(nested(limits::NESTING.max), "not a list");
    for depth in [limits::NESTING.max + 1, 90_000] {
        assert_refused(nested(depth), "the limit is 80 levels of nesting");
        assert_refused(Scenario::parse(&format!("{}a = 1", "a.".repeat(depth))), "the limit is 80 levels of nesting");
    }
}

#[test]
fn values() {
    for (limit, path, unit) in [
        (limits::SPLIT, "subscription.feed.split", ""),
        (limits::WORKERS, "node.sub.settings.max_parallel_apply_workers_per_subscription", ""),
        (limits::CLIENTS, "workload.orders.clients", ""),
        (limits::DURATION_DAYS, "duration", "d"),
    ] {
        collapse().with(path, &format!("{}{unit}", limit.max)).unwrap();
        let wanted = format!("above the limit of {}{unit}", limit.max);
        assert_refused(collapse().with(path, &format!("{}{unit}", limit.max + 1)), &wanted);
    }
}

#[test]
fn the_unpacked_size_of_a_link() {
    let unpacked = |n| link::unpack(&link::pack(&" ".repeat(n))).map(|text| text.len());
    assert_eq!(unpacked(limits::LINK_BYTES.max), Ok(limits::LINK_BYTES.max));
    assert_eq!(unpacked(limits::LINK_BYTES.max + 1), Err(limits::LINK_BYTES.passed()));
}

#[test]
fn a_record_of_real_servers() {
    let node = Path::of(Section::Node, "a");
    let record = |n: usize| parse(START).with_existing(&[(node.clone(), format!("#{}\n", "x".repeat(n - 2)))]);
    record(limits::RECORD_BYTES.max).unwrap();
    assert_refused(record(limits::RECORD_BYTES.max + 1), &limits::RECORD_BYTES.passed().message);
}

#[test]
fn a_flood_of_faults_is_cut_short() {
    let problems = Scenario::parse(&format!("{START}{}", repeat(5000, "key# = 1\n"))).unwrap_err();
    assert_eq!(problems.last().unwrap().message, "reading stopped after 100 problems");
}

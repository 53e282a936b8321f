//! A scenario at each limit of `measure` is accepted, and one just past it is refused. No server is started.

use pghorizon_lab::obstacles;
use pghorizon_scenario::limits::{self, Limit};

use crate::{old_postgres, scenario};

const START: &str = "duration = 60\nnode.db = {}\n";

#[track_caller]
fn assert_limit(limit: Limit, text: impl Fn(usize) -> String) {
    let refusals = |amount| obstacles(&scenario(&text(amount)), &old_postgres()).refusals;
    assert_eq!(refusals(limit.max), [""; 0]);
    let past = refusals(limit.max + 1);
    assert!(past.len() == 1 && past[0].ends_with(&limit.passed().message), "{past:?}");
}

fn workload(name: &str, clients: usize) -> String {
    format!("workload.{name} = {{ node = 'db', scale = 1, clients = {clients} }}\n")
}

#[test]
fn duration_and_servers() {
    assert_limit(limits::MEASURE_HOURS, |hours| format!("duration = '{hours}h'\nnode.db = {{}}"));
    let standbys = |count| (0..count).map(|index| format!("standby.s{index}.of = 'db'\n")).collect::<String>();
    assert_limit(limits::MEASURE_SERVERS, |servers| format!("{START}{}", standbys(servers - 1)));
}

#[test]
fn clients() {
    assert_limit(limits::MEASURE_CLIENTS, |clients| format!("{START}{}", workload("w", clients)));
    assert_limit(limits::MEASURE_CLIENTS, |clients| {
        format!("{START}{}[[event]]\nat = 1\nset.workload.w.clients = {clients}", workload("w", 1))
    });
    let others = ["a", "b", "c", "d"].map(|name| workload(name, 900)).concat();
    assert_limit(limits::MEASURE_TOTAL_CLIENTS, |clients| format!("{START}{others}{}", workload("w", clients - 3600)));
}

#[test]
fn table_data() {
    let text = |rows: f64| format!("{START}workload.w = {{ node = 'db', table.t = {{ rows = {rows}, updates = 1 }} }}");
    let row_bytes = scenario(&text(1.0)).model().table_sets[0].tables[0].tuple_bytes();
    let rows_in = |gigabytes: usize| (gigabytes as f64 * 1024.0 * 1024.0 * 1024.0 / row_bytes).floor();
    assert_limit(limits::MEASURE_GIGABYTES, |gigabytes| text(rows_in(gigabytes)));
}

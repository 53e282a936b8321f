use pghorizon_paste::reading::RemarkKind::{Refused, Warning};
use pghorizon_scenario::limits::{self, PASTE_BYTES};

use crate::{assert_says, imported, preset, read, said};

fn numbered(count: usize, line: &str) -> String {
    (0..count).map(|number| line.replace('#', &number.to_string())).collect()
}

#[test]
fn text_just_past_the_limit_is_refused() {
    assert_eq!(read(&"\n".repeat(PASTE_BYTES.max)).remarks, []);
    assert_says(&read(&"\n".repeat(PASTE_BYTES.max + 1)), Refused, "limit is 8,388,608 bytes");
}

#[test]
fn one_object_too_many_is_refused() {
    for (limit, line) in [
        (limits::PASTE_PUBLICATIONS, "CREATE PUBLICATION p#;\n"),
        (limits::PASTE_SUBSCRIPTIONS, "CREATE SUBSCRIPTION s# CONNECTION '' PUBLICATION p;\n"),
        (limits::PASTE_SERVERS, "-- pghorizon: node n#\n"),
    ] {
        assert_eq!(read(&numbered(limit.max, line)).remarks, []);
        assert_says(&read(&numbered(limit.max + 1, line)), Refused, &limit.passed().message);
    }
}

#[test]
fn slots_past_the_limit_are_said_to_be_unexamined() {
    let is_truncated = |count| {
        let slots = format!("slot_name,slot_type,active,restart_lsn\n{}", numbered(count, "s#x,logical,t,0/1000\n"));
        imported(&slots, None).diagnosis.findings.iter().any(|it| it.text.contains("Only the first 1,000"))
    };
    assert!(!is_truncated(limits::PASTE_READERS.max) && is_truncated(limits::PASTE_READERS.max + 1));
}

#[test]
fn a_result_with_too_many_columns_is_not_read() {
    let slots = |columns: usize| {
        let (headings, cells) = (numbered(columns - 3, ",c#"), ",1".repeat(columns - 3));
        read(&format!("slot_name,active,restart_lsn{headings}\ns,t,0/1000{cells}\n")).feeds.len()
    };
    assert_eq!((slots(limits::PASTE_COLUMNS.max), slots(limits::PASTE_COLUMNS.max + 1)), (1, 0));
}

#[test]
fn remarks_past_the_limit_are_counted() {
    let (limit, faults) = (limits::PASTE_REMARKS, |count| read(&"autovacuum = 7\n".repeat(count)));
    assert_eq!(faults(limit.max).remarks.len(), limit.max);
    assert_says(&faults(limit.max + 1), Warning, &format!("1 more not listed: {}", limit.passed()));
}

#[test]
fn long_and_deep_filters_are_bounded() {
    let publication = |filter: String| read(&format!("CREATE PUBLICATION p FOR TABLE t WHERE ({filter});"));
    let (limit, sum) = (limits::PASTE_FILTER_TOKENS, "+1".repeat(limits::PASTE_FILTER_TOKENS.max / 2 - 2));
    assert_eq!(said(&publication(format!("-id{sum} > 0")), Refused), "");
    assert_says(&publication(format!("id{sum}+1 > 0")), Refused, &limit.passed().message);
    assert_says(&publication(format!("{}id % 2 = 0{}", "(".repeat(900), ")".repeat(900))), Warning, "unknown share");
}

#[test]
fn sql_is_no_longer_read_after_too_many_unclosed_quotes() {
    let limit = limits::PASTE_UNCLOSED_QUOTES;
    let stops = |count| said(&read(&numbered(count, "CREATE PUBLICATION $q#$\n")), Refused).contains(limit.name);
    assert!(!stops(limit.max) && stops(limit.max + 1));
}

#[test]
fn tables_past_the_busiest_are_lumped_together() {
    let has_other = |count| {
        let rows = numbered(count, "2026-01-01 10:00:00,t#x,70,0,0\n2026-01-01 10:00:10,t#x,70,5,5\n");
        let text = format!("now,relname,n_live_tup,n_tup_ins,n_tup_upd\n{rows}CREATE PUBLICATION p FOR ALL TABLES;");
        let scenario = imported(&text, Some(&preset("collapse"))).scenario.unwrap();
        scenario.tables("orders").iter().any(|table| table.name == "other")
    };
    assert_eq!((has_other(400), has_other(401)), (false, true));
}

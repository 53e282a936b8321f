use pghorizon_paste::reading::RemarkKind::{Refused, Warning};
use pghorizon_scenario::limits::PASTE_BYTES;

use crate::{assert_says, imported, preset, read};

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
    for line in
        ["CREATE PUBLICATION p#;\n", "CREATE SUBSCRIPTION s# CONNECTION '' PUBLICATION p;\n", "-- pghorizon: node n#\n"]
    {
        assert_eq!(read(&numbered(1000, line)).remarks, []);
        assert_says(&read(&numbered(1001, line)), Refused, "limit of 1000");
    }
}

#[test]
fn remarks_past_the_limit_are_counted() {
    assert_says(&read(&"autovacuum = 7\n".repeat(1001)), Warning, "1 more remarks");
}

#[test]
fn long_and_deep_filters_are_bounded() {
    let publication = |filter: String| read(&format!("CREATE PUBLICATION p FOR TABLE t WHERE ({filter});"));
    assert_says(&publication(format!("id{} > 0", "+1".repeat(999))), Refused, "limit of 2000");
    assert_says(&publication(format!("{}id % 2 = 0{}", "(".repeat(900), ")".repeat(900))), Warning, "unknown share");
    assert_says(&read(&numbered(20, "CREATE PUBLICATION $q#$\n")), Refused, "never close");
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

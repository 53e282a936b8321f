//! The same facts in each form that people and tools give them.

use pghorizon_paste::Kind;
use pghorizon_paste::reading::RemarkKind::{Assumed, Ignored, Warning};

use crate::{GB, MB, assert_says, found, imported, read};

#[test]
fn an_inactive_slot_is_found_in_any_layout() {
    let layouts = [
        " slot_name | active | retained_wal\n-----------+--------+------\n old | f | 3072 MB\n new | t | 56 bytes\n(2 rows)",
        "slot_name active retained_wal\n--------- ------ ------------\nold       f      3072 MB\nnew       t      56 bytes\n(2 rows)",
        "┌───────────┬────────┬──────────────┐\n│ slot_name │ active │ retained_wal │\n├───────────┼────────┼──────────────┤\n│ old       │ f      │ 3 GB         │\n└───────────┴────────┴──────────────┘",
        "| Slot name | Active | WAL retained (GB) |\n|:-|:-:|-:|\n| `old` | **no** | 3 |",
        "slot_name|active|retained_bytes\nold|f|3221225472\n(1 row)",
        "slot_name|active|retained_bytes|\n---------+------+--------------+\nold      |false | 3,221,225,472|",
        "\"slot_name\"\t\"active\"\t\"retained\"\n\"old\"\tfalse\t\"3 GB\"",
        "\tslot_name\tactive\tretained\n1\told\tFALSE\t3 GB",
        "slot_name;active;kept_gb\nold;f;3,0",
        "SLOT_NAME   ACTIVE   RETAINED\nold         false    3Gi",
        "-[ RECORD 1 ]+-----\nslot_name    | old\nactive       | f\nretained_wal | 3 GB",
        "* Record 1\nslot_name    old\nactive       f\nretained_wal 3 GB",
        "slot_name|old\nactive|f\nrestart_lsn|1/0\npg_current_wal_lsn|1/C0000000",
        "[\n  {\n    \"slot_name\": \"old\",\n    \"active\": false,\n    \"retained_wal\": 3221225472\n  }\n]",
        "{\"slot_name\":\"new\",\"active\":true}\n{\"slot_name\":\"old\",\"active\":false,\"retained\":\"3 GB\"}",
        "{\"select * from x\": [{\"slot_name\":\"old\",\"active\":false,\"retained\":\"3 GB\"}]}",
        " row_to_json\n-------------\n {\"slot_name\":\"old\",\"active\":false,\"retained\":\"3 GB\"}\n(1 row)",
        "# TYPE x gauge\ncnpg_pg_replication_slots_active{pod=\"a\",slot_name=\"old\"} 0\ncnpg_pg_replication_slots_pg_wal_lsn_diff{pod=\"a\",slot_name=\"old\"} 3.221225472e+09",
        "select s.slot_name n, active a, round((pg_current_wal_lsn() - s.restart_lsn) / 1024 / 1024, 2) x from pg_replication_slots s;\n n | a | x\n---+---+---\n old | f | 3072.00",
        "db=> SELECT slot_name, active, pg_wal_lsn_diff(pg_current_wal_lsn(), restart_lsn)::numeric / power(1024, 3) AS lag\ndb-> FROM pg_replication_slots;\nold|f|3",
        "with s as (select *, pg_current_xlog_location() - restart_lsn as d from pg_replication_slots) select slot_name, active, pg_size_pretty(d) from s\n slot_name | active | pg_size_pretty\n---+---+---\n old | f | 3072 MB",
        "$ psql -c \"select slot_name, active, pg_current_wal_lsn() - restart_lsn from pg_replication_slots\"\n slot_name | active | ?column?\n---+---+---\n old | f | 3221225472",
        " pg_current_wal_lsn\n--------\n 1/C0000000\n(1 row)\n slot_name | active | restart_lsn\n---+---+---\n old | f | 1/0",
        " slot_name | active | restart_lsn\n---+---+---\n old | f | 1/0\n(1 row)\n pg_current_wal_lsn\n--------\n 1/C0000000\n(1 row)",
    ];
    for text in layouts {
        println!("{text}");
        found(&imported(text, None), Kind::InactiveSlot, "old", &[("retained_wal_bytes", 3.0 * GB)]);
    }
}

#[test]
fn a_standby_is_behind_in_any_layout() {
    let layouts = [
        "select application_name, pg_wal_lsn_diff(pg_current_wal_lsn(), sent_lsn) pending, pg_wal_lsn_diff(sent_lsn, replay_lsn) replay_lag \
         from pg_stat_replication;\n application_name | pending | replay_lag\n---+---+---\n db2 | 1073741824 | 1073741824",
        "Name  Sent LSN    Write LSN   Flush LSN   Replay LSN  Replay Lag  State      Sync State  Replication Slot\n\
         ----  --------    ---------   ---------   ----------  ----------  -----      ----------  ----------------\n\
         db2   1/80000000  1/80000000  1/80000000  1/0         00:03:00    streaming  async       active",
        "pg_stat_replication_pg_wal_lsn_diff{application_name=\"db2\",state=\"streaming\"} 2147483648",
        "[{\"Cluster\": \"c\", \"Member\": \"db1\", \"Role\": \"Leader\", \"State\": \"running\", \"TL\": 3},\n\
          {\"Cluster\": \"c\", \"Member\": \"db2\", \"Role\": \"Replica\", \"State\": \"streaming\", \"TL\": 3, \"Lag in MB\": 2048}]",
        "+ Cluster: c (1) --+\n| Member | Role | State | TL | Receive LSN | Lag | Replay LSN | Lag |\n+---+---+\n\
         | db1 | Leader | running | 3 | | | | |\n+---+---+\n| db2 | Replica | streaming | 3 | 1/80000000 | 0 | 1/0 | 2048 |\n+---+---+",
    ];
    for text in layouts {
        println!("{text}");
        found(&imported(text, None), Kind::Behind, "db2", &[("behind_bytes", 2.0 * GB)]);
    }
}

#[test]
fn a_holder_is_found_by_any_of_its_columns() {
    let layouts = [
        ("7", "pid,state,backend_xid,backend_xmin,age\n7,idle in transaction,55,,2 days 01:00:00"),
        (
            "7",
            "select pid, age(backend_xmin) a, now() - xact_start b from pg_stat_activity;\n pid | a | b\n---+---+---\n 7 | 9000000 | 03:00:00",
        ),
        (
            "7",
            " pid | backend_xmin | xact_start\n---+---+---\n 7 | 4294967000 | 2026-01-01 10:00:00+00\n 8 | 500 | 2026-01-01 12:00:00+00",
        ),
        (
            "7",
            " pid | query | backend_xid | xact_age\n---+---+---+---\n 7 | update t +| 55 | 01:00:00\n   | set a = 1 |  | \n(1 row)",
        ),
        (
            "tx-1",
            "2026-01-02 10:00:00\n transaction | gid | prepared | owner\n---+---+---+---\n 55 | tx-1 | 2026-01-01 10:00:00+00 | app",
        ),
        ("s1", "select slot_name, age(xmin) from pg_replication_slots;\n slot_name | age\n---+---\n s1 | 90000000"),
    ];
    for (subject, text) in layouts {
        println!("{text}");
        assert_eq!(found(&imported(text, None), Kind::HorizonHolder, subject, &[]).severity.label(), "Problem");
    }
    let frozen = "select datname, age(datfrozenxid) from pg_database;\n datname | age\n---+---\n shop | 1900000000";
    found(&imported(frozen, None), Kind::XidAge, "database shop", &[("age_xids", 1.9e9)]);
}

#[test]
fn samples_are_timed_by_any_time_near_them() {
    let sample = |lsn| format!(" slot_name | confirmed_flush_lsn\n---+---\n feed | {lsn}\n(1 row)\n");
    let [first, second] = ["0/0", "0/3C00000"].map(sample);
    let now = |time| format!("  now\n-------\n 2026-01-01 {time}+00\n(1 row)\n");
    let forms = [
        format!("-- 2026-01-01 10:00:00\n{first}-- 2026-01-01 10:01:00\n{second}"),
        format!("At 10:00:\n{first}At 10:01:\n{second}"),
        format!("{first}Thu Jan  1 10:00:00 CET 2026\n{second}Thu Jan  1 10:01:00 CET 2026\n"),
        format!(
            "Thu 01 Jan 2026 10:00:00 AM UTC (every 60s)\n{first}Thu 01 Jan 2026 10:01:00 AM UTC (every 60s)\n{second}"
        ),
        format!("{}{first}{}{second}", now("10:00:00"), now("10:01:00")),
    ];
    for text in forms {
        assert_eq!(read(&text).rates.iter().map(|rate| rate.per_s).collect::<Vec<_>>(), [MB], "{text}");
    }
    assert_eq!(read(&format!("2026-01-01 10:00:00\n{first}{second}")).rates, []);
}

#[test]
fn doubts_are_named_and_no_column_is_dropped_unsaid() {
    let reading = read("slot_name|active|retained_mb|colour\nold|f|1,000|red");
    assert_says(&reading, Warning, "comma in retained_mb could mark thousands or decimals");
    assert_says(&reading, Assumed, "From its name, column retained_mb");
    assert_says(&reading, Ignored, "not used: colour");
    assert_eq!(reading.feeds[0].retained_bytes, None);
    assert_says(&read("slot_name,lag\nold,5000"), Warning, "Column lag has no unit");
    assert!(read("tps = 1,000 (without initial connection time)").runs.iter().all(|run| run.tps.is_none()));
}

#[test]
fn standbys_of_one_name_stay_apart() {
    let text = "application_name,state,replay_lsn,pg_current_wal_lsn\nwalreceiver,streaming,1/0,3/0\nwalreceiver,streaming,3/0,3/0";
    found(&imported(text, None), Kind::Behind, "walreceiver", &[("behind_bytes", 8.0 * GB)]);
}

#[test]
fn samples_with_ambiguous_dates_are_of_one_slot_and_give_no_rate() {
    let import = imported(
        "now,slot_name,active,retained_wal\n03/04/2026 10:00:00,old,f,2 GB\n03/04/2026 10:05:00,old,f,3 GB",
        None,
    );
    assert_says(&import.reading, Warning, "could be read two ways");
    found(&import, Kind::InactiveSlot, "old", &[("retained_wal_bytes", 3.0 * GB)]);
    assert_eq!((import.diagnosis.findings.len(), import.reading.rates.len()), (1, 0), "{import:#?}");
}

#[test]
fn readers_of_one_name_are_no_split() {
    let text = "application_name,state,sent_lsn,flush_lsn,pg_current_wal_lsn\n\
                cdc,catchup,1/0,1/0,3/0\ncdc,catchup,2/0,2/0,3/0";
    let scenario = imported(text, None).scenario.unwrap();
    let backlogs: Vec<f64> = scenario.model().subscriptions.iter().map(|it| it.backlog_bytes / GB).collect();
    assert_eq!(backlogs, [8.0, 4.0], "{}", scenario.text());
}

//! Server logs and VACUUM's reports.

use pghorizon_paste::{Health, Kind, Severity};

use crate::{found, imported};

const FAILURE: [&str; 4] = [
    r#"LOG:  logical replication apply worker for subscription "feed" has started"#,
    r#"ERROR:  duplicate key value violates unique constraint "t_pkey""#,
    "DETAIL:  Key (a, b)=(1, it's) already exists.",
    r#"CONTEXT:  processing remote data for replication origin "pg_16400" during message type "INSERT" for replication target relation "app.T" in transaction 740, finished at 0/1A2B3C8"#,
];

#[test]
fn any_prefix_and_any_format_give_the_same_failure() {
    let prefixes = [
        "",
        "2026-01-01 10:00:00.123 CET [77] ",
        "2026-01-01 10:00:00 UTC:10.0.0.1(5432):app@shop:[77]:",
        "Jan  1 10:00:00 db2 postgres[77]: [5-1] user=,db= ",
        "db-1  | 1767261600.123 [77-3] 23505 ",
    ];
    let mut forms: Vec<String> = prefixes.map(|prefix| FAILURE.map(|line| format!("{prefix}{line}\n")).concat()).into();
    let [start, error, detail, context] = FAILURE.map(|line| line.split_once(":  ").unwrap().1);
    let json = |level, message, detail, context| serde_json::json!({"logger": "postgres", "record": {"error_severity": level, "process_id": "77", "message": message, "detail": detail, "context": context}});
    forms.push(format!("{}\n{}", json("LOG", start, "", ""), json("ERROR", error, detail, context)));
    let csv = |level, texts: [&str; 3]| {
        let [message, detail, context] = texts.map(|text| text.replace('"', "\"\""));
        format!(
            "2026-01-01 10:00:00.123 UTC,,,77,,6.4d,1,,2026-01-01 10:00:00 UTC,3/0,0,{level},00000,\"{message}\",\"{detail}\",,,,\"{context}\",,,,\"\"\n"
        )
    };
    forms.push(csv("LOG", [start, "", ""]) + &csv("ERROR", [error, detail, context]));
    for text in forms {
        println!("{text}");
        let finding = found(&imported(&text, None), Kind::ApplyFailing, "feed", &[]);
        assert!(finding.sql.contains(r#"DELETE FROM app."T" WHERE a = '1' AND b = 'it''s'"#), "{}", finding.sql);
        assert!(finding.sql.ends_with("-- ALTER SUBSCRIPTION feed SKIP (lsn = '0/1A2B3C8');"));
    }
}

#[test]
fn dollars_in_a_key_do_not_end_the_block() {
    let text = FAILURE.join("\n").replace("(a, b)=(1, it's)", "(a)=($$)");
    let sql = found(&imported(&text, None), Kind::ApplyFailing, "feed", &[]).sql;
    assert!(sql.contains(r"a = U&'\+000024\+000024'") && sql.matches("$$").count() == 2, "{sql}");
}

#[test]
fn a_key_that_cannot_be_quoted_back_is_not_deleted() {
    for detail in ["Key (a, b)=(1, x, y) already exists.", "Key (lower(a))=(x) already exists."] {
        let text = FAILURE.join("\n").replace("Key (a, b)=(1, it's) already exists.", detail);
        assert!(!found(&imported(&text, None), Kind::ApplyFailing, "feed", &[]).mends, "{detail}");
    }
}

#[test]
fn each_kind_of_trouble_is_known() {
    let start = r#"[7] LOG:  logical replication apply worker for subscription "feed" has started"#;
    let copy =
        r#"[8] LOG:  logical replication table synchronization worker for subscription "feed", table "t" has started"#;
    let cases = [
        (Kind::ApplyFailing, "feed", r#"[7] ERROR:  logical replication target relation "public.t" is missing replicated column: "c""#.to_owned()),
        (Kind::ApplyFailing, "feed", r#"[7] ERROR:  could not connect to the publisher: connection refused"#.to_owned()),
        (Kind::LostSlot, "feed", r#"[7] ERROR:  could not start WAL streaming: ERROR:  can no longer get changes from replication slot "feed""#.to_owned()),
        (Kind::LostSlot, "old", r#"[3] LOG:  invalidating slot "old" because its restart_lsn 0/3000000 exceeds max_slot_wal_keep_size"#.to_owned()),
        (Kind::SubscriptionDisabled, "feed", r#"[7] LOG:  subscription "feed" has been disabled because of an error"#.to_owned()),
        (Kind::ApplyBlocked, "feed", "[7] LOG:  process 7 still waiting for RowExclusiveLock on relation 1 of database 5 after 1000.1 ms\n[7] DETAIL:  Process holding the lock: 9. Wait queue: 7.".to_owned()),
        (Kind::CopyFailing, "feed", format!("{copy}\n[8] ERROR:  could not receive data from WAL stream: ERROR:  canceling statement due to statement timeout")),
        (Kind::Shortage, "max_logical_replication_workers", "[2] WARNING:  out of logical replication worker slots".to_owned()),
        (Kind::XidAge, "the server", r#"[4] WARNING:  database "shop" must be vacuumed within 39985967 transactions"#.to_owned()),
        (Kind::WalFillsDisk, "the log", r#"[4] PANIC:  could not write to file "pg_wal/xlogtemp.4": No space left on device"#.to_owned()),
        (Kind::StandbyLost, "the log", "[5] FATAL:  could not receive data from WAL stream: ERROR:  requested WAL segment 0001 has already been removed".to_owned()),
        (Kind::DeadRows, "t", "INFO:  vacuuming \"public.t\"\nINFO:  \"t\": found 0 removable, 90000 nonremovable row versions in 5 out of 5 pages\nDETAIL:  80000 dead row versions cannot be removed yet, oldest xmin: 77".to_owned()),
    ];
    for (kind, subject, lines) in cases {
        assert_eq!(
            found(&imported(&format!("{start}\n{lines}"), None), kind, subject, &[]).severity,
            Severity::Problem,
            "{lines}"
        );
    }
}

#[test]
fn a_failure_that_is_over_is_no_problem() {
    let lines = |time: &str, lines: &[&str]| {
        lines.iter().map(|line| format!("2026-01-01 {time} UTC [77] {line}\n")).collect::<String>()
    };
    let later = [r#"LOG:  logical replication apply worker for subscription "other" has started"#];
    let text = lines("10:00:00", &FAILURE) + &lines("10:00:05", &FAILURE[..1]) + &lines("11:00:00", &later);
    assert_eq!(imported(&text, None).diagnosis.health, Health::Unknown);
}

#[test]
fn statements_rows_and_passwords_are_never_kept() {
    let text = FAILURE.join("\n")
        + "\nSTATEMENT:  select 'hush1',\n\tALTER SYSTEM SET synchronous_standby_names = 'hush2';\n\
           LOG:  statement: CREATE PUBLICATION p FOR TABLE t WHERE (a = 'hush3');\n\
           LOG:  logical replication apply worker for subscription \"two\" has started\n\
           ERROR:  invalid input syntax for type integer: \"hush4\"\n\
           LOG:  logical replication apply worker for subscription \"three\" has started\n\
           ERROR:  conflict detected on relation \"public.t\": conflict=insert_exists\n\
           DETAIL:  Key already exists in unique index \"t_pkey\", modified in transaction 5.\n\
           \tKey (id)=(5); existing local row (5, hush5); remote row (5, hush6).\n\
           pid,state,backend_xid,xact_age,query\n7,active,9,01:00:00,select 'hush7'\n\
           Name,Enabled,Publication,Conninfo\nfour,f,{p},host=db1 password=hush8\n";
    let import = imported(&text, None);
    assert_eq!(import.diagnosis.findings.iter().filter(|it| it.severity == Severity::Problem).count(), 5);
    let kept = serde_json::to_string(&import).unwrap();
    assert!(!kept.contains("hush"), "{kept}");
}

#[test]
fn names_stay_text_in_the_sql() {
    let import = imported("[{\"slot_name\": \"a'; DROP TABLE t; --\\nb\", \"active\": false}]", None);
    let sql = &import.diagnosis.findings[0].sql;
    assert!(sql.contains(r"U&'a''; DROP TABLE t; --\+00000Ab'") && !sql.contains("\nb"), "{sql}");
}

#[test]
fn a_missing_column_is_named() {
    let log = "[7] LOG:  logical replication apply worker for subscription \"feed\" has started\n\
               [7] ERROR:  logical replication target relation \"public.t\" is missing replicated column: \"coupon\"";
    assert!(found(&imported(log, None), Kind::ApplyFailing, "feed", &[]).text.ends_with("column: \"coupon\"."));
}

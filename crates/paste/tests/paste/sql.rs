use pghorizon_paste::reading::RemarkKind::{Ignored, Refused, Warning};

use crate::{assert_says, read, said, sample};

fn share(filter: &str) -> Option<f64> {
    let reading = read(&format!("CREATE PUBLICATION p FOR TABLE t WHERE ({filter});"));
    reading.publications[0].tables["public.t"].as_ref().unwrap().share
}

#[test]
fn a_filter_binds_to_the_last_table() {
    let reading = read(&sample("filter-binds-to-last-table.sql"));
    let filtered = reading.publications[0].tables.iter().filter(|(_, filter)| filter.is_some());
    assert_eq!(filtered.map(|(table, _)| table).collect::<Vec<_>>(), ["public.invoices"]);
    assert_says(&reading, Warning, "common mistake");
    assert_says(&reading, Warning, "unknown share");
}

#[test]
fn overlaps_and_gaps_are_measured() {
    let reading = read(&sample("overlap-and-gap.sql"));
    let shares =
        reading.publications.iter().map(|it| (it.name.as_str(), it.tables["public.events"].as_ref().unwrap().share));
    assert_eq!(shares.collect::<Vec<_>>(), [("a", Some(0.5)), ("B side", Some(0.5))]);
    assert_eq!((reading.coverage[0].overlap, reading.coverage[0].gap), (0.25, 0.25));
}

#[test]
fn shares_do_not_depend_on_spelling() {
    let quarters = [
        "0 = id % 4",
        "mod(id, 4) = 1",
        "abs(id) % 4 = 1",
        "(id % 4 + 4) % 4 = 1",
        "id & 3 = 1",
        "NOT id % 4 <> 2",
        "abs(hashint4(id)) % 4 = 0",
        "(id % (8)::bigint) = ANY (ARRAY[(0)::bigint, (5)::bigint])",
        "id % 100 BETWEEN 25 AND 49",
        "id % 2 = 0 AND id % 4 != 0",
        "(hashtext(id::text) & 2147483647) % 4 = 3",
    ];
    assert_eq!(quarters.map(share), [Some(0.25); 11]);
    assert_eq!(["id % 4 = 4", "hashint4(id) % 4 = 1"].map(share), [Some(0.0), Some(0.125)]);
    assert_eq!(["id % 0 = 0", "id < 1000", "id % 2 = 0 AND u > 1", "v = 'x'", "id / 7 % 2 = 0"].map(share), [None; 5]);
}

#[test]
fn a_transcript_gives_draft_names_their_meaning() {
    let reading = read(&sample("psql-transcript.txt"));
    let subscription = &reading.subscriptions[0];
    assert_eq!((reading.publications.len(), reading.subscriptions.len(), reading.servers.len()), (1, 1, 2));
    assert_eq!((subscription.retain_dead_tuples, subscription.max_retention_duration_ms), (Some(true), Some(120_000)));
    assert_says(&reading, Warning, "released servers refuse it");
    assert_eq!(said(&reading, Refused), "");
}

#[test]
fn a_dump_does_not_say_whether_a_subscription_is_enabled() {
    let reading = read(&(sample("pg_dump_publisher.sql") + &sample("pg_dump_subscriber.sql")));
    let options =
        reading.subscriptions.iter().map(|it| (it.enabled, it.retain_dead_tuples, it.max_retention_duration_ms));
    assert_eq!(options.collect::<Vec<_>>(), [(None, Some(true), Some(60_000)); 3]);
    assert_says(&reading, Warning, "whose key is negative");
    assert!(!said(&reading, Ignored).contains("Not recognised"), "{:#?}", reading.remarks);
}

#[test]
fn settings_are_read_as_a_server_would() {
    let reading = read(&sample("settings.conf"));
    let settings = reading.servers[0].settings.iter().map(|(name, value)| format!("{name}={}", value.setting));
    let expected = "hot_standby_feedback=on max_slot_wal_keep_size=51200 recovery_min_apply_delay=45000 \
     wal_receiver_status_interval=2";
    assert_eq!(settings.collect::<Vec<_>>().join(" "), expected);
    assert_says(&reading, Ignored, "pg_stat_statements.track and shared_preload_libraries");
    let altered = read(
        "ALTER SYSTEM SET autovacuum TO off; alter system set wal_writer_delay = '1s';\nALTER SYSTEM RESET autovacuum;",
    );
    assert_eq!(altered.servers[0].settings.values().map(|value| &value.setting).collect::<Vec<_>>(), ["1000"]);
}

#[test]
fn statements_are_found_among_prose_and_in_commands() {
    let reading = read(
        "Set up like this, it's simple:\nCREATE PUBLICATION a FOR TABLE t\nCREATE PUBLICATION b FOR TABLE t;\n\
         $ psql -d shop -c \"CREATE PUBLICATION c FOR TABLE \\\"T\\\"\"\n/* CREATE PUBLICATION no;\n */\n\
         CREATE FUNCTION f() RETURNS void AS $$\nCREATE PUBLICATION no;\n$$ LANGUAGE sql;\nThat's all.",
    );
    assert_eq!(reading.publications.iter().map(|it| &it.name).collect::<Vec<_>>(), ["a", "b", "c"]);
}

#[test]
fn passwords_are_dropped_wherever_the_text_is_cut() {
    let texts = [
        sample("psql-transcript.txt"),
        "CREATE SUBSCRIPTION s CONNECTION 'postgresql://u:secret@secret@h/d?password=secret' PUBLICATION p;".to_owned(),
        "CREATE SUBSCRIPTION s CONNECTION 'password=''a host=secret'' dbname=d' PUBLICATION p;".to_owned(),
        "CREATE SUBSCRIPTION s CONNECTION 'postgres://u:secret?x@h/d' PUBLICATION p;".to_owned(),
        "CREATE SUBSCRIPTION s CONNECTION 'password=it's secret' PUBLICATION p;".to_owned(),
        "primary_conninfo = 'password=secret'\nALTER ROLE r PASSWORD 'secret';\nPGPASSWORD=secret pgbench -c 2"
            .to_owned(),
        "subname,subconninfo,subpublications\ns,password=secret,{p}\n".to_owned(),
    ];
    for text in texts {
        let redacted = pghorizon_paste::redact(&text);
        assert!(!redacted.contains("secr") || text.contains("it's"), "{redacted}");
        assert_eq!(read(&redacted).subscriptions.len(), read(&text).subscriptions.len(), "{redacted}");
        for end in 0..=text.len() {
            assert!(!format!("{:?}", read(&text[..end])).contains("secr"), "{}", &text[..end]);
        }
    }
}

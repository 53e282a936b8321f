//! Each way in which SQL that is made from the model alone harms running servers.

use pghorizon_paste::export::{Plan, Purpose, Stage};
use pghorizon_scenario::presets;

use crate::{RETAIN, SPLIT, assert_says, assert_warns, collected, imported, pair, pair_with, plan, sql, try_plan};

/// Each new entry of a table, with the options of its publication.
fn entries(plan: &Plan, table: &str) -> Vec<(String, String)> {
    let sql = sql(plan);
    let publications = sql.split("CREATE PUBLICATION feed").skip(1).map(|it| it.split_once("\n  WITH ").unwrap());
    let own = publications.flat_map(|(tables, rest)| {
        let entries =
            tables.lines().filter_map(|line| line.trim_end_matches(',').strip_prefix(&format!("  ONLY {table}")));
        let options = rest.split_once(';').unwrap().0;
        entries.filter(|it| !it.starts_with('_')).map(move |entry| (entry.trim().to_owned(), options.to_owned()))
    });
    own.collect()
}

fn filters(plan: &Plan, table: &str) -> Vec<String> {
    entries(plan, table).into_iter().map(|(entry, _)| entry).collect()
}

fn halves(template: &str) -> Vec<String> {
    ["0", "1"].map(|part| template.replace('?', part)).into()
}

#[test]
fn column_lists_row_filters_and_actions_are_kept() {
    let plan = plan(&pair(), &[SPLIT]);
    assert_eq!(filters(&plan, "public.accounts"), halves("(id, name) WHERE (abs(uuid_hash(id) % 2) = ?)"));
    let both = "WHERE ((region = 'eu'::text) AND abs((hashint4(id) # hashtext(region)) % 2) = ?)";
    assert_eq!(filters(&plan, "public.customers"), halves(both));
    let options: Vec<_> = entries(&plan, "public.archive").into_iter().map(|(_, options)| options).collect();
    assert_eq!(options, ["(publish = 'insert')"; 2]);
}

#[test]
fn the_old_subscription_hands_over_before_it_is_dropped() {
    let plan = plan(&pair(), &[SPLIT]);
    let place = |part: &str| plan.steps.iter().position(|step| step.sql.contains(part)).unwrap();
    let order = [
        "pg_create_logical_replication_slot",
        "copy_data = false, enabled = false,\n        binary",
        "confirmed_flush_lsn < goal",
        "PERFORM pg_replication_origin_advance",
        "format('DROP SUBSCRIPTION %I', subname) FROM old_subscriptions",
    ];
    assert!(order.map(place).is_sorted_by(|a, b| a < b), "{:?}", order.map(place));
    let marked: Vec<_> = plan.steps.iter().filter(|step| step.is_point_of_no_return).map(|it| it.number - 1).collect();
    assert_eq!(marked, [place(order[3])]);
    let created = &plan.steps[place(order[0])].sql;
    assert!(created.find("CREATE PUBLICATION feed_1") < created.find(order[0]), "a slot is older than its publication");
}

#[test]
fn every_step_stops_at_its_first_error_and_on_the_wrong_server() {
    let plan = plan(&pair(), &[SPLIT, RETAIN, ("standby.replica.settings.hot_standby_feedback", "true")]);
    for step in &plan.steps {
        assert!(step.sql.starts_with("\\set ON_ERROR_STOP on\n"), "{}", step.number);
        assert_says(&step.sql, "system_identifier::text FROM pg_control_system()");
    }
    assert_eq!(plan.steps[..2].iter().map(|step| step.stage).collect::<Vec<_>>(), [Stage::Check; 2]);
    assert!(!plan.script(|_| true).contains("hunter2"));
}

#[test]
fn names_that_are_taken_are_not_used_again() {
    let taken = pair_with(r#""slots": ["feed", "#, r#""slots": ["feed", "feed_1", "#);
    let sql = sql(&plan(&taken, &[SPLIT]));
    assert_says(&sql, "CREATE SUBSCRIPTION feed_v2_0 ");
    assert!(!sql.contains("CREATE SUBSCRIPTION feed_0") && !sql.contains("CREATE PUBLICATION feed_0"));
}

#[test]
fn retention_is_turned_on_in_place_with_a_word_on_clocks() {
    let plan = plan(&pair(), &[RETAIN]);
    assert_says(&sql(&plan), "ALTER SUBSCRIPTION feed SET (retain_dead_tuples = true);");
    assert_says(&sql(&plan), "ALTER SYSTEM SET track_commit_timestamp = 'on';");
    assert!(!sql(&plan).contains("CREATE SUBSCRIPTION") && !sql(&plan).contains("CREATE PUBLICATION"));
    assert_says(&plan.steps.last().unwrap().sql, "SET (retain_dead_tuples = false);");
    assert_warns(&plan, "clocks to be synchronised");
}

#[test]
fn a_filter_is_on_the_replica_identity() {
    assert_eq!(filters(&plan(&pair(), &[SPLIT]), "public.members"), halves("WHERE (abs(hashtext(email) % 2) = ?)"));
}

#[test]
fn each_table_is_filtered_by_its_own_key_and_its_type() {
    let plan = plan(&pair(), &[SPLIT]);
    let keys = [
        ("public.orders", "id"),
        ("public.tags", "hashtext(name)"),
        ("public.readings", "hashtext(encode(timestamptz_send(at), 'hex'))"),
        ("public.t_01", "first_id"),
        ("public.t_02", "uuid_hash(second_id)"),
        (r#""It's"."Order; Lines""#, r#""Line ""no""""#),
    ];
    for (table, key) in keys {
        assert_eq!(filters(&plan, table), halves(&format!("WHERE (abs({key} % 2) = ?)")), "{table}");
    }
}

#[test]
fn a_table_with_no_identity_is_named_with_its_fix_and_goes_whole() {
    let plan = plan(&pair(), &[SPLIT]);
    assert_warns(&plan, "ALTER TABLE public.audit REPLICA IDENTITY FULL");
    assert_eq!(filters(&plan, "public.audit"), [""]);
}

#[test]
fn partitioned_parents_are_kept_and_future_tables_are_warned_of() {
    let plan = plan(&pair(), &[SPLIT]);
    let events = entries(&plan, "public.events");
    assert!(events.len() == 2 && events.iter().all(|it| it.1.contains("publish_via_partition_root = true")));
    assert_eq!(
        entries(&plan, "public.metrics"),
        [(String::new(), "(publish = 'insert, update, delete, truncate')".into())]
    );
    assert!(!sql(&plan).contains("ONLY public.events_01") && !sql(&plan).contains("ONLY public.metrics_a"));
    assert_warns(&plan, "Publication lines covers the tables in schema It's, including future ones.");
}

#[test]
fn every_option_is_kept() {
    let sql = sql(&plan(&pair(), &[SPLIT]));
    let created: Vec<_> =
        sql.split("CREATE SUBSCRIPTION feed_").skip(1).map(|it| it.split(';').next().unwrap()).collect();
    assert_eq!(created.len(), 2);
    for option in ["binary", "disable_on_error", "failover", "run_as_owner", "two_phase"] {
        created.iter().for_each(|it| assert_says(it, &format!("{option} = true")));
    }
    created.iter().for_each(|it| assert_says(it, "synchronous_commit = local"));
    assert_says(&sql, "''pgoutput'', failover => true");
}

#[test]
fn an_inactive_slot_does_not_disable_its_subscription() {
    let scenario = imported(&pair_with(r#""active": true"#, r#""active": false"#));
    assert_eq!(try_plan(&scenario, &[]).unwrap().steps, []);
    assert_says(&sql(&try_plan(&scenario, &[SPLIT]).unwrap()), "ALTER SUBSCRIPTION feed_0 ENABLE;");
}

#[test]
fn a_standby_keeps_its_slot() {
    let plan = plan(&pair(), &[("standby.replica.settings.hot_standby_feedback", "true")]);
    assert_says(&sql(&plan), "ALTER SYSTEM SET hot_standby_feedback = 'on';");
    assert!(!sql(&plan).contains("physical_replication_slot") && !sql(&plan).contains("primary_slot_name"));
}

#[test]
fn only_settings_that_differ_are_changed_and_a_reload_is_preferred() {
    assert!(!sql(&plan(&pair(), &[SPLIT])).contains("ALTER SYSTEM"));
    let plan =
        plan(&pair(), &[("node.db1.settings.max_wal_size", "1GB"), ("node.db1.settings.checkpoint_timeout", "15min")]);
    assert_eq!(sql(&plan).matches("ALTER SYSTEM").count(), 1);
    assert!(plan.steps.iter().all(|step| !step.needs_restart));
}

#[test]
fn settings_are_those_of_the_servers_version() {
    let wide = [("subscription.feed.split", "12")];
    assert_says(&sql(&plan(&pair(), &wide)), "ALTER SYSTEM SET max_active_replication_origins");
    let older = plan(&(collected("15-db1") + &collected("15-db2")), &wide);
    let settings = older.steps.iter().find(|step| step.stage == Stage::Settings && step.server == "db2").unwrap();
    assert_says(&settings.sql, "ALTER SYSTEM SET max_replication_slots");
    assert!(settings.needs_restart && !settings.sql.contains("max_active_replication_origins"));
    assert!(!sql(&older).contains("origin = any") && !sql(&older).contains("failover = "));
}

#[test]
fn sequences_are_set_before_an_upgraded_server_takes_writes() {
    let plan = try_plan(&presets::find("upgrade").unwrap().scenario(), &[]).unwrap();
    let place = |part: &str| plan.steps.iter().position(|it| it.sql.contains(part) && it.server == "sub").unwrap();
    assert!(place("setval") < place("RESET default_transaction_read_only"));
    assert_warns(&crate::plan(&pair(), &[SPLIT]), "The sequences of orders are not replicated");
}

#[test]
fn constraints_that_a_split_can_break_are_named_by_table() {
    let plan = plan(&pair(), &[SPLIT]);
    assert_warns(&plan, "Table seats is split on id, which is not part of seats_place_key.");
    assert_warns(&plan, "in seats (seats_order_id_fkey)");
    assert_warns(&plan, "avoid TRUNCATE on It's.Order; Lines, accounts, customers,");

    let whole = crate::plan(&pair(), &[SPLIT, ("workload.app.table.seats.split_by", "whole")]);
    assert_eq!(filters(&whole, "public.seats"), [""]);
    assert!(!whole.warnings.concat().contains("seats_place_key"));
}

#[test]
fn a_limit_on_wal_is_set_only_if_no_slot_is_over_it() {
    let plan = plan(&pair(), &[("node.db1.settings.max_slot_wal_keep_size", "234GB")]);
    let step = &plan.steps.iter().find(|step| step.stage == Stage::Settings).unwrap().sql;
    assert!(step.find("restart_lsn > 1048576.0 * 239616").unwrap() < step.find("ALTER SYSTEM").unwrap());
}

#[test]
fn a_scenario_with_no_record_is_headed_as_for_new_servers() {
    let plan = try_plan(&presets::find("split-15").unwrap().scenario(), &[]).unwrap();
    assert_eq!(plan.purpose, Purpose::NewServers);
    assert_says(&plan.warnings[0], "new servers");
}

#[test]
fn a_shared_publication_is_dropped_only_with_its_last_reader() {
    let second = collected("19-db2").replace("db2", "db3").replace(r#""feed""#, r#""more""#);
    let system = second.split(':').next().unwrap().to_owned();
    let text = pair_with(r#""slots": ["feed", "#, r#""slots": ["feed", "more", "#) + &second.replace(&system, "7");
    let drops = |values: &[(&str, &str)]| {
        let steps = plan(&text, values).steps.into_iter().filter(|it| it.stage == Stage::CleanUp && it.server == "db1");
        steps
            .map(|step| step.sql.contains("ANY (ARRAY['kept', 'leaves', 'lines', 'shop']::text[])"))
            .collect::<Vec<_>>()
    };
    assert_eq!(drops(&[SPLIT]), [false]);
    assert_eq!(drops(&[SPLIT, ("subscription.more.split", "2")]), [false, true]);
}

#[test]
fn the_restart_of_a_publisher_says_that_it_waits_for_subscribers() {
    let plan = plan(&pair(), &[("subscription.feed.split", "12")]);
    let warns = |server: &str| {
        let restart = plan.steps.iter().find(|step| step.needs_restart && step.server == server).unwrap();
        restart.instruction.contains("disable any subscription that is behind")
    };
    assert!(warns("db1") && !warns("db2"));
}

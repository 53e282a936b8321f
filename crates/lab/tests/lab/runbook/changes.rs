//! Changes that run to their end, or are taken back.

use pghorizon_paste::export::Stage;

use super::live::{Live, forward, with_live};
use super::{plan, sql};
use crate::pair::Load;
use crate::{old_postgres, postgres};

/// Returns the subscriptions afterwards, each of which has the one slot of its name.
#[track_caller]
fn split(live: &mut Live, values: &[(&str, &str)]) -> Vec<String> {
    let plan = live.plan(values);
    live.run(forward(&plan));
    let names = sql(&live.subscriber, "SELECT subname FROM pg_subscription WHERE subenabled ORDER BY 1;");
    assert_eq!(sql(&live.publisher, "SELECT slot_name FROM pg_replication_slots ORDER BY 1;"), names);
    let objects = live.objects();
    assert!(!objects.iter().any(|it| it.contains("pghorizon") || it.contains("shop")), "{objects:#?}");
    live.assert_nothing_is_lost();
    live.start_load();
    names
}

#[test]
fn one_subscription_becomes_three_and_one_again_with_every_option_kept() {
    let options =
        ", binary, failover, disable_on_error, run_as_owner, synchronous_commit = local, origin = none, streaming = on";
    with_live(&postgres(), options, |live| {
        let options =
            "SELECT DISTINCT to_jsonb(s) - '{oid,subname,subslotname,subpublications}'::text[] FROM pg_subscription s;";
        let before = sql(&live.subscriber, options);
        assert_eq!(split(live, &[("split", "3")]), ["feed_0", "feed_1", "feed_2"]);
        assert_eq!(sql(&live.subscriber, options), before);
        assert_eq!(sql(&live.publisher, "SELECT bool_and(failover) FROM pg_replication_slots;"), ["t"]);

        assert_eq!(split(live, &[("split", "1")]), ["feed"]);
        assert_eq!(sql(&live.subscriber, options), before);
        let filters = "SELECT tablename, rowfilter FROM pg_publication_tables WHERE rowfilter IS NOT NULL;";
        assert_eq!(sql(&live.publisher, filters), ["customers|(region = 'eu'::text)"]);
    });
}

#[test]
fn two_subscriptions_become_four_and_then_one_among_large_transactions() {
    with_live(&postgres(), "", |live| {
        let large = "INSERT INTO metrics SELECT -id FROM (SELECT nextval('orders_id_seq') FROM generate_series(1, 1500)) t (id);\n";
        assert_eq!(split(live, &[("split", "2"), ("split_by", "range")]), ["feed_0", "feed_1"]);
        let plan = live.plan(&[("split", "4"), ("split_by", "remainder")]);
        let mut streamed = Load::start(&live.publisher, large, &["--rate=2"]);
        live.run(forward(&plan));
        assert!(streamed.is_running());
        drop(streamed);
        assert_eq!(
            sql(&live.subscriber, "SELECT count(*) FROM pg_subscription WHERE subname LIKE 'feed_v2__';"),
            ["4"]
        );
        assert_eq!(split(live, &[("split", "1")]), ["feed"]);
    });
}

#[test]
fn a_publisher_on_15_hands_over_to_more_subscriptions_than_the_subscriber_had_workers_for() {
    with_live(&old_postgres(), "", |live| {
        let plan = live.plan(&[("split", "5")]);
        let restarted: Vec<_> = plan.steps.iter().filter(|step| step.needs_restart).map(|step| &step.server).collect();
        assert_eq!(restarted, ["sub"]);
        assert_eq!(split(live, &[("split", "5")]).len(), 5);
        assert_eq!(split(live, &[("split", "2"), ("split_by", "table")]), ["feed_v2_0", "feed_v2_1"]);
    });
}

#[test]
fn going_back_after_any_step_before_the_marked_one_leaves_what_there_was() {
    with_live(&postgres(), "", |live| {
        for parts in ["2", "3"] {
            let (plan, before) = (live.plan(&[("split", parts)]), live.objects());
            let marked = plan.steps.iter().position(|step| step.is_point_of_no_return).unwrap();
            // A backlog would only grow with each try.
            sql(&live.subscriber, "UPDATE brake SET seconds = 0.01;");
            for done in 0..=marked {
                live.run(&plan.steps[..done]);
                live.go_back(&plan);
                assert_eq!(live.objects(), before, "after step {done}");
            }
            live.assert_nothing_is_lost();
            live.start_load();
            live.run(forward(&plan));
        }
        live.assert_nothing_is_lost();
    });
}

#[test]
fn options_and_settings_are_altered_in_place_and_put_back() {
    with_live(&postgres(), "", |live| {
        let values = [
            ("subscription.feed.streaming", "off"),
            ("subscription.feed.disable_on_error", "true"),
            ("node.pub.settings.max_slot_wal_keep_size", "10GB"),
            ("node.pub.settings.logical_decoding_work_mem", "1MB"),
        ];
        let scenario = live.imported();
        assert_eq!(plan(&scenario, &[]).steps, []);
        let plan = plan(&scenario.with_all(values).unwrap(), &[]);
        assert!(plan.steps.iter().all(|step| !step.needs_restart && step.stage != Stage::HandOver));
        let state = |live: &Live| {
            let on_publisher = "SELECT pg_sleep(0.2); SHOW max_slot_wal_keep_size; SHOW logical_decoding_work_mem;";
            [
                sql(&live.subscriber, "SELECT oid, substream, subdisableonerr FROM pg_subscription;"),
                sql(&live.publisher, on_publisher),
            ]
            .concat()
        };
        let before = state(live);
        live.run(forward(&plan));
        assert_eq!(state(live), [&before[0].replace("|p|f", "|f|t"), "", "10GB", "1MB"]);
        live.go_back(&plan);
        assert_eq!(state(live), before);
        live.assert_nothing_is_lost();
    });
}

#[test]
fn a_transaction_that_the_old_subscription_has_prepared_is_applied_once() {
    with_live(&postgres(), ", two_phase", |live| {
        let plan = live.plan(&[("split", "2")]);
        let (steps, marked) = (forward(&plan), plan.steps.iter().position(|step| step.is_point_of_no_return).unwrap());
        live.run(&plan.steps[..marked]);
        let mut session = live.publisher.session().unwrap();
        session.run("BEGIN; INSERT INTO notes VALUES ('prepared'); PREPARE TRANSACTION 'late';").unwrap();
        live.subscriber.session().unwrap().wait_for("the prepare", "EXISTS (TABLE pg_prepared_xacts)").unwrap();
        std::thread::scope(|scope| {
            scope.spawn(move || session.run("SELECT pg_sleep(2); COMMIT PREPARED 'late';").unwrap());
            live.run(steps[marked..].iter().copied());
        });
        live.assert_nothing_is_lost();
        assert_eq!(sql(&live.subscriber, "SELECT count(*) FROM pg_prepared_xacts;"), ["0"]);
    });
}

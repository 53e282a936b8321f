//! Incidents on real servers, with the publisher on 15 and on 18: collected, imported and diagnosed.

use pghorizon_lab::Session;
use pghorizon_paste::{Health, Kind};

use crate::pair::{Pair, imported, with_pair, worst};

macro_rules! on_15_and_18 {
    ($($story:ident),*) => {
        mod on_15 {
            $(#[test] fn $story() { super::with_pair(&crate::old_postgres(), super::$story) })*
        }
        mod on_18 {
            $(#[test] fn $story() { super::with_pair(&crate::postgres(), super::$story) })*
        }
    };
}

on_15_and_18!(a_duplicate_key, a_lock, a_slow_trigger, an_open_writer, a_dead_slot, a_failing_copy);

fn one(session: &mut Session, query: &str) -> String {
    session.run(query).unwrap().remove(0)
}

#[track_caller]
fn assert_recovers(pair: &mut Pair) {
    pair.catch_up();
    let diagnosis = imported(&(pair.two_samples(4) + &pair.subscriber.log())).diagnosis;
    assert_eq!(diagnosis.health, Health::Healthy, "{diagnosis:#?}");
}

fn a_duplicate_key(pair: &mut Pair) {
    let local = "CREATE TABLE lines (id bigint REFERENCES orders ON DELETE CASCADE);
                 INSERT INTO orders VALUES (-7, 'local'); INSERT INTO lines VALUES (-7);";
    pair.on_subscriber.run(local).unwrap();
    pair.on_publisher.run("INSERT INTO orders VALUES (-7, 'remote'), (-8, 'in the same transaction');").unwrap();
    pair.on_subscriber.wait_for("an error", "(SELECT apply_error_count > 0 FROM pg_stat_subscription_stats)").unwrap();
    let samples = pair.two_samples(3);
    assert!(worst(&samples, Kind::ApplyFailing, "feed").text.contains("insert_exists"));
    let finding = worst(&(samples + &pair.subscriber.log()), Kind::ApplyFailing, "feed");
    assert!(finding.text.contains("(id)=(-7)") && finding.mends, "{finding:#?}");

    pair.on_subscriber.run(&finding.sql).unwrap();
    assert_recovers(pair);
    let notes = pair.on_subscriber.run("SELECT note FROM orders WHERE id < 0 ORDER BY id;").unwrap();
    assert_eq!(notes, ["in the same transaction", "remote"]);
    let aside = one(&mut pair.on_subscriber, "SELECT relname FROM pg_class WHERE relname LIKE 'orders_aside%';");
    assert_eq!(pair.on_subscriber.run(&format!("TABLE {aside}; TABLE lines;")).unwrap(), ["-7|local", "-7"]);
}

fn a_lock(pair: &mut Pair) {
    let mut locker = pair.subscriber.session().unwrap();
    let pid = one(&mut locker, "BEGIN; LOCK orders; SELECT pg_backend_pid();");
    let finding = worst(&pair.two_samples(4), Kind::ApplyBlocked, "feed");
    assert!(finding.text.contains(&format!("lock on orders, behind backend {pid}")), "{finding:#?}");
    pair.on_subscriber.run(&finding.sql).unwrap();
    assert_recovers(pair);
}

fn a_slow_trigger(pair: &mut Pair) {
    let trigger =
        "CREATE FUNCTION dawdle() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(0.015); RETURN NEW; END';
                   CREATE TRIGGER dawdle BEFORE INSERT ON orders FOR EACH ROW EXECUTE FUNCTION dawdle();
                   ALTER TABLE orders ENABLE ALWAYS TRIGGER dawdle;";
    pair.on_subscriber.run(trigger).unwrap();
    // Each transaction adds one row, so the rows are a count of transactions that owes nothing to the statistics.
    let counts = |pair: &mut Pair| {
        [&mut pair.on_publisher, &mut pair.on_subscriber].map(|session| {
            let row = one(session, "SELECT count(*), extract(epoch FROM clock_timestamp()) FROM orders;");
            let (rows, at_s) = row.split_once('|').unwrap();
            [rows, at_s].map(|number| number.parse::<f64>().unwrap())
        })
    };
    let before = counts(pair);
    let samples = pair.two_samples(15);
    let after = counts(pair);
    let finding = worst(&samples, Kind::FallingBehind, "feed");
    for (server, figure) in ["input_tps", "applied_tps"].into_iter().enumerate() {
        let counted_tps = (after[server][0] - before[server][0]) / (after[server][1] - before[server][1]);
        assert!((finding.figures[figure] / counted_tps - 1.0).abs() < 0.1, "{counted_tps} against {finding:#?}");
    }
    let apply_tps = imported(&samples).scenario.unwrap().get("subscription.feed.apply_tps").unwrap().number().unwrap();
    assert!((apply_tps / finding.figures["applied_tps"] - 1.0).abs() < 0.001);
}

fn an_open_writer(pair: &mut Pair) {
    let [mut reader, mut writer] = [(); 2].map(|()| pair.publisher.session().unwrap());
    reader.run("BEGIN; SELECT count(*) FROM orders;").unwrap();
    let pid = one(&mut writer, "BEGIN; INSERT INTO orders VALUES (-1, 'never committed'); SELECT pg_backend_pid();");
    let finding = worst(&pair.two_samples(4), Kind::HorizonHolder, &pid);
    pair.on_publisher.run(&finding.sql).unwrap();
    pair.on_publisher
        .wait_for("its end", &format!("NOT EXISTS (SELECT FROM pg_stat_activity WHERE pid = {pid})"))
        .unwrap();
    assert_recovers(pair);
    reader.run("COMMIT;").unwrap();
}

fn a_dead_slot(pair: &mut Pair) {
    pair.on_publisher.run("SELECT pg_create_logical_replication_slot('forgotten', 'pgoutput');").unwrap();
    let samples = pair.two_samples(3);
    let finding = worst(&samples, Kind::InactiveSlot, "forgotten");
    let kept = "SELECT pg_current_wal_lsn() - restart_lsn FROM pg_replication_slots WHERE slot_name = 'forgotten';";
    let (then_bytes, now_bytes) =
        (finding.figures["retained_wal_bytes"], one(&mut pair.on_publisher, kept).parse().unwrap());
    assert!((1.0..=now_bytes).contains(&then_bytes), "{now_bytes} against {finding:#?}");
    let scenario = imported(&samples).scenario.unwrap();
    assert_eq!(scenario.get("subscription.forgotten.backlog").unwrap().number(), Some(then_bytes));
    // Dropping it is only in a comment.
    pair.on_publisher.run(&finding.sql).unwrap();
    one(&mut pair.on_publisher, kept);
}

fn a_failing_copy(pair: &mut Pair) {
    let table = "CREATE TABLE items (id int PRIMARY KEY); INSERT INTO items SELECT generate_series(1, 100);";
    pair.on_publisher.run(&format!("{table} ALTER PUBLICATION feed ADD TABLE items;")).unwrap();
    pair.on_subscriber.run(&format!("{table} ALTER SUBSCRIPTION feed REFRESH PUBLICATION;")).unwrap();
    pair.on_subscriber.wait_for("an error", "(SELECT sync_error_count > 0 FROM pg_stat_subscription_stats)").unwrap();
    let samples = pair.two_samples(4);
    assert!(worst(&samples, Kind::CopyFailing, "feed").text.contains("The copy of items"));
    let finding = worst(&(samples + &pair.subscriber.log()), Kind::CopyFailing, "feed");
    assert!(finding.text.contains("duplicate key"), "{finding:#?}");
}

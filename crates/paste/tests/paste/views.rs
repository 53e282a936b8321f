use pghorizon_paste::reading::Counter;
use pghorizon_paste::reading::RemarkKind::{Refused, Warning};

use crate::{assert_says, read, sample};

#[test]
fn a_slot_reads_alike_in_each_of_psqls_forms() {
    for name in ["slots-aligned.txt", "slots-expanded.txt", "slots.csv"] {
        let reading = read(&sample(name));
        let slot = &reading.feeds[0];
        assert_eq!((slot.name.as_str(), slot.active, slot.xmin), ("feed", Some(false), None), "{name}");
        assert_eq!((slot.behind_bytes, slot.catalog_xmin), (Some(5_277_432), Some(52_336.0)), "{name}");
        assert_eq!(reading.remarks, [], "{name}");
    }
}

#[test]
fn two_samples_give_rates() {
    let reading = read(
        "now,application_name,sent_lsn,replay_lsn,pg_current_wal_lsn\n\
         2026-01-01 10:00:00+00,feed,0/2000,0/1000,0/3000\n2026-01-01 10:00:16+00,feed,0/4000,0/2000,0/7000\n\
         now,relname,n_tup_ins,n_tup_upd\n2026-01-01 10:00:00+00,t,5,10\n2026-01-01 10:00:10+00,t,105,10\n",
    );
    let rates: Vec<_> = reading.rates.iter().map(|rate| (rate.counter, rate.per_s)).collect();
    assert_eq!(
        rates,
        [
            (Counter::WalBytes, 1024.0),
            (Counter::AppliedBytes, 256.0),
            (Counter::Inserts, 10.0),
            (Counter::Updates, 0.0)
        ]
    );
}

#[test]
fn samples_without_times_say_so() {
    let text = sample("slots-aligned.txt");
    assert_says(&read(&(text.clone() + &text.replace("067EFB48", "077EFB48"))), Warning, "Add now()");
}

#[test]
fn settings_and_subscriptions_are_read_from_their_views() {
    let reading = read(
        "      name       | setting | unit\n-----------------+---------+------\n application_name | psql |\n \
         wal_writer_delay | 10      | ms\n(1 row)\n\
         subname | pid | received_lsn\n--------+-----+-------------\n feed   |     | \n",
    );
    assert_eq!(reading.servers[0].settings["wal_writer_delay"].setting, "10");
    assert_eq!((reading.feeds[0].view, reading.feeds[0].active), ("pg_stat_subscription", Some(false)));
}

#[test]
fn a_row_that_is_cut_short_is_named() {
    let text = sample("slots-aligned.txt");
    assert_says(&read(&text[..text.find("0/062E7450").unwrap() + 5]), Refused, "cut short");
}

//! Rates, from counters that were sampled more than once.

use std::collections::{BTreeMap, BTreeSet};

use super::Reader;
use crate::reading::{Counter, Rate};
use crate::words::list;

/// Samples closer than this are one sample, seen in several rows or views.
const MIN_APART_S: f64 = 0.5;

#[derive(Default)]
pub struct Counters(BTreeMap<(usize, Counter, String), Samples>);

#[derive(Default)]
struct Samples {
    /// Time and value.
    timed: Vec<(f64, f64)>,
    untimed: Vec<f64>,
}

impl Counters {
    pub fn add(&mut self, server: usize, counter: Counter, of: &str, at_s: Option<f64>, value: Option<f64>) {
        let Some(value) = value else { return };
        let samples = self.0.entry((server, counter, of.to_owned())).or_default();
        match at_s {
            Some(at_s) => samples.timed.push((at_s, value)),
            None => samples.untimed.push(value),
        }
    }
}

impl Reader {
    pub(super) fn derive_rates(&mut self) {
        let (mut lacks_times, mut went_back) = (false, BTreeSet::new());
        for ((server, counter, of), Samples { mut timed, untimed }) in std::mem::take(&mut self.counters).0 {
            timed.sort_by(|a, b| a.0.total_cmp(&b.0));
            match timed[..] {
                [(first_s, first), .., (last_s, last)] if last_s - first_s >= MIN_APART_S => {
                    let over_s = last_s - first_s;
                    if last < first {
                        went_back.insert(if of.is_empty() { "the server".to_owned() } else { of });
                    } else {
                        self.reading.rates.push(Rate { server, counter, of, per_s: (last - first) / over_s, over_s });
                    }
                }
                _ => lacks_times |= untimed.iter().any(|&value| value != untimed[0]),
            }
        }
        if lacks_times {
            self.warn("There are several samples but no times, so they give no rates. Add now() to the query.");
        }
        if !went_back.is_empty() {
            self.warn(format!("Counters went back between samples, so there is no rate for {}.", list(&went_back)));
        }
        let lost = self.reading.feeds.iter().filter(|feed| feed.wal_status.as_deref() == Some("lost"));
        for name in lost.map(|feed| feed.name.clone()).collect::<BTreeSet<_>>() {
            self.warn(format!("Slot {name} is lost: its WAL is gone, and its subscriber must be copied again."));
        }
    }
}

//! Rates, from counters that were sampled more than once.

use std::collections::{BTreeMap, BTreeSet};

use super::Reader;
use super::views::SAME_SAMPLE_S;
use crate::reading::{Counter, Rate};
use crate::words::list;

const OF_TABLES: [Counter; 5] =
    [Counter::Inserts, Counter::Updates, Counter::Deletes, Counter::Lookups, Counter::HotUpdates];

#[derive(Default)]
pub(super) struct Counters(BTreeMap<(usize, Counter, String), Samples>);

#[derive(Default)]
struct Samples {
    /// Time and value.
    timed: Vec<(f64, f64)>,
    untimed: Vec<f64>,
}

impl Counters {
    pub(super) fn add(&mut self, server: usize, counter: Counter, of: &str, at_s: Option<f64>, value: Option<f64>) {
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
        let (mut lacks_times, mut went_back, mut were_reset) = (false, BTreeSet::new(), BTreeSet::new());
        for ((server, counter, of), Samples { mut timed, untimed }) in std::mem::take(&mut self.counters).0 {
            timed.sort_by(|a, b| a.0.total_cmp(&b.0));
            match timed[..] {
                [(first_s, first), .., (last_s, last)] if last_s - first_s >= SAME_SAMPLE_S => {
                    let over_s = last_s - first_s;
                    let falls = |pair: &[(f64, f64)]| pair[1].1 < pair[0].1 && pair[1].0 - pair[0].0 >= SAME_SAMPLE_S;
                    if last >= first && !timed.windows(2).any(falls) {
                        self.reading.rates.push(Rate { server, counter, of, per_s: (last - first) / over_s, over_s });
                    } else if OF_TABLES.contains(&counter) {
                        were_reset.insert(server);
                    } else {
                        went_back.insert(if of.is_empty() { "the server".to_owned() } else { of });
                    }
                }
                _ => lacks_times |= untimed.iter().any(|&value| value != untimed[0]),
            }
        }
        if lacks_times {
            self.warn("The samples have no timestamps, so no rates can be calculated. Add now() to the query.");
        }
        if !went_back.is_empty() {
            self.warn(format!(
                "Counters went backwards between samples, so there is no rate for {}.",
                list(&went_back)
            ));
        }
        // A counter that was reset and has passed its old value again would look like a slow one.
        self.reading.rates.retain(|rate| !(were_reset.contains(&rate.server) && OF_TABLES.contains(&rate.counter)));
        if !were_reset.is_empty() {
            self.warn(
                "Table statistics were reset between samples, so they give no rates. The TPS still comes from the \
                 transaction IDs.",
            );
        }
    }
}

//! pgbench's aggregate logs (`--log --aggregate-interval`), of which each thread writes its own.

use std::collections::BTreeMap;

use super::FIRST_EPOCH_S;
use super::finish::mean_tps;
use crate::read::Reader;
use crate::reading::{Interval, PgbenchRun, Place};

/// Lines at an even spacing. pgbench writes empty intervals too, so any other step begins another log.
pub(super) struct Log {
    place: Place,
    /// The start of each interval, and its transactions.
    rows: Vec<(u64, f64)>,
    throttled: bool,
}

impl Log {
    fn step_s(&self) -> Option<u64> {
        Some(self.rows.get(1)?.0 - self.rows[0].0)
    }

    fn last_s(&self) -> u64 {
        self.rows[self.rows.len() - 1].0
    }

    fn goes_on_at(&self, start_s: u64) -> bool {
        start_s > self.last_s() && self.step_s().is_none_or(|step_s| start_s - self.last_s() == step_s)
    }
}

impl Reader {
    pub(in crate::read) fn read_pgbench_log_line(&mut self, line: &str) -> bool {
        let words = line.split([' ', '\t', ',', ';']).filter(|word| !word.is_empty());
        let figure = |word: &str| word.parse().ok().filter(|figure| (0.0..1e30).contains(figure));
        let Some(mut numbers) = words.map(figure).collect::<Option<Vec<f64>>>() else { return false };
        let is_epoch = |seconds: f64| (FIRST_EPOCH_S..100.0 * FIRST_EPOCH_S).contains(&seconds);
        // Early builds of 14 wrote microseconds.
        numbers.iter_mut().take(1).filter(|start| is_epoch(**start / 1e6)).for_each(|start| *start /= 1e6);
        match numbers[..] {
            [start_s, count, _, _, _, _, ref lags @ ..] if is_epoch(start_s) => {
                let (start_s, logs) = (start_s as u64, &mut self.pgbench.logs);
                let throttled = lags.first().is_some_and(|&lag_sum| lag_sum > 0.0);
                match logs.last_mut().filter(|log| log.place.file == self.place.file && log.goes_on_at(start_s)) {
                    Some(log) => {
                        log.rows.push((start_s, count));
                        log.throttled |= throttled;
                    }
                    None => logs.push(Log { place: self.place.clone(), rows: vec![(start_s, count)], throttled }),
                }
            }
            [_, _, _, _, end_s, _, ..] if is_epoch(end_s) => {
                const ADVICE: &str =
                    "A per-transaction pgbench log cannot be read. Run pgbench with --aggregate-interval=1.";
                if self.reading.remarks.last().is_none_or(|remark| remark.message != ADVICE) {
                    self.refuse(ADVICE);
                }
            }
            _ => return false,
        }
        true
    }

    /// Makes a run of each set of logs that cover the same time.
    pub(in crate::read) fn end_logs(&mut self) {
        let mut logs = std::mem::take(&mut self.pgbench.logs);
        logs.sort_by_key(|log| log.rows[0].0);
        logs.dedup_by(|a, b| a.rows == b.rows);
        for threads in logs.chunk_by(|a, b| b.rows[0].0 <= a.last_s() && a.step_s() == b.step_s()) {
            self.place = threads[0].place.clone();
            match threads[0].step_s() {
                Some(step_s) => self.add_logged_run(threads, step_s),
                None => self.refuse("One line of an aggregate log does not show its interval, so it gives no TPS."),
            }
        }
        self.place = Place::default();
    }

    fn add_logged_run(&mut self, threads: &[Log], step_s: u64) {
        let first_s = threads[0].rows[0].0;
        let mut counts: BTreeMap<u64, f64> = BTreeMap::new();
        for &(start_s, count) in threads.iter().flat_map(|log| &log.rows) {
            *counts.entry((start_s - first_s + step_s / 2) / step_s).or_default() += count;
        }
        let intervals: Vec<Interval> = counts
            .iter()
            .map(|(&index, count)| Interval {
                t_s: ((index + 1) * step_s) as f64,
                stamp_s: (first_s + index * step_s) as f64,
                tps: count / step_s as f64,
                partial: index == 0,
            })
            .collect();
        self.assume(format!(
            "The aggregate log's interval is {step_s} s, from its time stamps. Its first interval is partial and is \
             left out of the mean."
        ));
        self.assume(match threads.len() {
            1 => "The log is assumed to cover the whole run. With pgbench -j, each thread writes its own log: import \
                them all."
                .to_owned(),
            count => format!("{count} logs cover the same time, so they are added up as threads of one run."),
        });
        self.add_run(PgbenchRun {
            transactions: Some(counts.values().sum()),
            duration_s: intervals.last().map(|last| last.t_s),
            tps: mean_tps(&intervals),
            throttled: threads.iter().any(|log| log.throttled),
            intervals,
            ..PgbenchRun::default()
        });
    }
}

//! Ends a pgbench run: fills in what was cut off, and says what the run cannot be used for.

use super::{FIRST_EPOCH_S, Phrase, State};
use crate::read::Reader;
use crate::reading::{Interval, PgbenchRun};

impl Reader {
    pub(in crate::read) fn end_run(&mut self) {
        let logs = std::mem::take(&mut self.pgbench.logs);
        let State { mut run, last, first_line, wanted, reconnects, .. } =
            std::mem::replace(&mut self.pgbench, State { logs, ..State::default() });
        if last < Some(Phrase::Progress) {
            return;
        }
        let line = std::mem::replace(&mut self.place.line, first_line);
        let ended: f64 = [run.transactions, run.failed, run.skipped].into_iter().flatten().sum();
        run.aborted |= wanted.is_some_and(|wanted| ended < wanted);
        let is_mostly_connecting =
            run.tps.zip(run.tps_including_connections).is_some_and(|(without, with)| without > 2.0 * with);
        if reconnects || is_mostly_connecting {
            self.warn(
                "The run spent much of its time connecting, as under -C, so its TPS is a poor measure of capacity.",
            );
        }
        count_from_start(&mut run.intervals);
        match self
            .reading
            .runs
            .last_mut()
            .filter(|summary| last == Some(Phrase::Progress) && is_curve_of(&run, summary))
        {
            Some(summary) => (summary.intervals, summary.evidence) = (run.intervals, run.evidence),
            None => {
                self.stand_in_for_tps(&mut run);
                self.add_run(run);
            }
        }
        self.place.line = line;
    }

    fn stand_in_for_tps(&mut self, run: &mut PgbenchRun) {
        let over_duration = run.transactions.zip(run.duration_s).filter(|&(_, duration_s)| duration_s >= 1.0);
        let stand_ins = [
            (run.tps_including_connections, "the value that includes connection time"),
            (mean_tps(&run.intervals), "the mean of its progress lines"),
            (
                over_duration.map(|(count, duration_s)| count / duration_s),
                "its transaction count divided by its duration",
            ),
        ];
        if let Some((tps, source)) = stand_ins.into_iter().find(|(tps, _)| tps.is_some() && run.tps.is_none()) {
            run.tps = tps;
            self.assume(format!("The pgbench run is cut short before its last TPS line, so its TPS is {source}."));
        }
    }

    pub(super) fn add_run(&mut self, run: PgbenchRun) {
        let name = format!("pgbench run {}", self.reading.runs.len() + 1);
        if run.aborted {
            self.refuse(format!("{name} was aborted, so its TPS is not usable."));
        } else if !run.is_usable() {
            self.refuse(format!("{name} has no TPS: it is cut short, or no transaction finished."));
        } else if run.throttled {
            self.warn(format!(
                "{name} was throttled (-R), so its TPS shows the load, not the server's capacity. Its \"lag\" is \
                 pgbench's own schedule lag, not replication lag."
            ));
        } else if run.script == Some("select-only") {
            self.warn(format!("{name} is select-only: it measures reads and says nothing of write capacity."));
        }
        if let Some(failed) = run.failed.filter(|&failed| failed > 0.0) {
            self.warn(format!("In {name}, {failed} transactions failed. Its TPS counts only the others."));
        }
        self.reading.runs.push(run);
    }
}

/// Progress goes to standard error, which a log may hold after the summary of the same run.
fn is_curve_of(curve: &PgbenchRun, summary: &PgbenchRun) -> bool {
    let is_near =
        |a: Option<f64>, b: Option<f64>, within: f64| a.zip(b).is_some_and(|(a, b)| (a - b).abs() <= within * b);
    summary.intervals.is_empty()
        && !curve.aborted
        && curve.throttled == summary.throttled
        && is_near(mean_tps(&curve.intervals), summary.tps, 0.02)
        && is_near(curve.intervals.last().map(|last| last.t_s), summary.duration_s, 0.1)
}

pub(super) fn mean_tps(intervals: &[Interval]) -> Option<f64> {
    let whole: Vec<f64> = intervals.iter().filter(|interval| !interval.partial).map(|interval| interval.tps).collect();
    (!whole.is_empty()).then(|| whole.iter().sum::<f64>() / whole.len() as f64)
}

/// `--progress-timestamp` does not print when the run began: one interval before the first line.
fn count_from_start(intervals: &mut [Interval]) {
    let Some(first_s) = intervals.first().map(|first| first.stamp_s).filter(|&stamp_s| stamp_s > FIRST_EPOCH_S) else {
        return;
    };
    let step_s = intervals.get(1).map_or(1.0, |second| (second.stamp_s - first_s).round().max(1.0));
    for interval in intervals {
        interval.t_s = ((interval.stamp_s - first_s + step_s) * 1000.0).round() / 1000.0;
    }
}

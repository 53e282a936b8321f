//! The quantities that are compared. One that comes from a curve is computed the same way for a recording and a run.

use pghorizon_scenario::units::{Precision, show_whole};
use serde::Deserialize;

use crate::recording::Recording;

/// Lag that a caught-up subscriber shows between two samples.
const DRAINED_TXNS: f64 = 100.0;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Point {
    pub figure: Figure,
    /// If absent, the value comes from the case's recording; with no recording, the event never happened.
    pub measured: Option<f64>,
    #[serde(default)]
    pub from_s: f64,
    pub to_s: Option<f64>,
    /// A path that has its default for this point alone.
    pub without: Option<String>,
    /// Another case of the study. The figure is then a multiple of that case's.
    pub against: Option<String>,
    /// The `fit` case, as `STUDY/CASE`, whose measurement this one nearly repeats.
    pub repeats: Option<String>,
    pub bound: Option<Bound>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Figure {
    PublisherTps,
    SubscriberTps,
    TpsKept,
    StopS,
    ResumeS,
    StopsAndResumes,
    SyncS,
    DrainS,
    Speedup,
    Commits,
    PeakLagTxns,
    LagError,
    LagGrowth,
    ApplySlowdown,
    LeastRoundGrowth,
    MostRoundGrowth,
    XminSpacingS,
    FirstXminMoveS,
    WalBytes,
    PeakRetainedWal,
    TableBytes,
    FirstErrorS,
    Errors,
    SenderTimeoutS,
    RecoveryS,
    SlotLostS,
    CopyTries,
    TablesReady,
    ApplyTime,
    DecodeTime,
    CopyTime,
    IndexBuildTime,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Bound {
    /// Of the measured figure, as a fraction.
    Within(f64),
    OffBy(f64),
    AtLeast(f64),
    AtMost(f64),
    Between([f64; 2]),
    /// The measured stop lies in the predicted range widened by a tenth, and that range spans at most a factor of two.
    InRange,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value {
    Number(f64),
    /// Over the phase of retention's rounds.
    Range([f64; 2]),
    Never,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Tps,
    Seconds,
    Count,
    Bytes,
    Factor,
    Fraction,
}

impl Unit {
    pub fn show(self, value: Value) -> String {
        let number = |value: f64| match self {
            Self::Tps => format!("{} TPS", show_whole(value)),
            Self::Count => show_whole(value),
            Self::Bytes => Precision::Readout.size(value),
            Self::Seconds => Precision::Readout.duration(value),
            Self::Factor => format!("{}×", Precision::Readout.number(value)),
            Self::Fraction => format!("{}%", Precision::Readout.number(100.0 * value)),
        };
        match value {
            Value::Number(value) => number(value),
            Value::Range(ends) if self == Self::Seconds => Precision::Readout.duration_range(ends),
            Value::Range(ends) => ends.map(number).join(" to "),
            Value::Never => "never".to_owned(),
        }
    }
}

impl Figure {
    pub fn describe(self) -> (&'static str, Unit) {
        match self {
            Self::PublisherTps => ("Publisher throughput", Unit::Tps),
            Self::SubscriberTps => ("Subscriber throughput", Unit::Tps),
            Self::TpsKept => ("Throughput kept", Unit::Fraction),
            Self::StopS => ("Retention stops", Unit::Seconds),
            Self::ResumeS => ("Retention resumes", Unit::Seconds),
            Self::StopsAndResumes => ("Stops and resumes", Unit::Count),
            Self::SyncS => ("Sync time", Unit::Seconds),
            Self::DrainS => ("Time to drain", Unit::Seconds),
            Self::Speedup => ("Speed-up", Unit::Factor),
            Self::Commits => ("Local commits", Unit::Count),
            Self::PeakLagTxns => ("Peak lag in transactions", Unit::Count),
            Self::LagError => ("RMS error of lag, of its peak", Unit::Fraction),
            Self::LagGrowth => ("Growth of lag", Unit::Factor),
            Self::ApplySlowdown => ("Slowing of apply as it drains", Unit::Factor),
            Self::LeastRoundGrowth => ("Least growth of a round", Unit::Factor),
            Self::MostRoundGrowth => ("Most growth of a round", Unit::Factor),
            Self::XminSpacingS => ("Spacing of xmin's moves", Unit::Seconds),
            Self::FirstXminMoveS => ("First move of xmin", Unit::Seconds),
            Self::WalBytes => ("WAL written", Unit::Bytes),
            Self::PeakRetainedWal => ("Peak of kept WAL", Unit::Bytes),
            Self::TableBytes => ("Size of the copied table", Unit::Bytes),
            Self::FirstErrorS => ("First error", Unit::Seconds),
            Self::Errors => ("Errors of the apply worker", Unit::Count),
            Self::SenderTimeoutS => ("The walsender times out", Unit::Seconds),
            Self::RecoveryS => ("Apply goes on", Unit::Seconds),
            Self::SlotLostS => ("The slot is lost", Unit::Seconds),
            Self::CopyTries => ("Tries at the copy", Unit::Count),
            Self::TablesReady => ("Tables that became ready", Unit::Count),
            Self::ApplyTime => ("Time to apply a transaction", Unit::Factor),
            Self::DecodeTime => ("Time to decode a transaction", Unit::Factor),
            Self::CopyTime => ("Time to copy", Unit::Factor),
            Self::IndexBuildTime => ("Time to build an index, against a copy", Unit::Factor),
        }
    }
}

impl Point {
    /// The figure, if it is one that these curves give.
    pub(crate) fn read(&self, curves: &Recording) -> Option<f64> {
        let (from_s, to_s) = (self.from_s, self.to_s.unwrap_or(f64::MAX));
        let window = |curve| curves.between(curve, from_s, to_s);
        let lag_at = |t_s: f64| curves.between(&curves.lag_txns, 0.0, t_s).last().copied();
        match self.figure {
            Figure::PublisherTps => mean(window(&curves.publisher_tps)),
            Figure::SubscriberTps => mean(window(&curves.subscriber_tps)),
            Figure::TpsKept => {
                Some(mean(window(&curves.publisher_tps))? / mean(curves.between(&curves.publisher_tps, 0.0, from_s))?)
            }
            Figure::DrainS => Some((self.draining(curves)? + 1) as f64 * curves.interval_s),
            Figure::PeakLagTxns => curves.lag_txns.iter().copied().reduce(f64::max),
            Figure::LagGrowth => Some(lag_at(to_s)? / lag_at(from_s)?.max(1.0)),
            Figure::ApplySlowdown => {
                // Apply's throughput in its first second, relative to its slowest second before the backlog is gone.
                let applied = window(&curves.applied_tps);
                let draining = &applied[..self.draining(curves).unwrap_or(applied.len())];
                let mut seconds = draining.chunks_exact((1.0 / curves.interval_s) as usize).filter_map(mean);
                let first = seconds.next()?;
                Some(first / seconds.fold(first, f64::min))
            }
            Figure::LeastRoundGrowth => self.round_growths(curves).into_iter().reduce(f64::min),
            Figure::MostRoundGrowth => self.round_growths(curves).into_iter().reduce(f64::max),
            Figure::XminSpacingS => {
                let moves_s = curves.moves_s(&curves.feedback_xmin);
                mean(&moves_s.windows(2).map(|pair| pair[1] - pair[0]).collect::<Vec<_>>())
            }
            Figure::FirstXminMoveS => curves.moves_s(&curves.feedback_xmin).first().copied(),
            _ => None,
        }
    }

    /// The readings from `from_s` on that still show a backlog, if it ends.
    fn draining(&self, curves: &Recording) -> Option<usize> {
        curves.between(&curves.lag_txns, self.from_s, f64::MAX).iter().position(|&lag| lag < DRAINED_TXNS)
    }

    /// The length of each retention round divided by that of the one before, where both begin between `from_s` and
    /// `to_s`.
    fn round_growths(&self, curves: &Recording) -> Vec<f64> {
        let moves_s = curves.moves_s(&curves.slot_xmin);
        let pairs =
            moves_s.windows(3).filter(|t_s| t_s[0] >= self.from_s && self.to_s.is_none_or(|to_s| t_s[1] <= to_s));
        pairs.map(|t_s| (t_s[2] - t_s[1]) / (t_s[1] - t_s[0])).collect()
    }
}

/// The RMS difference of two curves, as a fraction of the peak of the first.
pub(crate) fn curve_error(measured: &[f64], predicted: &[f64]) -> Option<f64> {
    let squares: Vec<f64> = measured.iter().zip(predicted).map(|(a, b)| (a - b) * (a - b)).collect();
    Some(mean(&squares)?.sqrt() / measured.iter().copied().reduce(f64::max)?)
}

fn mean(values: &[f64]) -> Option<f64> {
    (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
}

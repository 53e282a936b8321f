//! A measured figure beside its prediction, and whether that meets its bound.

use pghorizon_sim::TooLarge;

use crate::Role;
use crate::figure::{Bound, Figure, Unit, Value};

/// One measured figure beside its prediction.
#[derive(Clone, Debug)]
pub struct Outcome {
    pub study: &'static str,
    pub case: String,
    pub role: Role,
    pub label: String,
    pub unit: Unit,
    /// `None` where the figure is itself an error.
    pub measured: Option<Value>,
    /// `None` where the model cannot express the case, or its run failed.
    pub predicted: Option<Value>,
    /// Where eight in ten predictions lie, for a `check` point that repeats no fitted one and is judged by its error.
    pub band: Option<[f64; 2]>,
    /// Whether it nearly repeats the measurement of a `fit` point, and so tests little.
    pub is_repeat: bool,
    /// Why the run failed. That is a miss, whatever the bound.
    pub failure: Option<TooLarge>,
    pub status: Status,
    pub(crate) figure: Figure,
    pub(crate) bound: Option<Bound>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Met,
    /// The point has no bound, and is not far off.
    Shown,
    /// With its likely cause.
    KnownMiss(&'static str),
    Miss,
}

impl Status {
    pub fn name(self) -> &'static str {
        match self {
            Self::Met => "met",
            Self::Shown => "shown",
            Self::KnownMiss(_) => "known miss",
            Self::Miss => "miss",
        }
    }
}

impl Outcome {
    /// Its case, role, figure, measured and predicted values, error and bound, as a table shows them.
    pub fn cells(&self) -> [String; 7] {
        let show = |value: Option<Value>| value.map_or_else(String::new, |value| self.unit.show(value));
        let error = match (self.error(), self.predicted) {
            (None, _) => String::new(),
            // An error of 0 would read as an exact prediction.
            (Some(0.0), Some(Value::Range(_))) => "inside".to_owned(),
            (Some(error), _) => format!("{:+.1}%", 100.0 * error).replace("+0.0", "0.0").replace("-0.0", "0.0"),
        };
        let measured = show(self.measured);
        let predicted = self.failure.map_or_else(|| show(self.predicted), |_| "run too large".to_owned());
        [self.case.clone(), self.role.name().to_owned(), self.label.clone(), measured, predicted, error, self.bound()]
    }

    /// The prediction's error as a signed fraction of the measured figure. Inside a predicted range it is 0.
    pub fn error(&self) -> Option<f64> {
        let Some(Value::Number(measured)) = self.measured.filter(|&value| value != Value::Number(0.0)) else {
            return None;
        };
        match self.predicted? {
            Value::Number(predicted) => Some(predicted / measured - 1.0),
            Value::Range([low, high]) => Some(measured.clamp(low, high) / measured - 1.0),
            Value::Never => None,
        }
    }

    /// Whether the measurement lies in its band, if it has one.
    pub(crate) fn is_in_band(&self) -> Option<bool> {
        let ([low, high], Value::Number(measured)) = (self.band?, self.measured?) else { return None };
        Some((low..=high).contains(&measured))
    }

    /// Whether it fails its own bound, as against being merely far off.
    pub fn breaks_its_bound(&self) -> bool {
        self.failure.is_some()
            || self.bound.zip(self.predicted).is_some_and(|(bound, it)| !bound.admits(self.measured, it))
    }

    /// Whether its bound is on the distance between the two figures.
    pub fn is_bound_by_its_error(&self) -> bool {
        matches!(self.bound, Some(Bound::Within(_) | Bound::InRange | Bound::OffBy(0.1..)))
    }

    /// The bound in words; empty where there is none.
    pub fn bound(&self) -> String {
        let show = |value| self.unit.show(Value::Number(value));
        match self.bound {
            None => String::new(),
            Some(Bound::Within(fraction)) => format!("within {:.0}%", 100.0 * fraction),
            Some(Bound::OffBy(0.0)) => "the same".to_owned(),
            Some(Bound::OffBy(most)) => format!("within {}", show(most)),
            Some(Bound::AtLeast(least)) => format!("at least {}", show(least)),
            Some(Bound::AtMost(most)) => format!("at most {}", show(most)),
            Some(Bound::Between(range)) => self.unit.show(Value::Range(range)),
            Some(Bound::InRange) if self.measured == Some(Value::Never) => "no stop".to_owned(),
            Some(Bound::InRange) => "in the range".to_owned(),
        }
    }
}

impl Bound {
    fn admits(self, measured: Option<Value>, predicted: Value) -> bool {
        use Value::{Never, Number, Range};
        match (self, measured, predicted) {
            (Self::InRange, Some(Never), Never) => true,
            (Self::InRange, Some(Number(t_s)), Range([low, high])) => {
                high <= 2.0 * low && (0.9 * low..=1.1 * high).contains(&t_s)
            }
            (Self::Within(fraction), Some(Number(measured)), Number(value)) => {
                (value - measured).abs() <= fraction * measured
            }
            (Self::OffBy(most), Some(Number(measured)), Number(value)) => (value - measured).abs() <= most,
            (Self::AtLeast(least), _, Number(value)) => value >= least,
            (Self::AtMost(most), _, Number(value)) => value <= most,
            (Self::Between([low, high]), _, Number(value)) => (low..=high).contains(&value),
            _ => false,
        }
    }
}

//! A condition on the summary, such as `workload.local.mean_tps>=15000`.

use std::fmt;

use pghorizon_scenario::units;
use pghorizon_sim::Model;

use crate::{Figure, Output, Report, Unit};

type Holds = fn(&f64, &f64) -> bool;

/// Longer signs first, so that `>=` is not read as `>`.
const COMPARISONS: [(&str, Holds); 7] = [
    (">=", f64::ge),
    ("<=", f64::le),
    ("==", f64::eq),
    ("!=", f64::ne),
    (">", f64::gt),
    ("<", f64::lt),
    ("=", f64::eq),
];

/// `PATH>=VALUE`, or the same with `<=`, `>`, `<`, `==` or `!=`.
///
/// Both ends of a range must pass. The time of something that never happens is later than any value.
#[derive(Clone, Debug)]
pub struct Check {
    pub output: Output,
    pub bound: f64,
    sign: &'static str,
    holds: Holds,
}

/// What a [`Check`] found.
#[derive(Clone, Debug, PartialEq)]
pub struct Checked {
    pub passed: bool,
    pub figure: Figure,
    /// Such as `workload.local.mean_tps >= 15000 fails: it is 4412.71`.
    pub text: String,
}

impl Check {
    /// Reads a check on one of `model`'s outputs. The error is a message for the user.
    pub fn parse(model: &Model, text: &str) -> Result<Self, String> {
        // A quoted name may hold these signs, and a value never does.
        let value_at = text.rfind(['<', '>', '=']).map_or(0, |at| at + 1);
        let (head, value) = text.split_at(value_at);
        let (path, (sign, holds)) = COMPARISONS
            .into_iter()
            .find_map(|comparison| Some((head.strip_suffix(comparison.0)?, comparison)))
            .ok_or("a check is a path, a sign and a value, such as 'workload.orders.mean_tps>=1000'")?;
        if path.ends_with(['<', '>', '=', '!']) {
            return Err("the sign must be one of >=, <=, >, <, == and !=".into());
        }
        let output = Output::find(model, path).map_err(|unknown| unknown.to_string())?;
        let bound = bound(output.unit, value.trim()).map_err(|cause| format!("the value for {output}: {cause}"))?;
        Ok(Self { output, bound, sign, holds })
    }

    pub fn judge(&self, report: &Report) -> Checked {
        let figure = self.output.read(report);
        let plain = |value: f64| crate::words::significant(value, 6);
        let (ends, found) = match figure {
            Figure::Number(value) => ([value; 2], format!("it is {}", plain(value))),
            Figure::Range(ends) => (ends, format!("it is {} to {}", plain(ends[0]), plain(ends[1]))),
            Figure::Never => ([f64::INFINITY; 2], "that does not happen in the run".into()),
        };
        let passed = ends.iter().all(|end| (self.holds)(end, &self.bound));
        Checked { passed, figure, text: format!("{self} {}: {found}", if passed { "holds" } else { "fails" }) }
    }
}

impl fmt::Display for Check {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} {} {}", self.output, self.sign, self.bound)
    }
}

/// A bare number is in the unit that ends the path.
fn bound(unit: Unit, text: &str) -> Result<f64, String> {
    let bare = if unit == Unit::Percent { text.trim_end_matches('%').trim_end() } else { text };
    match (bare.parse::<f64>(), unit) {
        (Ok(number), _) if number.is_finite() => Ok(number),
        (_, Unit::Flag) => match text.to_lowercase().as_str() {
            "true" | "yes" => Ok(1.0),
            "false" | "no" => Ok(0.0),
            _ => Err("it must be 1 or 0".into()),
        },
        (_, Unit::Seconds) => units::parse_duration(text).map_err(|error| error.to_string()),
        (_, Unit::Bytes) => units::parse_size(text).map_err(|error| error.to_string()),
        (_, Unit::Tps | Unit::Count | Unit::Percent) => units::parse_count(bare).map_err(|error| error.to_string()),
    }
}

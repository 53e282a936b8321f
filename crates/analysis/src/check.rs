//! Conditions on outputs, such as `workload.local.mean_tps>=15000`. Checks and the goals of lessons share them.

use std::fmt;

use pghorizon_scenario::units;
use pghorizon_sim::Model;

use crate::{Figure, Output, Report, Unit};

/// How a condition compares a value with its bound.
#[derive(Clone, Copy, Debug)]
pub struct Sign(&'static str, fn(&f64, &f64) -> bool);

/// Longer signs first, so that `>=` is not read as `=`.
const SIGNS: [Sign; 7] = [
    Sign(">=", f64::ge),
    Sign("<=", f64::le),
    Sign("==", f64::eq),
    Sign("!=", f64::ne),
    Sign(">", f64::gt),
    Sign("<", f64::lt),
    Sign("=", f64::eq),
];

impl Sign {
    /// Both ends of a range must pass. The time of something that never happens is later than any bound.
    pub fn holds(self, figure: Figure, bound: f64) -> bool {
        let ends = match figure {
            Figure::Number(value) => [value; 2],
            Figure::Range(ends) => ends,
            Figure::Never => [f64::INFINITY; 2],
        };
        ends.iter().all(|end| (self.1)(end, &bound))
    }
}

/// Reads `NAME SIGN VALUE` as what `find` makes of the name, the sign, and the bound in the unit that `find` gives.
/// The error is a message for the user.
pub fn parse_condition<T>(
    text: &str,
    find: impl FnOnce(&str) -> Result<(T, Unit), String>,
) -> Result<(T, Sign, f64), String> {
    // A quoted name may hold these signs, and a value never does.
    let (head, value) = text.split_at(text.rfind(['<', '>', '=']).map_or(0, |at| at + 1));
    let (name, sign) = SIGNS.into_iter().find_map(|sign| Some((head.strip_suffix(sign.0)?, sign))).ok_or(
        "a check is a path, an operator and a value, such as 'workload.orders.mean_tps>=1000', and needs one of >=, \
         <=, >, <, == and !=",
    )?;
    if name.ends_with(['<', '>', '=', '!']) {
        return Err("the operator must be one of >=, <=, >, <, == and !=".into());
    }
    let (name, value) = (name.trim(), value.trim());
    let (found, unit) = find(name)?;
    let bound = bound(unit, value).map_err(|cause| format!("`{value}` is not a valid value for `{name}`: {cause}"))?;
    Ok((found, sign, bound))
}

/// `PATH>=VALUE`, or the same with `<=`, `>`, `<`, `==` or `!=`.
///
/// Both ends of a range must pass. The time of something that never happens is later than any value.
#[derive(Clone, Debug)]
pub struct Check {
    pub output: Output,
    pub bound: f64,
    sign: Sign,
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
        let (output, sign, bound) = parse_condition(text, |path| {
            let output = Output::find(model, path).map_err(|unknown| unknown.to_string())?;
            let unit = output.unit;
            Ok((output, unit))
        })?;
        Ok(Self { output, bound, sign })
    }

    pub fn judge(&self, report: &Report) -> Checked {
        let figure = self.output.read(report);
        let plain = |value: f64| crate::words::significant(value, 6);
        let found = match figure {
            Figure::Number(value) => format!("it is {}", plain(value)),
            Figure::Range([low, high]) => format!("it is {} to {}", plain(low), plain(high)),
            Figure::Never => "that does not happen in the run".into(),
        };
        let passed = self.sign.holds(figure, self.bound);
        Checked { passed, figure, text: format!("{self} {}: {found}", if passed { "holds" } else { "fails" }) }
    }
}

impl fmt::Display for Check {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} {} {}", self.output, self.sign.0, self.bound)
    }
}

/// A bare number is in the unit that ends the path.
fn bound(unit: Unit, text: &str) -> Result<f64, String> {
    let bare = text.trim_end_matches('%').trim_end();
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

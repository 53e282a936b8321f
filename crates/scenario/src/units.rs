//! Quantities as PostgreSQL spells them, and as people read them.
//!
//! Every number that leaves this module is in seconds, bytes or bytes a second, whatever unit it was written in.

mod show;

pub use show::{
    Precision, show_count, show_duration, show_moment, show_moment_tick, show_size, show_whole, significant,
};

use crate::Problem;
use crate::problem::excerpt;

const KB: f64 = 1024.0;
/// In microseconds, so that every factor is exact. Largest first.
const TIMES: &[(&str, f64)] = &[("d", 864e8), ("h", 36e8), ("min", 6e7), ("s", 1e6), ("ms", 1e3), ("us", 1.0)];
const SIZES: &[(&str, f64)] =
    &[("TB", KB * KB * KB * KB), ("GB", KB * KB * KB), ("MB", KB * KB), ("kB", KB), ("B", 1.0)];
const BITS: &[(&str, f64)] = &[("Gbit", 125e6), ("Mbit", 125e3), ("kbit", 125.0)];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dimension {
    Count,
    /// From 0 to 1; may be written as a percentage.
    Fraction,
    Time,
    Size,
    /// A size over a time, such as `1GB/min` or `100Mbit/s`.
    Rate,
    /// Bytes an hour, written as a size or as a rate.
    HourlySize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rounding {
    None,
    /// A bare number must be whole; one with a unit is rounded to the base unit.
    Whole,
    /// As `parse_int` in guc.c: to the next smaller unit, then to the base unit, halves to even.
    Setting,
}

/// The numbers that a field takes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Quantity {
    pub dimension: Dimension,
    /// The unit of a bare number, and of `min` and `max`.
    pub base: &'static str,
    pub min: f64,
    pub max: f64,
    pub rounding: Rounding,
}

/// A number that was read, in its quantity's base unit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Amount {
    pub value: f64,
    pub rounded: bool,
    pub bare: bool,
}

/// Seconds, from `90s`, `1.5h` or a bare number of seconds.
pub fn parse_duration(text: &str) -> Result<f64, Problem> {
    Quantity::new(Dimension::Time, "s", 0.0, 1e12).parse(text)
}

/// Bytes, from `64MB` or a bare number of bytes.
pub fn parse_size(text: &str) -> Result<f64, Problem> {
    Quantity::new(Dimension::Size, "B", 0.0, 1e21).parse(text)
}

/// A plain number, such as `15000` or `1.5e4`.
pub fn parse_count(text: &str) -> Result<f64, Problem> {
    Quantity::new(Dimension::Count, "", 0.0, 1e21).parse(text)
}

/// A duration as a scenario spells it, such as `10min`. [`parse_duration`] reads it back.
pub fn spell_duration(seconds: f64) -> String {
    in_whole_units(seconds * 1e6, TIMES, 1e6).unwrap_or_else(|| format!("{seconds}s"))
}

/// A size as a scenario spells it, such as `64MB`. [`parse_size`] reads it back.
fn spell_size(bytes: f64) -> String {
    in_whole_units(bytes, SIZES, KB * KB).unwrap_or_else(|| format!("{bytes}B"))
}

impl Quantity {
    pub const fn new(dimension: Dimension, base: &'static str, min: f64, max: f64) -> Self {
        Self { dimension, base, min, max, rounding: Rounding::None }
    }

    /// Reads a number with or without its unit, rounds it and holds it to the range.
    pub fn parse(&self, text: &str) -> Result<f64, Problem> {
        self.amount(text).map(|amount| self.in_plain_units(amount.value))
    }

    /// The smallest and largest value, as [`Self::parse`] gives them. A setting's -1 for "no limit" is left out.
    pub fn range(&self) -> (f64, f64) {
        (self.in_plain_units(self.min.max(0.0)), self.in_plain_units(self.max))
    }

    /// A value as a scenario spells it.
    pub fn spell(&self, value: f64) -> String {
        match self.dimension {
            _ if value == 0.0 => "0".to_owned(),
            Dimension::Count | Dimension::Fraction => value.to_string(),
            Dimension::Time => spell_duration(value),
            Dimension::Size | Dimension::HourlySize => spell_size(value),
            Dimension::Rate => {
                let spellings = [(SIZES, "s", 1.0), (BITS, "s", 1.0), (SIZES, "min", 60.0), (SIZES, "h", 3600.0)]
                    .map(|(sizes, per, s)| Some(format!("{}/{per}", in_whole_units(value * s, sizes, 0.0)?)));
                spellings.into_iter().flatten().min_by_key(String::len).unwrap_or_else(|| format!("{value}B/s"))
            }
        }
    }

    /// A value as `postgresql.conf` takes it: a whole number of the largest unit that allows one, up to hours and
    /// gigabytes.
    pub(crate) fn spell_for_server(&self, value: f64) -> String {
        let amount = if self.dimension == Dimension::Time { value * 1e6 } else { value };
        let units = self.units().get(1..).unwrap_or_default();
        in_whole_units(amount, units, f64::INFINITY).unwrap_or_else(|| value.to_string())
    }

    /// Reads a number as a server does, and gives it in the base unit.
    pub(crate) fn server_amount(&self, text: &str) -> Result<f64, Problem> {
        // TOML groups digits this way, but `strtol` does not.
        if text.contains('_') {
            return Err(Problem::new(format!("`{}` is not a number", excerpt(text))).fix(self.example()));
        }
        self.amount(text).map(|amount| amount.value)
    }

    pub(crate) fn in_plain_units(&self, value: f64) -> f64 {
        let scaled = value * self.factor(self.base).unwrap_or(1.0);
        if self.dimension == Dimension::Time { scaled / 1e6 } else { scaled }
    }

    pub(crate) fn amount(&self, text: &str) -> Result<Amount, Problem> {
        let text = text.trim();
        if text.is_empty() {
            return Err(Problem::new("there is no value").fix(self.example()));
        }
        let shown = excerpt(text);
        let (number, unit) = leading_number(text, self.rounding == Rounding::Setting)
            .ok_or_else(|| Problem::new(format!("`{shown}` is not a number")).fix(self.example()))?;
        let base = self.factor(self.base).unwrap_or(1.0);
        let bare = unit.is_empty();
        let factor =
            if bare { base } else { self.factor(unit).ok_or_else(|| self.wrong_unit(&shown, number, unit))? };
        let exact = if factor == base { number } else { number * factor / base };
        let value = match self.rounding {
            Rounding::None => exact,
            Rounding::Whole if bare && number.fract() != 0.0 => {
                let problem = Problem::new(format!("{shown} is not a whole number"));
                return Err(problem.fix(format!("write {} or {}", number.floor(), number.ceil())));
            }
            Rounding::Whole => exact.round_ties_even(),
            Rounding::Setting => {
                let smaller = self.units().iter().skip_while(|known| known.0 != unit).nth(1).map(|next| next.1 / base);
                smaller.map_or(exact, |step| (exact / step).round_ties_even() * step).round_ties_even()
            }
        };
        if !(self.min..=self.max).contains(&value) {
            return Err(self.out_of_range(&shown, value));
        }
        // Adding zero turns -0 into 0.
        Ok(Amount { value: value + 0.0, rounded: (value - exact).abs() > 1e-9 * exact.abs(), bare })
    }

    fn units(&self) -> &'static [(&'static str, f64)] {
        match self.dimension {
            Dimension::Count => &[],
            Dimension::Fraction => &[("%", 0.01)],
            Dimension::Time => TIMES,
            Dimension::Size | Dimension::HourlySize | Dimension::Rate => SIZES,
        }
    }

    fn factor(&self, unit: &str) -> Option<f64> {
        let find = |units: &[(&str, f64)], name: &str| units.iter().find(|known| known.0 == name.trim()).map(|u| u.1);
        let rate = |over_us: f64| {
            let (size, time) = unit.split_once('/')?;
            Some(find(SIZES, size).or(find(BITS, size))? * over_us / find(TIMES, time)?)
        };
        match self.dimension {
            Dimension::Rate => rate(1e6),
            Dimension::HourlySize => find(SIZES, unit).or_else(|| rate(36e8)),
            _ => find(self.units(), unit),
        }
    }

    fn example(&self) -> &'static str {
        match self.dimension {
            Dimension::Count => "write a plain number, such as 15",
            Dimension::Fraction => "write a fraction, such as 0.25",
            Dimension::Time => "write a number and one of us, ms, s, min, h or d, such as \"30s\"",
            Dimension::Size | Dimension::HourlySize => {
                "write a number and one of B, kB, MB, GB or TB, such as \"20GB\""
            }
            Dimension::Rate => "write a size over a time, such as \"1GB/min\" or \"100Mbit/s\"",
        }
    }

    fn wrong_unit(&self, shown: &str, number: f64, unit: &str) -> Problem {
        if unit.starts_with(|c: char| c == ',' || c == '.' || c.is_ascii_digit()) {
            return Problem::new(format!("`{shown}` has a separator that could be read in two ways"))
                .fix("write decimals with a point, and thousands with no separator");
        }
        let lower = unit.to_ascii_lowercase().replace('µ', "u").replace("ib", "b");
        let meant = match lower.as_str() {
            "msec" | "millis" | "milliseconds" => "ms",
            "sec" | "secs" | "second" | "seconds" => "s",
            "m" if self.dimension == Dimension::Time => "min",
            "mins" | "minute" | "minutes" => "min",
            "hr" | "hrs" | "hour" | "hours" => "h",
            "day" | "days" => "d",
            "k" | "m" | "g" | "t" => &format!("{lower}b"),
            other => other,
        };
        let known = self.units().iter().find(|known| known.0.eq_ignore_ascii_case(meant));
        let problem = Problem::new(format!("`{}` in `{shown}` is not a valid unit here", excerpt(unit)));
        match known {
            Some((unit, _)) if self.dimension != Dimension::Rate => problem.fix(format!("write \"{number}{unit}\"")),
            _ => problem.fix(self.example()),
        }
    }

    fn out_of_range(&self, shown: &str, value: f64) -> Problem {
        let (min, max) = self.range();
        let cause = match value {
            _ if value > self.max => format!("is above the limit of {}", self.spell(max)),
            _ if value < 0.0 => "is negative".to_owned(),
            _ => format!("is below the minimum of {}", self.spell(min)),
        };
        let unlimited = if self.min < 0.0 { ", or -1 for no limit" } else { "" };
        Problem::new(format!("{shown} {cause}")).fix(format!(
            "use a value from {} to {}{unlimited}",
            self.spell(min),
            self.spell(max)
        ))
    }
}

/// Splits off a finite number. A setting's may be octal or hexadecimal, as `strtol` reads it.
fn leading_number(text: &str, setting: bool) -> Option<(f64, &str)> {
    let run = |from: usize, wanted: fn(&u8) -> bool| from + text.bytes().skip(from).take_while(wanted).count();
    if setting && text.starts_with("0x") {
        let end = run(2, u8::is_ascii_hexdigit);
        return Some((u32::from_str_radix(&text[2..end], 16).ok()?.into(), text[end..].trim()));
    }
    let mut end = run(usize::from(text.starts_with(['-', '+'])), |b| b.is_ascii_digit() || b"._".contains(b));
    if text[end..].starts_with(['e', 'E']) {
        let digits = end + 1 + usize::from(text[end + 1..].starts_with(['-', '+']));
        end = Some(run(digits, u8::is_ascii_digit)).filter(|last| *last > digits).unwrap_or(end);
    }
    let digits = text[..end].replace('_', "");
    let octal = setting && digits.starts_with('0') && digits.bytes().all(|b| b.is_ascii_digit());
    let number: f64 = if octal { u32::from_str_radix(&digits, 8).ok()?.into() } else { digits.parse().ok()? };
    number.is_finite().then(|| (number, text[end..].trim()))
}

/// The amount in the largest unit of which it is a whole number, or a short decimal from `decimals_from` up.
fn in_whole_units(amount: f64, units: &[(&str, f64)], decimals_from: f64) -> Option<String> {
    let fit = |steps: f64, (unit, factor): &(&str, f64)| {
        let count = (amount / factor * steps).round() / steps;
        (count >= 1.0 && (count * factor - amount).abs() <= 1e-13 * amount).then(|| (count, format!("{count}{unit}")))
    };
    if amount == 0.0 {
        return Some("0".to_owned());
    }
    let whole = units.iter().find_map(|unit| fit(1.0, unit));
    let decimal = || units.iter().filter(|unit| unit.1 >= decimals_from).find_map(|unit| fit(10.0, unit));
    match whole {
        Some((count, text)) if count < 1000.0 => Some(text),
        _ => decimal().or(whole).map(|found| found.1),
    }
}

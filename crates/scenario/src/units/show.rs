//! Numbers for people to read. Every precision has the same units, and changes between them at the same values.

/// How many digits a number is shown with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Precision {
    /// What a model can claim in a sentence: `4.3 min`, `18,300`, `13 million`.
    Prose,
    /// What is read from a chart or a table: `4.25 min`, `18,309`, `13.2M`.
    Readout,
    /// As a readout, with counts short enough for an axis: `18.3k`.
    Tick,
}

impl Precision {
    /// A number with no unit and no trailing zeros.
    pub fn number(self, amount: f64) -> String {
        let one_more_decimal_below: &[f64] = if self == Self::Prose { &[9.95, 0.995] } else { &[99.95, 9.995, 0.1] };
        match one_more_decimal_below.iter().filter(|&&bound| amount.abs() < bound).count() {
            0 => show_whole(amount),
            decimals => {
                let scale = f64::from(10_u32.pow(decimals as u32));
                // Adding zero turns -0 into 0.
                ((amount * scale).round() / scale + 0.0).to_string()
            }
        }
    }

    /// In microseconds up to days.
    pub fn duration(self, seconds: f64) -> String {
        let (amount, unit) = in_unit_of(seconds, seconds);
        format!("{} {unit}", self.number(amount))
    }

    /// Both ends in the unit of the lower: `70 to 125 s`.
    pub fn duration_range(self, [low_s, high_s]: [f64; 2]) -> String {
        let [(low, unit), (high, _)] = [low_s, high_s].map(|end_s| in_unit_of(low_s, end_s));
        format!("{} to {} {unit}", self.number(low), self.number(high))
    }

    /// In powers of 1024, as PostgreSQL counts.
    pub fn size(self, bytes: f64) -> String {
        self.scaled(bytes, 1024.0, &[" B", " kB", " MB", " GB", " TB"], " PB")
    }

    /// A number of things, however large.
    pub fn count(self, count: f64) -> String {
        let to_nearest = |step: f64| show_whole((count / step).round() * step);
        match (self, count.abs()) {
            (Self::Prose, ..1000.0) => self.number(count),
            (Self::Prose, ..10_000.0) => to_nearest(10.0),
            (Self::Prose, ..100_000.0) => to_nearest(100.0),
            (Self::Prose, ..999_500.0) => to_nearest(1000.0),
            (Self::Prose, ..999_500_000.0) => format!("{} million", self.number(count / 1e6)),
            (Self::Prose, _) => format!("{} billion", self.number(count / 1e9)),
            (Self::Readout, ..999_999.5) => self.number(count),
            (Self::Readout | Self::Tick, _) => self.scaled(count, 1000.0, &["", "k", "M", "G"], "T"),
        }
    }

    /// In the first unit that leaves at most three whole digits.
    fn scaled(self, mut amount: f64, base: f64, units: &[&str], largest: &str) -> String {
        for unit in units {
            if amount.abs() < 999.5 {
                return self.number(amount) + unit;
            }
            amount /= base;
        }
        self.number(amount) + largest
    }
}

/// So many `seconds` in the unit that suits `like_s`.
fn in_unit_of(like_s: f64, seconds: f64) -> (f64, &'static str) {
    match like_s.abs() {
        0.0 => (seconds, "s"),
        ..0.001 => (seconds * 1e6, "µs"),
        ..0.9995 => (seconds * 1e3, "ms"),
        ..120.0 => (seconds, "s"),
        ..7200.0 => (seconds / 60.0, "min"),
        ..259_200.0 => (seconds / 3600.0, "h"),
        _ => (seconds / 86_400.0, "days"),
    }
}

/// `250 ms`, `73 s`, `9.1 min`, `58 h` or `6 days`.
pub fn show_duration(seconds: f64) -> String {
    Precision::Prose.duration(seconds)
}

/// `512 B` or `3.2 GB`, in powers of 1024 as PostgreSQL counts.
pub fn show_size(bytes: f64) -> String {
    Precision::Prose.size(bytes)
}

/// `4.5`, `18,300` or `13 million`.
pub fn show_count(count: f64) -> String {
    Precision::Prose.count(count)
}

/// The nearest whole number with every digit: `18,309`.
pub fn show_whole(count: f64) -> String {
    let digits = format!("{:.0}", count.abs());
    let mut grouped = String::from(if count <= -0.5 { "-" } else { "" });
    for (index, digit) in digits.chars().enumerate() {
        if index > 0 && (digits.len() - index).is_multiple_of(3) {
            grouped.push(',');
        }
        grouped.push(digit);
    }
    grouped
}

/// A moment of a run, exact to the second: `12.5 s`, `4:05`, `2 d 3:04:05`.
pub fn show_moment(t_s: f64) -> String {
    let whole = t_s.round() as u64;
    let (days, hours, minutes, seconds) = (whole / 86_400, whole / 3600 % 24, whole / 60 % 60, whole % 60);
    match whole {
        0..60 => format!("{} s", Precision::Readout.number(t_s)),
        60..3600 => format!("{minutes}:{seconds:02}"),
        3600..86_400 => format!("{hours}:{minutes:02}:{seconds:02}"),
        _ => format!("{days} d {hours}:{minutes:02}:{seconds:02}"),
    }
}

/// A moment on an axis whose ticks are `step_s` apart, no finer than tells it from its neighbours.
pub fn show_moment_tick(t_s: f64, step_s: f64) -> String {
    let is_in_whole = |unit_s: f64| step_s % unit_s == 0.0;
    match t_s {
        0.0 => "0".to_owned(),
        ..1.0 => Precision::Tick.duration(t_s),
        _ if is_in_whole(86_400.0) => format!("{} d", t_s / 86_400.0),
        _ if is_in_whole(60.0) => match ((t_s / 3600.0).floor(), t_s % 3600.0 / 60.0) {
            (0.0, minutes) => format!("{minutes} min"),
            (hours, 0.0) => format!("{hours} h"),
            (hours, minutes) => format!("{hours} h {minutes:02}"),
        },
        60.0.. if step_s >= 1.0 => show_moment(t_s),
        _ => format!("{} s", (t_s * 1000.0).round() / 1000.0),
    }
}

/// Rounds to significant digits through decimal text, which is exact and the same on every platform.
pub fn significant(value: f64, digits: usize) -> f64 {
    format!("{value:.*e}", digits.saturating_sub(1)).parse().unwrap_or(value)
}

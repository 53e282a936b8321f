//! Figures with their units, short enough for a chart.

use serde::Serialize;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub enum Unit {
    #[default]
    Count,
    Tps,
    Txns,
    Versions,
    Workers,
    Seconds,
    Bytes,
    BytesPerSecond,
    /// 100 is the whole.
    Percent,
}

impl Unit {
    /// To three figures or so: `18,300 TPS`, `4.2 min`, `1.5 GB`.
    pub fn show(self, value: f64) -> String {
        if !value.is_finite() {
            return "–".to_owned();
        }
        match self {
            Self::Count => count(value),
            Self::Tps => format!("{} TPS", count(value)),
            Self::Txns => format!("{} txns", count(value.round())),
            Self::Versions => format!("{} rows", count(value.round())),
            Self::Workers if (value - 1.0).abs() < 0.05 => "1 worker".to_owned(),
            Self::Workers => format!("{} workers", digits((value * 10.0).round() / 10.0)),
            Self::Seconds => duration(value),
            Self::Bytes => scaled(value, 1024.0, &[" B", " kB", " MB", " GB", " TB", " PB"]),
            Self::BytesPerSecond => format!("{}/s", Self::Bytes.show(value)),
            Self::Percent => format!("{}%", digits(value)),
        }
    }

    /// For the tick of an axis, whose chart names what is counted.
    pub fn tick(self, value: f64) -> String {
        match self {
            _ if value == 0.0 => "0".to_owned(),
            Self::Count | Self::Tps | Self::Txns | Self::Versions | Self::Workers => magnitude(value),
            _ => self.show(value),
        }
    }

    /// For the tick of an x axis, where a zoom can put ticks a second apart at any time.
    pub fn x_tick(self, value: f64, step: f64) -> String {
        let in_whole = |size: f64| value > 0.0 && step % size == 0.0;
        match self {
            Self::Seconds if in_whole(86_400.0) => format!("{} d", value / 86_400.0),
            Self::Seconds if in_whole(60.0) => match ((value / 3600.0).floor(), value % 3600.0 / 60.0) {
                (0.0, minutes) => format!("{minutes} min"),
                (hours, 0.0) => format!("{hours} h"),
                (hours, minutes) => format!("{hours} h {minutes:02}"),
            },
            Self::Seconds if value >= 60.0 && step >= 1.0 => self.place(value),
            Self::Seconds if value >= 1.0 => format!("{} s", (value * 1000.0).round() / 1000.0),
            _ => self.tick(value),
        }
    }

    /// A place on a chart's x axis, where a time must be exact to the second: `4:05`, `2 d 3:04:05`.
    pub fn place(self, value: f64) -> String {
        if self != Self::Seconds {
            return self.show(value);
        }
        let whole = value.round() as u64;
        let (days, hours, minutes, seconds) = (whole / 86_400, whole / 3600 % 24, whole / 60 % 60, whole % 60);
        match whole {
            0..60 => format!("{} s", digits(value)),
            60..3600 => format!("{minutes}:{seconds:02}"),
            3600..86_400 => format!("{hours}:{minutes:02}:{seconds:02}"),
            _ => format!("{days} d {hours}:{minutes:02}:{seconds:02}"),
        }
    }
}

fn count(value: f64) -> String {
    if !(999.5..999_999.5).contains(&value.abs()) {
        return magnitude(value);
    }
    let whole = value.round() as i64;
    format!("{},{:03}", whole / 1000, whole.abs() % 1000)
}

fn magnitude(value: f64) -> String {
    scaled(value, 1000.0, &["", "k", "M", "G", "T"])
}

fn duration(seconds: f64) -> String {
    let (size, name) = match seconds.abs() {
        0.0 => (1.0, "s"),
        ..0.9995 => (0.001, "ms"),
        ..120.0 => (1.0, "s"),
        ..7200.0 => (60.0, "min"),
        ..172_800.0 => (3600.0, "h"),
        _ => (86_400.0, "d"),
    };
    format!("{} {name}", digits(seconds / size))
}

fn scaled(mut value: f64, base: f64, suffixes: &[&str]) -> String {
    let mut power = 0;
    while value.abs() >= 999.5 && power + 1 < suffixes.len() {
        value /= base;
        power += 1;
    }
    format!("{}{}", digits(value), suffixes[power])
}

/// Three significant digits at most, with no trailing zeros.
fn digits(value: f64) -> String {
    let decimals = [99.95, 9.995, 0.1].iter().filter(|&&bound| value.abs() < bound).count();
    let text = format!("{value:.decimals$}");
    if decimals == 0 { text } else { text.trim_end_matches('0').trim_end_matches('.').to_owned() }
}

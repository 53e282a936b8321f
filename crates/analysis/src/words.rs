//! Figures as a person would say them: rounded to what a model can claim, with their units.

use pghorizon_scenario::units::show_whole;
pub use pghorizon_scenario::units::{show_count as count, show_duration as duration, show_size as size, significant};

const HOUR: f64 = 3_600.0;

/// `18,300 TPS`.
pub fn tps(value: f64) -> String {
    format!("{} TPS", count(value))
}

/// `3.2 GB/h`, as operators give WAL.
pub fn per_hour(bytes_per_s: f64) -> String {
    format!("{}/h", size(bytes_per_s * HOUR))
}

/// A fraction as `76%`.
pub fn percent(fraction: f64) -> String {
    format!("{}%", show_whole(fraction * 100.0))
}

/// `1 worker`, `4 workers`.
pub fn plural(number: f64, noun: &str) -> String {
    format!("{} {noun}{}", show_whole(number), if number == 1.0 { "" } else { "s" })
}

/// `a`, `a and b`, `a, b and c`.
pub fn list(items: &[String]) -> String {
    match items {
        [] => String::new(),
        [only] => only.clone(),
        [first @ .., last] => format!("{} and {last}", first.join(", ")),
    }
}

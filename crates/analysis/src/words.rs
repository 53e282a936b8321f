//! Numbers as a person would say them: rounded to what a model can claim, with their units.

use pghorizon_scenario::doubt::Assumption;
use pghorizon_scenario::units::show_whole;
pub use pghorizon_scenario::units::{show_count as count, show_duration as duration, show_size as size, significant};
use pghorizon_sim::Model;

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

/// The greatest number of so many significant digits that is not above `value`, which must be positive or 0.
#[doc(hidden)]
pub fn round_down(value: f64, digits: usize) -> f64 {
    let nearest = significant(value, digits);
    // A value that is short of a round number by rounding alone is that number.
    if nearest <= value * (1.0 + 1e-9) {
        return nearest;
    }
    let last_digit = libm::pow(10.0, libm::log10(value).floor() + 1.0 - digits as f64);
    significant(nearest - last_digit, digits)
}

/// `within 40 days`, rounded down so that it stays true.
pub(crate) fn within(seconds: f64) -> String {
    let unit_s = [86_400.0, HOUR, 60.0].into_iter().find(|unit_s| seconds >= 3.0 * unit_s).unwrap_or(1.0);
    format!("within {}", duration(if seconds < 1.0 { seconds } else { (seconds / unit_s).floor() * unit_s }))
}

/// Such as `the load of workload orders`.
#[doc(hidden)]
pub fn assumed_input(assumption: Assumption, model: &Model) -> String {
    let (what, name) = match assumption {
        Assumption::Health => return "the health of the servers".into(),
        Assumption::Machine => return "the speed of the machine".into(),
        Assumption::Storage(at) => ("storage of server", &model.nodes[at].name),
        Assumption::Rate(at) | Assumption::MeasuredTps(at) => ("load of workload", &model.workloads[at].name),
        Assumption::ApplyTps(at) => ("throughput of subscription", &model.subscriptions[at].name),
        Assumption::Backlog(at) => ("backlog of subscription", &model.subscriptions[at].name),
        Assumption::CopyRate(at) => ("copy rate of subscription", &model.subscriptions[at].name),
    };
    format!("the {what} {name}")
}

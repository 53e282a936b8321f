//! Wording that reports share.

use std::fmt::Display;

pub const MB: f64 = 1_048_576.0;
/// Items past this many are counted, not listed.
const MAX_LISTED: usize = 12;

/// `a, b and c`.
pub fn list<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    let mut items = items.into_iter();
    let mut words: Vec<String> = items.by_ref().take(MAX_LISTED).map(|item| item.to_string()).collect();
    match items.count() {
        0 => {}
        more => words.push(format!("{more} more")),
    }
    match words.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => words.concat(),
    }
}

/// `1 table`, `2 tables`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub fn percent(fraction: f64) -> String {
    format!("{}%", (fraction * 1000.0).round() / 10.0)
}

/// A table's name as its users write it.
pub(crate) fn short_table(table: &str) -> &str {
    table.strip_prefix("public.").unwrap_or(table)
}

/// Text on one line, with nothing in it that a terminal would obey.
pub fn printable(text: &str) -> String {
    pghorizon_scenario::printable(text).replace(['\n', '\t'], " ")
}

/// What goes before a value that is only a lower bound.
pub fn at_least(is_lower_bound: bool) -> &'static str {
    if is_lower_bound { "at least " } else { "" }
}

pub fn per_hour(bytes_per_s: f64) -> String {
    format!("{}/h", pghorizon_scenario::units::show_size(bytes_per_s * 3600.0))
}

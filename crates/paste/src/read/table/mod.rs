//! The one reader of tables. Whatever their layout, they come out as records of named cells.

mod delimited;
mod expanded;
mod json;
mod metrics;
mod ruled;

use std::rc::Rc;

pub(super) use self::json::cells_of;
pub(super) use self::ruled::is_rule;
use super::columns::{self, heading};
use super::lines::Lines;

/// PostgreSQL's own limit on a result.
const MAX_COLUMNS: usize = pghorizon_scenario::limits::PASTE_COLUMNS.max;
/// What the collecting query's columns are called, where psql was told to leave that out.
const COLLECTED: [&str; 3] = ["server", "sampled_at", "fields"];

pub(super) struct Table {
    pub records: Vec<Record>,
    /// The line after it.
    pub end: usize,
}

#[derive(Default)]
pub(super) struct Record {
    /// In the source, from 1.
    pub line: usize,
    /// Each heading and text.
    pub cells: Vec<(Rc<str>, String)>,
    /// How many cells it lacks, having been cut short.
    pub missing: usize,
    /// Where its own text names its view, as a metric's does.
    pub view: Option<&'static str>,
}

/// The table that begins at a line. `selected` has the headings that the query before it would give, and
/// `unclosed_json` counts the pieces of JSON that never close.
pub(super) fn parse(lines: &Lines, index: usize, selected: &[String], unclosed_json: &mut usize) -> Option<Table> {
    let mut table = json::parse(lines, index, unclosed_json)
        .or_else(|| metrics::parse(lines, index))
        .or_else(|| expanded::parse(lines, index))
        .or_else(|| ruled::parse(lines, index, selected.len()))
        .or_else(|| delimited::parse(lines, index))
        .or_else(|| delimited::headless(lines, index, selected))?;
    table.end += usize::from(lines.text(table.end).is_some_and(is_row_count));
    Some(table)
}

impl Record {
    fn new(line: usize, headings: &[Rc<str>], cells: Vec<String>) -> Self {
        let missing = headings.len().saturating_sub(cells.len());
        Self { line, cells: headings.iter().cloned().zip(cells).collect(), missing, view: None }
    }
}

fn headings<T: AsRef<str>>(cells: impl IntoIterator<Item = T>) -> Option<Vec<Rc<str>>> {
    let headings: Vec<Rc<str>> =
        cells.into_iter().take(MAX_COLUMNS + 1).map(|cell| heading(cell.as_ref()).into()).collect();
    (headings.len() <= MAX_COLUMNS).then_some(headings)
}

fn is_listed(text: &str) -> bool {
    text.trim().len() < 64 && columns::listed(&heading(text)).is_some()
}

/// `(3 rows)` in any language, or `3 row(s) fetched.`
pub(super) fn is_row_count(line: &str) -> bool {
    let count = line.strip_prefix('(').filter(|_| line.ends_with(')')).or(line.contains(" row(s) ").then_some(line));
    count.is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
}

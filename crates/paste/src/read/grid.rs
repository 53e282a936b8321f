//! Query results as psql prints them (aligned, bordered, unaligned or expanded), and as CSV.

use winnow::combinator::{alt, delimited, repeat, separated};
use winnow::error::EmptyError;
use winnow::prelude::*;
use winnow::token::{none_of, take_till, take_while};

use super::lines::Lines;

/// Columns that mark a line as a header even with no rule under it.
const KEY_COLUMNS: [&str; 7] = ["slot_name", "application_name", "subname", "pubname", "relname", "setting", "fields"];
/// PostgreSQL's own limit on a result.
const MAX_COLUMNS: usize = 1664;

pub struct Grid {
    /// In lower case.
    pub columns: Vec<String>,
    /// Each row with the number of its line. A row that was cut short has fewer cells.
    pub rows: Vec<(usize, Vec<String>)>,
}

/// The result that begins at a line, and the line after it.
pub fn parse(lines: &Lines, index: usize) -> Option<(Grid, usize)> {
    let (grid, end) = expanded(lines, index).or_else(|| tabular(lines, index))?;
    Some((grid, end + usize::from(lines.text(end).is_some_and(is_row_count))))
}

fn tabular(lines: &Lines, index: usize) -> Option<(Grid, usize)> {
    let header = lines.text(index)?;
    let is_ruled = lines.text(index + 1).is_some_and(is_rule);
    let separator = ['|', '\t', ';', ','].into_iter().find(|&separator| header.contains(separator));
    let separator = separator.or(is_ruled.then_some('|'))?;
    let bordered = header.starts_with('|');
    let columns: Vec<String> =
        cells(header, separator, bordered, usize::MAX)?.iter().map(|cell| column(cell)).collect();
    let has_key = columns.iter().any(|name| KEY_COLUMNS.contains(&name.as_str()));
    let is_shown_setting = columns.len() == 1 && super::conf::is_modelled(&columns[0]);
    // The select list of a query also names columns between commas, but its first has SELECT before it.
    let is_query = columns[0].starts_with("select_") || header.ends_with(',') && !lines.text(index + 1)?.ends_with(',');
    let is_header = if is_ruled { columns.len() > 1 || is_shown_setting } else { has_key && !is_query };
    if !is_header || columns.len() > MAX_COLUMNS {
        return None;
    }
    let mut grid = Grid { columns, rows: Vec::new() };
    let mut next = index + 1;
    while let (Some(line), Some(text)) = (lines.line(next), lines.text(next)) {
        let is_complete = is_shown_setting && !grid.rows.is_empty();
        if line.prompt.is_some()
            || text == header
            || is_complete
            || !is_shown_setting && !text.contains([separator, '+'])
        {
            break;
        }
        if !is_rule(text) {
            let Some(mut row) = cells(text, separator, bordered, grid.columns.len()) else { break };
            // application_name is a setting as well as a column.
            let is_setting = row.len() == grid.columns.len() && grid.columns.iter().any(|name| name == "setting");
            let has_key = row
                .iter()
                .any(|cell| KEY_COLUMNS.contains(&cell.as_str()) && (cell != "application_name" || !is_setting));
            if has_key || row.len() == 1 && !is_shown_setting {
                break;
            }
            // Trimming the line took the tabs of empty cells at its end.
            if separator == '\t' {
                row.resize(grid.columns.len(), String::new());
            }
            if row.iter().any(|cell| !cell.is_empty()) {
                grid.rows.push((line.number, row));
            }
        }
        next += 1;
    }
    (is_ruled || grid.rows.first().is_some_and(|(_, row)| row.len() >= grid.columns.len())).then_some((grid, next))
}

fn expanded(lines: &Lines, index: usize) -> Option<(Grid, usize)> {
    let is_record = |text: &str| text.trim_start_matches('+').starts_with("-[ ") && text.contains(" ]");
    lines.text(index).filter(|text| is_record(text))?;
    let mut grid = Grid { columns: Vec::new(), rows: Vec::new() };
    let mut next = index;
    while let (Some(line), Some(text)) = (lines.line(next), lines.text(next)) {
        if is_record(text) {
            let first_column = lines.text(next + 1).and_then(field).map(|(name, _)| name);
            let is_another_result = text.contains(" 1 ]") || first_column.as_ref() != grid.columns.first();
            if next > index && is_another_result {
                break;
            }
            grid.rows.push((line.number, Vec::new()));
        } else if let Some((name, value)) = field(text).filter(|_| line.prompt.is_none()) {
            if grid.rows.len() == 1 && grid.columns.len() < MAX_COLUMNS {
                grid.columns.push(name);
            }
            grid.rows.last_mut()?.1.push(value);
        } else {
            break;
        }
        next += 1;
    }
    Some((grid, next))
}

fn field(line: &str) -> Option<(String, String)> {
    let [name, value] = cells(line, '|', line.starts_with('|'), 2)?.try_into().ok()?;
    (!value.contains(" | ") || value.starts_with('{')).then(|| (column(&name), value))
}

/// psql does not quote, so any bar too many stays in the last cell.
fn cells(line: &str, separator: char, bordered: bool, most: usize) -> Option<Vec<String>> {
    if separator == '|' && !line.starts_with('"') {
        let line = if bordered { line.strip_prefix('|')?.trim_end_matches('|') } else { line };
        return Some(line.splitn(most, '|').map(|cell| cell.trim().to_owned()).collect());
    }
    let inside = repeat(0.., alt((none_of('"'), "\"\"".value('"'))));
    let quoted = delimited((take_while(0.., ' '), '"'), inside, ('"', take_while(0.., ' ')));
    let cell = alt((quoted, take_till(0.., separator).map(str::to_owned))).map(|cell: String| cell.trim().to_owned());
    separated::<_, _, _, _, EmptyError, _, _>(1.., cell, separator).parse(line).ok()
}

fn column(heading: &str) -> String {
    heading.trim().to_lowercase().replace([' ', '-'], "_")
}

fn is_rule(line: &str) -> bool {
    line.contains("---") && line.chars().all(|c| "-+|: ".contains(c))
}

/// `(3 rows)`, in any language.
fn is_row_count(line: &str) -> bool {
    line.strip_prefix('(').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()) && rest.ends_with(')'))
}

//! Tables with no rule under their headings: psql's unaligned output, CSV, and grids copied from other tools.

use super::{COLLECTED, Record, Table, headings, is_listed, is_rule};
use crate::read::csv;
use crate::read::lines::Lines;

/// A space stands for two or more of them.
const SEPARATORS: [char; 5] = ['|', '\t', ';', ',', ' '];
/// Headings that make a line a header by themselves.
const KEYS: [&str; 7] = ["slot_name", "application_name", "subname", "pubname", "relname", "setting", "fields"];

pub(super) fn parse(lines: &Lines, index: usize) -> Option<Table> {
    let (header, indent) = (lines.text(index)?, lines.line(index)?.indent);
    let separator = SEPARATORS.into_iter().find(|&separator| has(header, separator))?;
    let names = split(header, separator, usize::MAX, header)?;
    // The select list of a query also names columns between commas.
    let is_query = names[0].to_ascii_lowercase().starts_with("select ")
        || header.ends_with(',') && !lines.text(index + 1)?.ends_with(',');
    if is_query || !is_header(&names) {
        return None;
    }
    let (headings, mut records) = (headings(&names)?, Vec::new());
    for (line, text) in lines.output(index + 1).take_while(|(_, text)| *text != header && has(text, separator)) {
        let Some(mut row) = split(text, separator, headings.len(), header).filter(|_| !is_rule(text)) else { break };
        if is_header(&row) && !(row.len() == headings.len() && names.iter().any(|name| name == "setting")) {
            break;
        }
        if separator == '\t' {
            // A grid may number its rows. Trimming the line took the tabs of empty cells at its ends.
            row.drain(..usize::from(row.len() == headings.len() + 1 && row[0].parse::<u32>().is_ok()));
            let lost = line.indent.saturating_sub(indent).min(headings.len().saturating_sub(row.len()));
            row.splice(..0, vec![String::new(); lost]);
            row.resize(headings.len(), String::new());
        }
        records.push(Record::new(line.number, &headings, row));
    }
    let end = index + 1 + records.len();
    (records.first()?.missing == 0).then_some(Table { records, end })
}

/// Rows that psql printed without their headings: those of the collecting query, or of the query just before them.
pub(super) fn headless(lines: &Lines, index: usize, expected: &[String]) -> Option<Table> {
    let first = lines.text(index)?;
    let is_collected = collected(first).is_some();
    let headings = if is_collected { headings(COLLECTED) } else { headings(expected) }?;
    let row = |text| match is_collected {
        true => collected(text),
        false => split(text, '|', usize::MAX, "").filter(|row| row.len() == headings.len() && row.len() > 1),
    };
    row(first)?;
    let rows = lines.output(index).map_while(|(line, text)| Some(Record::new(line.number, &headings, row(text)?)));
    let records: Vec<Record> = rows.collect();
    (!records.is_empty()).then(|| Table { end: index + records.len(), records })
}

/// A system identifier and a start time, a time, and an object.
fn collected(line: &str) -> Option<Vec<String>> {
    let is_gap = |c: char| SEPARATORS.contains(&c) || c == '"';
    let (before, fields) = line.split_at(line.find('{')?);
    let (server, time) = before.trim_matches(is_gap).split_once(is_gap)?;
    server.split_once(':')?.0.parse::<u64>().ok()?;
    let fields = fields[..=fields.rfind('}')?].to_owned();
    let fields = if before.ends_with('"') { fields.replace("\"\"", "\"") } else { fields };
    Some(vec![server.to_owned(), time.trim_matches(is_gap).to_owned(), fields])
}

fn is_header(names: &[String]) -> bool {
    let listed = || names.iter().filter(|name| is_listed(name)).count();
    names.iter().any(|name| KEYS.iter().any(|key| key.eq_ignore_ascii_case(name)))
        || names.len() > 1 && 2 * listed() > names.len().max(2)
}

fn has(line: &str, separator: char) -> bool {
    if separator == ' ' { line.contains("  ") } else { line.contains(separator) }
}

/// psql does not quote, so any bar past the `most` cells stays in the last.
fn split(line: &str, separator: char, most: usize, header: &str) -> Option<Vec<String>> {
    let pieces: Vec<&str> = match separator {
        ' ' => line.split("  ").filter(|piece| !piece.is_empty()).collect(),
        '|' if header.starts_with('|') => line.strip_prefix('|')?.trim_end_matches('|').splitn(most, '|').collect(),
        '|' if !line.starts_with('"') => line.splitn(most, '|').collect(),
        _ => return csv::cells(line, separator),
    };
    Some(pieces.into_iter().map(|piece| piece.trim().to_owned()).collect())
}

//! psql's expanded output, with a line for each cell.

use std::rc::Rc;

use super::{MAX_COLUMNS, Record, Table, is_listed, is_rule, ruled};
use crate::read::columns::heading;
use crate::read::lines::Lines;

pub(super) fn parse(lines: &Lines, index: usize) -> Option<Table> {
    let first = lines.text(index)?;
    // With `border 0` a space stands for the bar.
    let (has_border, separator) = (first.starts_with(['+', '|']), if first.starts_with('*') { ' ' } else { '|' });
    let field = |text| field(text, has_border, separator);
    let is_numbered = is_record_line(first);
    if !is_numbered {
        // The lines that number records are often left out, and unaligned output has none.
        let fields: Vec<_> = lines.output(index).take(3).map_while(|(_, text)| field(text)).collect();
        let listed = fields.iter().filter(|(name, _)| is_listed(name)).count();
        (fields.len() == 3 && listed >= 2 && is_listed(fields[0].0) && !is_listed(fields[0].1)).then_some(())?;
    }
    let (mut records, mut end) = (Vec::<Record>::new(), index);
    for (line, text) in lines.output(index) {
        if is_record_line(text) {
            if end > index && (text.contains(" 1 ]") || text.trim_end_matches(['*', ' ']).ends_with(" 1")) {
                break;
            }
            records.push(Record { line: line.number, ..Record::default() });
        } else if !is_rule(text) {
            let Some((name, value)) = field(text) else { break };
            let (name, last) = (Rc::<str>::from(heading(name)), records.last_mut());
            let is_new = |record: &Record| !is_numbered && record.cells[0].0 == name;
            match last {
                Some(Record { cells, .. }) if name.is_empty() => {
                    ruled::join(&mut cells.last_mut()?.1, value, separator == '|')
                }
                Some(record) if record.cells.len() == MAX_COLUMNS => break,
                Some(record) if !is_new(record) => record.cells.push((name, value.to_owned())),
                _ => records.push(Record {
                    line: line.number,
                    cells: vec![(name, value.to_owned())],
                    ..Record::default()
                }),
            }
        }
        end += 1;
    }
    // Whatever follows the last record without a bar is not part of it.
    let columns = records.first()?.cells.len();
    for record in &mut records {
        record.missing = columns.saturating_sub(record.cells.len());
        record.cells.iter_mut().for_each(|(_, cell)| *cell = cell.trim().to_owned());
    }
    Some(Table { records, end })
}

/// `-[ RECORD 1 ]` in any language, or `* Record 1`.
fn is_record_line(text: &str) -> bool {
    text.trim_start_matches('+').starts_with("-[ ") && text.contains(" ]") || text.starts_with("* Record ")
}

fn field(text: &str, has_border: bool, separator: char) -> Option<(&str, &str)> {
    let text = if has_border { text.strip_prefix('|')?.strip_suffix('|')? } else { text };
    let (name, value) = text.split_once(separator).or((separator == ' ').then_some((text, "")))?;
    let is_name = separator == '|' || name.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_');
    let has_more_cells = value.contains(" | ") || !value.starts_with([' ', '.', '…']) && value.contains('|');
    (is_name && (!has_more_cells || name.trim().is_empty() || value.trim_start().starts_with('{')))
        .then_some((name.trim(), value))
}

//! Tables with a rule under their headings: psql's aligned and wrapped output with any border, Markdown, and what
//! cluster managers print.

use super::{Record, Table, headings, is_listed, is_row_count};
use crate::read::lines::{Line, Lines};

/// What psql puts in a cell's margin where its text is wrapped, and where the text itself has a new line.
const WRAPS: [char; 2] = ['.', '…'];
const BREAKS: [char; 2] = ['+', '↵'];

/// How a line divides into cells.
enum Cut {
    Bars {
        has_border: bool,
        columns: usize,
    },
    /// At these places, counted in characters.
    Places(Vec<usize>),
}

/// `selected` is the number of columns in the query just before it.
pub(super) fn parse(lines: &Lines, index: usize, selected: usize) -> Option<Table> {
    let (header, rule) = (lines.text(index).filter(|text| !is_rule(text))?, lines.text(index + 1)?);
    let cut = Cut::of(header, lines.line(index + 1)?.indent, is_rule(rule).then_some(rule)?);
    let names = match &cut {
        // A first line often loses its indentation.
        Cut::Places(places) if header.split_whitespace().count() == places.len() => header.split_whitespace().collect(),
        _ => cut.cells(lines.line(index)?, header),
    };
    let headings = headings(names)?;
    let cut = cut.with_columns(headings.len());
    // Such rows look like any other text, so the table ends at a row count or where something else begins.
    let is_other = |at: usize, text: &str| {
        is_row_count(text) || lines.text(at + 1).is_some_and(is_rule) && !cut.has_border() && is_header(text)
    };
    let body = (index + 2..).zip(lines.output(index + 2)).take_while(|(at, (_, text))| !is_other(*at, text));
    let mut body: Vec<(&Line, &str)> =
        body.map(|(_, line)| line).take_while(|&(line, text)| cut.could_hold(line, text)).collect();
    if headings.len() == 1 && !lines.text(index + 2 + body.len()).is_some_and(is_row_count) {
        // Markdown underlines its titles in the same way.
        (selected == 1 || is_listed(header)).then_some(())?;
        body.truncate(1);
    }
    let (end, mut rows) = (index + 2 + body.len(), Vec::<(usize, Vec<String>)>::new());
    let mut above: Vec<&str> = Vec::new();
    for (line, text) in body.into_iter().filter(|(_, text)| !is_rule(text)) {
        let cells = cut.cells(line, text);
        match rows.last_mut().filter(|_| goes_on(&above, &cells)) {
            Some((_, row)) => {
                row.iter_mut().zip(&cells).for_each(|(so_far, cell)| join(so_far, cell, cut.has_margin()))
            }
            None => rows.push((line.number, cells.iter().map(|&cell| cell.to_owned()).collect())),
        }
        above = cells;
    }
    let record = |(line, row): (usize, Vec<String>)| {
        let row: Vec<String> = row.iter().map(|cell| plain(cell).to_owned()).collect();
        row.iter().any(|cell| !cell.is_empty()).then(|| Record::new(line, &headings, row))
    };
    Some(Table { records: rows.into_iter().filter_map(record).collect(), end })
}

impl Cut {
    fn of(header: &str, indent: usize, rule: &str) -> Self {
        if header.contains('|') || !rule.contains(' ') {
            return Self::Bars { has_border: header.starts_with('|'), columns: usize::MAX };
        }
        let starts = rule.match_indices('-').filter(|&(at, _)| !rule[..at].ends_with('-'));
        Self::Places(starts.map(|(at, _)| indent + at).collect())
    }

    fn with_columns(self, columns: usize) -> Self {
        if let Self::Bars { has_border, .. } = self { Self::Bars { has_border, columns } } else { self }
    }

    fn has_border(&self) -> bool {
        matches!(self, Self::Bars { has_border: true, .. })
    }

    fn has_margin(&self) -> bool {
        matches!(self, Self::Bars { .. })
    }

    fn could_hold(&self, line: &Line, text: &str) -> bool {
        match self {
            Self::Bars { has_border: true, .. } => text.starts_with(['|', '+']),
            Self::Bars { columns, .. } => (*columns == 1 && !is_rule(text)) || text.contains('|'),
            // A space, or the mark of a cell that goes on, stands before each column.
            Self::Places(_) => {
                let cells = self.cells(line, text);
                let is_apart = |cell: &str| cell.is_empty() || cell.ends_with([' ', '.', '…', '+', '↵']);
                !is_rule(text) && cells.windows(2).all(|pair| pair[1].is_empty() || is_apart(pair[0]))
            }
        }
    }

    /// With their margins. psql does not quote, so any bar too many stays in the last cell.
    fn cells<'a>(&self, line: &Line, text: &'a str) -> Vec<&'a str> {
        match self {
            Self::Bars { has_border: true, columns } => {
                let inside = text.get(1..).unwrap_or_default();
                inside.strip_suffix('|').unwrap_or(inside).splitn(*columns, '|').collect()
            }
            Self::Bars { columns, .. } => text.splitn(*columns, '|').collect(),
            Self::Places(places) => {
                let (mut rest, mut at) = (text, line.indent);
                let mut cell_before = |place: usize| {
                    let length = rest.char_indices().nth(place.saturating_sub(at)).map_or(rest.len(), |(end, _)| end);
                    let cell;
                    ((cell, rest), at) = (rest.split_at(length), at.max(place));
                    cell
                };
                places.iter().skip(1).chain(&[usize::MAX]).map(|&place| cell_before(place)).collect()
            }
        }
    }
}

/// Whether a line only carries on cells of the line above.
fn goes_on(above: &[&str], cells: &[&str]) -> bool {
    let is_open = |cell: &str| cell.ends_with(WRAPS) || cell.ends_with(BREAKS);
    above.iter().any(|cell| is_open(cell))
        && above.len() == cells.len()
        && above.iter().zip(cells).all(|(above, cell)| is_open(above) || cell.trim().is_empty())
}

/// Adds the next line of a cell.
pub(super) fn join(so_far: &mut String, cell: &str, has_margin: bool) {
    if so_far.ends_with(WRAPS) {
        so_far.pop();
        so_far.push_str(cell.strip_prefix(WRAPS).filter(|_| has_margin).unwrap_or(cell));
    } else if so_far.ends_with(BREAKS) {
        so_far.pop();
        so_far.push_str(cell);
    }
}

/// Without its margins, or the marks of Markdown.
fn plain(cell: &str) -> &str {
    cell.trim().trim_matches(['`', '*'])
}

fn is_header(line: &str) -> bool {
    line.split(['|', ' ']).any(is_listed)
}

pub(crate) fn is_rule(line: &str) -> bool {
    (line.contains("---") || line.contains("-|")) && line.chars().all(|c| "-+|: ".contains(c))
}

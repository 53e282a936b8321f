//! Gives the rows of a table their meanings, and hands each to the readers of the views whose columns it has.

mod catalogs;
mod feeds;
mod identity;
mod positions;
mod servers;
mod sessions;
mod tables;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use serde_json::Value;

pub(super) use self::identity::Identities;
pub(super) use self::positions::Heads;
use super::columns::{Column, Lsn, Meaning};
use super::row::{Field, Row};
use super::sql::Query;
use super::table::{self, Record};
use super::{Reader, times, values};
use crate::reading::{Age, xids_between};
use crate::words::list;

/// Rows closer in time than this are of one sample.
pub(crate) const SAME_SAMPLE_S: f64 = 0.5;

/// What the rows of one sample say together.
#[derive(Clone, Copy, Default)]
struct Sample {
    server: usize,
    at_s: Option<f64>,
    newest_lsn: Option<u64>,
    /// The newest xid, and whether it is the server's next xid rather than the newest that happens to be shown.
    newest_xid: Option<(f64, bool)>,
    newest_time_s: Option<f64>,
}

impl Sample {
    fn of(server: usize, at_s: Option<f64>, rows: &[(usize, Option<f64>, Row)]) -> Self {
        fn all<'a, T>(
            rows: &'a [(usize, Option<f64>, Row)],
            columns: &'a [Column],
            parse: fn(&str) -> Option<T>,
        ) -> impl Iterator<Item = T> {
            rows.iter().flat_map(move |(.., row)| columns.iter().filter_map(move |&column| parse(row.peek(column)?)))
        }
        let newer = |a: f64, b: f64| if xids_between(a, b) > 0.0 { b } else { a };
        let shown = || all(rows, &[Column::Xmin, Column::CatalogXmin, Column::Xid], values::count).reduce(newer);
        let next = all(rows, &[Column::NextXid], values::count).next();
        Self {
            server,
            at_s,
            newest_lsn: all(rows, &Lsn::ALL.map(Column::At), values::lsn).max(),
            newest_xid: next.map(|xid| (xid, true)).or_else(|| Some((shown()?, false))),
            newest_time_s: all(rows, &[Column::XactStart, Column::LaterStart], times::timestamp_s).reduce(f64::max),
        }
    }

    /// From its own column where there is one.
    fn age(&self, stated: Option<f64>, xid: Option<f64>) -> Option<Age> {
        let counted = || {
            let (newest, is_next) = self.newest_xid?;
            Some(Age { xids: xids_between(xid?, newest).max(0.0), is_lower_bound: !is_next })
        };
        stated.map(|xids| Age { xids, is_lower_bound: false }).or_else(counted)
    }
}

impl Reader {
    pub(super) fn read_table(&mut self, records: Vec<Record>) {
        let (header_line, query) = (self.place.line, std::mem::take(&mut self.query));
        let is_first_result = !std::mem::replace(&mut self.query_has_run, true);
        let mut meanings = BTreeMap::new();
        let mut rows = Vec::new();
        for record in records {
            self.place.line = Some(record.line);
            if record.missing > 0 {
                let (has, all) = (record.cells.len(), record.cells.len() + record.missing);
                self.refuse(format!("This row is cut short: it has {has} of {all} columns."));
                continue;
            }
            let row = row(record, &query, is_first_result, &mut meanings);
            if row.has(Column::Fields) && row.peek(Column::Fields).is_some() {
                self.refuse("This row is cut short, or its JSON is damaged.");
            } else if !self.read_logged_row(&row) {
                let at_s = row.time_s(Column::Time);
                rows.push((self.server_of(&row, at_s), at_s, row));
            }
        }
        self.query = query;
        let nearby_s = rows.first().and_then(|(server, _, row)| self.clock.time_of_result(*server, row));
        let (mut unused, mut guessed, mut is_known) = (BTreeSet::new(), BTreeSet::new(), rows.is_empty());
        let is_together = |a: &(usize, Option<f64>, Row), b: &(usize, Option<f64>, Row)| {
            let is_same_text = || a.2.peek(Column::Time).zip(b.2.peek(Column::Time)).is_none_or(|(a, b)| a == b);
            a.0 == b.0 && a.1.zip(b.1).map_or_else(is_same_text, |(a_s, b_s)| (a_s - b_s).abs() < SAME_SAMPLE_S)
        };
        for together in rows.chunk_by(is_together) {
            let sample = Sample::of(together[0].0, together[0].1.or(nearby_s), together);
            self.namesakes.clear();
            for (.., row) in together {
                self.place.line = Some(row.line);
                is_known |= self.read_row(row, &sample);
                row.take_doubts().into_iter().for_each(|doubt| self.warn(doubt));
                unused.extend(row.unused().cloned());
                guessed.extend(row.guesses());
            }
        }
        self.heads.end_result();
        self.place.line = header_line;
        guessed.into_iter().for_each(|guess| self.assume(guess));
        unused.retain(|heading| !heading.is_empty());
        match (is_known, unused.is_empty()) {
            (true, true) => {}
            (true, false) => self.ignored.columns.extend(unused.iter().map(ToString::to_string)),
            (false, true) => self.ignore("A query result with no columns that pghorizon recognises."),
            (false, false) => {
                self.ignore(format!("A query result that is not recognised, with the columns {}.", list(unused)))
            }
        }
    }

    /// Whether any reader took it. A join has the columns of several views.
    fn read_row(&mut self, row: &Row, sample: &Sample) -> bool {
        if let Some(definition) = row.text(Column::Defines) {
            self.read_definition(definition, sample);
            return true;
        }
        let of_subscriptions = [
            self.read_subscription(row, sample),
            self.read_error_count(row, sample),
            self.read_table_state(row, sample),
            self.read_worker(row, sample),
        ];
        let of_one_view = of_subscriptions.iter().any(Option::is_some)
            || (self.read_publication(row, sample))
                .or_else(|| self.read_member(row))
                .or_else(|| self.read_slot_or_sender(row, sample))
                .or_else(|| self.read_session(row, sample))
                .is_some();
        let of_tables =
            !of_one_view && self.read_table_row(row, sample).is_some() | self.read_frozen_age(row, sample).is_some();
        self.read_server_row(row, sample, of_one_view || of_tables) | of_one_view | of_tables
    }
}

/// `meanings` holds those that this table's headings have been found to have.
fn row(record: Record, query: &Query, is_first_result: bool, meanings: &mut BTreeMap<Rc<str>, Option<Meaning>>) -> Row {
    let Record { line, mut cells, view, .. } = record;
    // A column with no name of its own is `?column?`, and tools spell that in their own ways.
    let is_alike =
        |(heading, _): &(Rc<str>, String), given: &String| **heading == **given || heading.contains("column");
    let is_of_query = cells.len() == query.headings.len()
        && (cells.iter().zip(&query.headings).all(|(cell, given)| is_alike(cell, given))
            || is_first_result && cells.len() == 1);
    let packed = cells.iter().position(|(heading, _)| super::columns::listed(heading) == Some(Column::Fields));
    let unpacked = packed.and_then(|at| match serde_json::from_str(&cells[at].1).ok()? {
        Value::Object(fields) => Some((at, table::cells_of(fields))),
        _ => None,
    });
    let is_of_query = is_of_query && unpacked.is_none();
    if let Some((at, fields)) = unpacked {
        cells[at].1.clear();
        cells.extend(fields);
    }
    let field = |(at, (heading, text)): (usize, (Rc<str>, String))| {
        let by_name = || {
            let alias = query.aliases.iter().find(|(alias, _)| **alias == *heading && packed.is_none());
            alias.map(|(_, meaning)| meaning.clone()).or_else(|| Meaning::named(&heading))
        };
        let selected = query.meanings.get(at).filter(|_| is_of_query).cloned().flatten();
        let meaning = selected.or_else(|| meanings.entry(heading.clone()).or_insert_with(by_name).clone());
        Field::new(heading, meaning, text)
    };
    let view = view.or(query.view.filter(|_| (is_of_query || is_first_result) && packed.is_none()));
    Row::new(line, view, cells.into_iter().enumerate().map(field).collect())
}

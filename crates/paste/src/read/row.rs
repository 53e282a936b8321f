//! One row of a table, by the meanings of its columns. It notes what was taken from it, so that nothing is dropped
//! without a remark.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::rc::Rc;

use super::columns::{Column, Lsn, Meaning, Unit};
use super::{times, values};

/// How psql and other clients can be told to show NULL.
const NULLS: [&str; 11] = ["", "null", "[null]", "(null)", "<null>", "\\n", "n/a", "nan", "-", "¤", "∅"];
/// A cell of evidence is cut here.
const SHOWN_BYTES: usize = 80;

pub(super) struct Row {
    pub line: usize,
    /// The view that its query or its own text names.
    pub view: Option<&'static str>,
    fields: Vec<Field>,
    doubts: RefCell<BTreeSet<String>>,
}

pub(super) struct Field {
    pub heading: Rc<str>,
    pub meaning: Option<Meaning>,
    text: String,
    is_used: Cell<bool>,
}

/// What a cell that might be a size or a time turns out to be.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Amount {
    Bytes(f64),
    Seconds(f64),
    Bare(f64),
}

impl Field {
    pub(super) fn new(heading: Rc<str>, meaning: Option<Meaning>, text: String) -> Self {
        Self { heading, meaning, text, is_used: Cell::new(false) }
    }

    pub(super) fn column(&self) -> Option<Column> {
        self.meaning.as_ref().map(|meaning| meaning.column)
    }

    /// `None` for NULL.
    pub(super) fn text(&self) -> Option<&str> {
        self.is_used.set(true);
        self.shown()
    }

    /// As it stands, whatever it is.
    pub(super) fn raw(&self) -> &str {
        self.is_used.set(true);
        &self.text
    }

    pub(super) fn is_used(&self) -> bool {
        self.is_used.get()
    }

    fn shown(&self) -> Option<&str> {
        (!NULLS.iter().any(|null| null.eq_ignore_ascii_case(&self.text))).then_some(&self.text)
    }
}

impl Row {
    pub(super) fn new(line: usize, view: Option<&'static str>, fields: Vec<Field>) -> Self {
        Self { line, view, fields, doubts: RefCell::default() }
    }

    pub(super) fn fields(&self) -> &[Field] {
        &self.fields
    }

    pub(super) fn all(&self, column: Column) -> impl Iterator<Item = &Field> {
        self.fields.iter().filter(move |field| field.column() == Some(column))
    }

    /// Whether the column is there, NULL or not.
    pub(super) fn has(&self, column: Column) -> bool {
        self.all(column).next().is_some()
    }

    pub(super) fn has_any(&self, columns: &[Column]) -> bool {
        columns.iter().any(|&column| self.has(column))
    }

    /// The first cell of a column that is not NULL.
    fn field(&self, column: Column) -> Option<(&Field, &str)> {
        self.all(column).find_map(|field| Some((field, field.text()?)))
    }

    pub(super) fn text(&self, column: Column) -> Option<&str> {
        Some(self.field(column)?.1)
    }

    /// The same, without counting it as used.
    pub(super) fn peek(&self, column: Column) -> Option<&str> {
        self.all(column).find_map(Field::shown)
    }

    /// The text of a heading that the vocabulary does not have.
    pub(super) fn under(&self, heading: &str) -> Option<&str> {
        self.fields.iter().find(|field| *field.heading == *heading)?.text()
    }

    pub(super) fn string(&self, column: Column) -> Option<String> {
        self.text(column).map(str::to_owned)
    }

    pub(super) fn get<T>(&self, column: Column, parse: impl Fn(&str) -> Option<T>) -> Option<T> {
        let (field, text) = self.field(column)?;
        parse(text).or_else(|| self.unreadable(field))
    }

    pub(super) fn count(&self, column: Column) -> Option<f64> {
        self.get(column, values::count)
    }

    pub(super) fn flag(&self, column: Column) -> Option<bool> {
        self.get(column, values::flag)
    }

    pub(super) fn pid(&self) -> Option<u32> {
        self.count(Column::Pid).map(|pid| pid as u32)
    }

    pub(super) fn time_s(&self, column: Column) -> Option<f64> {
        let time_s = times::timestamp_s(self.text(column)?);
        if time_s.is_none() {
            let heading = &self.field(column)?.0.heading;
            self.doubt(format!(
                "Column {heading} is left out: it is not a timestamp, or its date could be read two ways."
            ));
        }
        time_s
    }

    pub(super) fn bytes(&self, column: Column) -> Option<f64> {
        self.bytes_in(self.field(column)?.0)
    }

    pub(super) fn bytes_in(&self, field: &Field) -> Option<f64> {
        match self.amount(field)? {
            Amount::Bytes(bytes) | Amount::Bare(bytes) => Some(bytes),
            Amount::Seconds(_) => self.unreadable(field),
        }
    }

    pub(super) fn seconds(&self, column: Column) -> Option<f64> {
        let (field, _) = self.field(column)?;
        match self.amount(field)? {
            Amount::Seconds(seconds) | Amount::Bare(seconds) => Some(seconds),
            Amount::Bytes(_) => self.unreadable(field),
        }
    }

    pub(super) fn amount(&self, field: &Field) -> Option<Amount> {
        let (text, unit) = (field.text()?, field.meaning.as_ref()?.unit);
        let is_whole = matches!(unit, None | Some(Unit::Bytes(1.0))) && !text.ends_with(char::is_alphabetic);
        if values::has_doubtful_comma(text) && !is_whole && !text.ends_with("bytes") {
            self.doubt(format!(
                "The comma in {} could mark thousands or decimals, so that value is left out. Write it without one.",
                field.heading
            ));
            return None;
        }
        let number = values::count(text).filter(|_| is_whole && !text.contains('.')).or_else(|| values::number(text));
        let amount = number.map(|number| match unit {
            Some(Unit::Bytes(bytes)) => Amount::Bytes(number * bytes),
            Some(Unit::Seconds(seconds)) => Amount::Seconds(number * seconds),
            None => Amount::Bare(number),
        });
        // `5m` is minutes, and `5M` megabytes.
        let time = || times::interval_s(text).filter(|_| !text.ends_with('M')).map(Amount::Seconds);
        amount.or_else(time).or_else(|| values::size_bytes(text).map(Amount::Bytes)).or_else(|| self.unreadable(field))
    }

    /// `schema.table`, from a column that may hold either or both.
    pub(super) fn table(&self, column: Column) -> Option<String> {
        let name = self.text(column)?;
        Some(match self.text(Column::Schema) {
            Some(schema) => format!("{schema}.{name}"),
            None if name.contains('.') => name.replace('"', ""),
            None => format!("public.{}", name.trim_matches('"')),
        })
    }

    fn unreadable<T>(&self, field: &Field) -> Option<T> {
        self.doubt(format!(
            "A value in column {} is left out: it is not in a form that PostgreSQL prints.",
            field.heading
        ));
        None
    }

    pub(super) fn doubt(&self, message: String) {
        self.doubts.borrow_mut().insert(message);
    }

    pub(super) fn take_doubts(&self) -> BTreeSet<String> {
        self.doubts.take()
    }

    /// What was taken from columns that only a word in their names explains.
    pub(super) fn guesses(&self) -> impl Iterator<Item = String> {
        self.fields.iter().filter(|field| field.is_used()).filter_map(|field| {
            let what = match field.meaning.as_ref().filter(|meaning| meaning.is_guess)?.column {
                Column::Between(_, Lsn::Restart) => "the WAL since restart_lsn",
                Column::Between(_, Lsn::Confirmed) => "the WAL since confirmed_flush_lsn",
                Column::Between(_, Lsn::Sent) => "the WAL that is not sent yet",
                _ => "the replication lag",
            };
            Some(format!(
                "From its name, column {} is assumed to be {what}. Paste its SELECT too, to be sure.",
                field.heading
            ))
        })
    }

    pub(super) fn unused(&self) -> impl Iterator<Item = &Rc<str>> {
        let is_unused = |field: &&Field| !field.is_used.get() && !field.text.is_empty();
        self.fields.iter().filter(is_unused).map(|field| &field.heading)
    }

    /// The cells that were used so far, apart from any that could hold a secret or that say nothing of the subject.
    pub(super) fn evidence(&self) -> String {
        self.evidence_where(|_| true)
    }

    pub(super) fn evidence_without_zeros(&self) -> String {
        self.evidence_where(|text| text != "0")
    }

    fn evidence_where(&self, is_wanted: fn(&str) -> bool) -> String {
        use Column::{Connection, Fields, OtherOption, Query, RowFilter, Server, Time};
        let is_told = |field: &&Field| {
            field.is_used.get()
                && !matches!(
                    field.column(),
                    Some(Connection | Query | RowFilter | Server | Time | Fields | OtherOption)
                )
        };
        let cell = |field: &Field| {
            let text = field.shown().filter(|text| is_wanted(text))?;
            Some(format!("{} = {}", field.heading, &text[..text.floor_char_boundary(SHOWN_BYTES)]))
        };
        self.fields.iter().filter(is_told).filter_map(cell).collect::<Vec<_>>().join(", ")
    }
}

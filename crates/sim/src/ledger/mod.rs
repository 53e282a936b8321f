//! Running totals of everything that the servers have written, with one row for each step.
//!
//! Lag and dead versions are both differences between the latest row and an earlier place, so the cost of a run does
//! not depend on how many transactions it holds.

mod layout;
mod wal;

use std::ops::{Index, IndexMut};

pub(crate) use self::layout::{Catalog, TableColumns};
pub(crate) use self::wal::{Records, Wal};

/// The least that the ledger grows by.
const ROWS_AT_ONCE: usize = 64;
/// Each stride of a search back through the rows is this many times the last.
const WIDENING: usize = 8;

/// One of the things that the ledger counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Column(usize);

/// A number for each column: totals, or the rates at which they grow.
pub(crate) type Row = [f64];

impl Index<Column> for Row {
    type Output = f64;

    fn index(&self, column: Column) -> &f64 {
        &self[column.0]
    }
}

impl IndexMut<Column> for Row {
    fn index_mut(&mut self, column: Column) -> &mut f64 {
        &mut self[column.0]
    }
}

/// A place in the ledger: a row's number, and the fraction of the way to the next.
pub(crate) type Position = f64;

/// The row at or before a place. A run has far fewer than 2³² rows, and that size converts fastest.
pub(crate) fn row_at(position: Position) -> usize {
    position as u32 as usize
}

/// The place of a row.
pub(crate) fn place_of(row: usize) -> Position {
    f64::from(row as u32)
}

/// The column that holds the time. A row that takes no time is the commit of one big transaction.
pub(crate) const TIME: Column = Column(0);

#[derive(Clone, Debug)]
pub(crate) struct Ledger {
    width: usize,
    first_row: usize,
    last_row: usize,
    cells: Vec<f64>,
}

impl Ledger {
    pub(crate) fn new(width: usize) -> Self {
        Self { width, first_row: 0, last_row: 0, cells: vec![0.0; width] }
    }

    /// A zero for each column.
    pub(crate) fn blank_row(&self) -> Box<Row> {
        vec![0.0; self.width].into()
    }

    pub(crate) fn now_s(&self) -> f64 {
        self.latest()[TIME]
    }

    pub(crate) fn cells(&self) -> usize {
        self.cells.len()
    }

    pub(crate) fn head(&self) -> Position {
        place_of(self.last_row)
    }

    pub(crate) fn row(&self, row: usize) -> &Row {
        &self.cells[(row - self.first_row) * self.width..][..self.width]
    }

    pub(crate) fn latest(&self) -> &Row {
        &self.cells[self.cells.len() - self.width..]
    }

    pub(crate) fn latest_mut(&mut self) -> &mut Row {
        let start = self.cells.len() - self.width;
        &mut self.cells[start..]
    }

    /// Adds a row that starts with the totals so far.
    pub(crate) fn push(&mut self, t_s: f64) -> &mut Row {
        if self.cells.len() + self.width > self.cells.capacity() {
            // Doubling would make a ledger at its limit twice as large as that.
            self.cells.reserve_exact(self.cells.len() / 4 + ROWS_AT_ONCE * self.width);
        }
        self.cells.extend_from_within(self.cells.len() - self.width..);
        self.last_row += 1;
        let row = self.latest_mut();
        row[TIME] = t_s;
        row
    }

    pub(crate) fn at(&self, position: Position, column: Column) -> f64 {
        let row = row_at(position);
        if row >= self.last_row {
            return self.latest()[column];
        }
        let (from, to) = (self.cell(row, column), self.cell(row + 1, column));
        (from + (to - from) * (position - place_of(row))).min(to)
    }

    /// The last place at which a column that never falls is still at most `value`.
    pub(crate) fn find(&self, column: Column, value: f64) -> Position {
        if value >= self.latest()[column] {
            return self.head();
        }
        if value < self.cell(self.first_row, column) {
            return place_of(self.first_row);
        }
        // Most places that are asked for are recent, so the search widens from the end.
        let (mut low, mut high) = (self.last_row - 1, self.last_row);
        while self.cell(low, column) > value {
            (low, high) = (low.saturating_sub(WIDENING * (high - low)).max(self.first_row), low);
        }
        while high - low > 1 {
            let middle = low.midpoint(high);
            if self.cell(middle, column) <= value { low = middle } else { high = middle }
        }
        let (from, to) = (self.cell(low, column), self.cell(high, column));
        place_of(low) + (value - from) / (to - from)
    }

    pub(crate) fn at_time(&self, t_s: f64, column: Column) -> f64 {
        self.at(self.find(TIME, t_s), column)
    }

    /// Frees the rows before `position`, once they are the greater part.
    pub(crate) fn forget_before(&mut self, position: Position) {
        let rows = row_at(position) - self.first_row;
        if 2 * rows > self.last_row - self.first_row {
            self.cells.drain(..rows * self.width);
            self.first_row += rows;
        }
    }

    fn cell(&self, row: usize, column: Column) -> f64 {
        self.cells[(row - self.first_row) * self.width + column.0]
    }
}

/// A weight for some of the columns.
#[derive(Clone, Debug, Default)]
pub(crate) struct Terms(Vec<(Column, f64)>);

impl Terms {
    pub(crate) fn push(&mut self, column: Column, weight: f64) {
        if weight != 0.0 {
            self.0.push((column, weight));
        }
    }

    pub(crate) fn dot(&self, row: &Row) -> f64 {
        self.0.iter().map(|&(column, weight)| weight * row[column]).sum()
    }

    pub(crate) fn add_to(&self, row: &mut Row, times: f64) {
        for &(column, weight) in &self.0 {
            row[column] += weight * times;
        }
    }
}

//! Running totals of everything that the servers have written, with one row for each step.
//!
//! Lag and dead versions are both differences between the latest row and an earlier place, so the cost of a run does
//! not depend on how many transactions it holds.

/// A place in the ledger: a row's number, and the fraction of the way to the next.
pub type Position = f64;

/// The column that holds the time. A row that takes no time is the commit of one big transaction.
pub const TIME: usize = 0;

#[derive(Clone, Debug)]
pub struct Ledger {
    width: usize,
    first_row: usize,
    last_row: usize,
    cells: Vec<f64>,
}

impl Ledger {
    pub fn new(first_row: Vec<f64>) -> Self {
        Self { width: first_row.len(), first_row: 0, last_row: 0, cells: first_row }
    }

    pub fn cells(&self) -> usize {
        self.cells.len()
    }

    pub fn head(&self) -> Position {
        self.last_row as f64
    }

    pub fn row(&self, row: usize) -> &[f64] {
        &self.cells[(row - self.first_row) * self.width..][..self.width]
    }

    pub fn latest(&self) -> &[f64] {
        self.row(self.last_row)
    }

    pub fn latest_mut(&mut self) -> &mut [f64] {
        let start = self.cells.len() - self.width;
        &mut self.cells[start..]
    }

    /// Adds a row that starts with the totals so far.
    pub fn push(&mut self, t_s: f64) -> &mut [f64] {
        self.cells.extend_from_within(self.cells.len() - self.width..);
        self.last_row += 1;
        let row = self.latest_mut();
        row[TIME] = t_s;
        row
    }

    pub fn at(&self, position: Position, column: usize) -> f64 {
        let row = position as usize;
        if row >= self.last_row {
            return self.latest()[column];
        }
        let (from, to) = (self.row(row)[column], self.row(row + 1)[column]);
        (from + (to - from) * (position - row as f64)).min(to)
    }

    /// The last place at which a column that never falls is still at most `value`.
    pub fn find(&self, column: usize, value: f64) -> Position {
        if value >= self.latest()[column] {
            return self.head();
        }
        let (mut low, mut high) = (self.first_row, self.last_row);
        if value < self.row(low)[column] {
            return low as f64;
        }
        while high - low > 1 {
            let middle = low.midpoint(high);
            if self.row(middle)[column] <= value { low = middle } else { high = middle }
        }
        let (from, to) = (self.row(low)[column], self.row(high)[column]);
        low as f64 + (value - from) / (to - from)
    }

    pub fn at_time(&self, t_s: f64, column: usize) -> f64 {
        self.at(self.find(TIME, t_s), column)
    }

    /// Frees the rows before `position`, once they are the greater part.
    pub fn forget_before(&mut self, position: Position) {
        let rows = position as usize - self.first_row;
        if 2 * rows > self.last_row - self.first_row {
            self.cells.drain(..rows * self.width);
            self.first_row += rows;
        }
    }
}

/// A weight for some of the columns.
#[derive(Clone, Debug, Default)]
pub struct Terms(Vec<(usize, f64)>);

impl Terms {
    pub fn push(&mut self, column: usize, weight: f64) {
        if weight != 0.0 {
            self.0.push((column, weight));
        }
    }

    pub fn dot(&self, row: &[f64]) -> f64 {
        self.0.iter().map(|&(column, weight)| weight * row[column]).sum()
    }

    pub fn add_to(&self, row: &mut [f64], times: f64) {
        for &(column, weight) in &self.0 {
            row[column] += weight * times;
        }
    }
}

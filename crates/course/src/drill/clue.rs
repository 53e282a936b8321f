//! What gives the cause away to somebody who looks.

use pghorizon_analysis::{Query, Report};
use pghorizon_scenario::units::parse_size;

use super::log;

#[derive(Clone, Debug)]
pub struct Clue {
    /// Its place in the file, from 1.
    pub(super) number: usize,
    pub node: usize,
    pub source: Source,
    /// What to read from it, for the debrief.
    pub says: String,
}

#[derive(Clone, Debug)]
pub enum Source {
    /// The log has this text.
    Log(String),
    /// The row with this first cell is the only one that has these `cells`, each given by its column's index.
    View { query: Query, row: String, cells: Vec<(usize, String)> },
}

impl Clue {
    /// Such as `pg_stat_activity on shop`.
    pub fn place(&self, report: &Report) -> String {
        let source = if let Source::View { query, .. } = &self.source { query.name } else { "The log" };
        format!("{source} on {}", report.model().nodes[self.node].name)
    }

    /// What the learner would see at a moment, line by line, each with whether the clue is in it.
    pub fn lines(&self, report: &Report, t_s: f64) -> Vec<(String, bool)> {
        match &self.source {
            Source::Log(text) => {
                log(report, self.node, t_s).lines().map(|line| (line.to_owned(), line.contains(text))).collect()
            }
            Source::View { query, row, .. } => {
                let has_clue = |line: &str| line.split('|').next().is_some_and(|first| first.trim() == row);
                query
                    .run(report, self.node, t_s)
                    .printed()
                    .lines()
                    .map(|line| (line.to_owned(), has_clue(line)))
                    .collect()
            }
        }
    }

    /// Why it cannot be seen at a moment, or does not single its row out.
    pub(super) fn fault(&self, report: &Report, t_s: f64) -> Option<String> {
        let (query, wanted, cells) = match &self.source {
            Source::View { query, row, cells } => (query, row, cells),
            Source::Log(text) => {
                return (!log(report, self.node, t_s).contains(text))
                    .then(|| format!("the last lines of the log do not contain {text:?}"));
            }
        };
        let rows = query.run(report, self.node, t_s).rows;
        // A bare number reads as so many bytes, which keeps its order.
        let amount = |cell: &str| parse_size(cell).unwrap_or(0.0);
        let has = |row: &Vec<String>, (column, value): &(usize, String)| match value.as_str() {
            "any" => !row[*column].is_empty(),
            "highest" => rows.iter().all(|other| amount(&other[*column]) <= amount(&row[*column])),
            value => row[*column] == value,
        };
        let fitting = rows.iter().filter(|row| cells.iter().all(|cell| has(row, cell)));
        match fitting.map(|row| row[0].as_str()).collect::<Vec<_>>()[..] {
            [only] if only == wanted => None,
            [] => Some(format!("no row of {} matches its \"where\"", query.name)),
            ref others => {
                Some(format!("its \"where\" matches {}, and should match only {wanted}", others.join(" and ")))
            }
        }
    }
}

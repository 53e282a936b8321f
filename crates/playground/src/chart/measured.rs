//! What real servers showed, to lay over the modelled lines.

use serde::{Deserialize, Serialize};

use super::Mark;

/// More marks than this cannot be told apart, and take long to draw.
const MOST_MARKS: usize = 300;

/// What a real server showed for one series of a report.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Measured {
    /// Such as `workload.local.tps`.
    pub series: String,
    /// Such as `measured on PostgreSQL 19`.
    pub label: String,
    /// What was measured.
    pub points: Vec<Mark>,
}

impl Measured {
    /// A mark for each reading or, in a long log, for the mean of several. The label then says so.
    pub fn of_readings(series: String, label: &str, t_s: &[f64], values: &[f64]) -> Self {
        let each = t_s.len().div_ceil(MOST_MARKS).max(1);
        let mark = |(t_s, values): (&[f64], &[f64])| Mark {
            from: t_s[0],
            to: t_s[t_s.len() - 1],
            value: values.iter().sum::<f64>() / values.len() as f64,
        };
        let label =
            if each > 1 { format!("{label}, each mark the mean of up to {each} readings") } else { label.to_owned() };
        Self { series, label, points: t_s.chunks(each).zip(values.chunks(each)).map(mark).collect() }
    }
}

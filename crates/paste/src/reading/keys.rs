//! Which keys pass a row filter, and how several filters divide a table.

use pghorizon_sim::model::SplitBy;

/// A filter that repeats less often than this has an unknown share.
pub(crate) const MAX_PERIOD: i64 = 1024;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Keys {
    /// Whether each remainder passes, for keys above zero and below it.
    Remainders {
        of: Vec<String>,
        hashed: bool,
        positive: Vec<bool>,
        negative: Vec<bool>,
    },
    /// Whether keys pass, from each key on to the next one listed.
    Ranges {
        of: Vec<String>,
        from: Vec<(i64, bool)>,
    },
    Unknown,
}

/// How filters on the same key share a table out.
pub(crate) struct Division {
    pub by: SplitBy,
    /// Fractions of the keys tried. For ranges, all that counts is whether they are zero.
    pub overlap: f64,
    pub gap: f64,
    pub misses_negative_keys: bool,
}

impl Keys {
    /// The fraction of rows that pass, taking keys to be positive and evenly spread.
    pub(crate) fn share(&self) -> Option<f64> {
        let Self::Remainders { hashed, positive, negative, .. } = self else { return None };
        let share = |passes: &[bool]| passes.iter().filter(|&&passes| passes).count() as f64 / passes.len() as f64;
        Some(if *hashed { (share(positive) + share(negative)) / 2.0 } else { share(positive) })
    }

    fn passes(&self, key: i64) -> bool {
        match self {
            Self::Remainders { positive, negative, .. } => {
                (if key < 0 { negative } else { positive })[key.rem_euclid(positive.len() as i64) as usize]
            }
            Self::Ranges { from, .. } => from[from.partition_point(|&(start, _)| start <= key) - 1].1,
            Self::Unknown => false,
        }
    }
}

/// `None` unless all are remainders of one key, or all are ranges of one.
pub(crate) fn divide(filters: &[&Keys]) -> Option<Division> {
    let (mut whole_period, mut starts) = (1, Vec::new());
    let first = *filters.first()?;
    for filter in filters {
        match (first, filter) {
            (Keys::Remainders { of: a, hashed: x, .. }, Keys::Remainders { of: b, hashed: y, positive, .. })
                if (a, x) == (b, y) =>
            {
                whole_period = common_period(whole_period, positive.len() as i64)?;
            }
            (Keys::Ranges { of: a, .. }, Keys::Ranges { of: b, from }) if a == b => {
                starts.extend(from.iter().map(|range| range.0))
            }
            _ => return None,
        }
    }
    let (by, mut keys) = if starts.is_empty() {
        (SplitBy::Remainder, (-whole_period..whole_period).collect())
    } else {
        (SplitBy::Range, starts)
    };
    keys.sort_unstable();
    keys.dedup();
    let takers = |key: &i64| filters.iter().filter(|filter| filter.passes(*key)).count();
    let is_hashed = matches!(first, Keys::Remainders { hashed: true, .. });
    // Keys mostly count from 1, so a range that starts there leaves no gap.
    let lowest = i64::from(by == SplitBy::Range);
    let (mut usual, below): (Vec<i64>, Vec<i64>) = keys.into_iter().partition(|&key| key >= lowest || is_hashed);
    usual.extend((by == SplitBy::Range).then_some(lowest));
    let counts: Vec<usize> = usual.iter().map(takers).collect();
    let fraction = |test: fn(&&usize) -> bool| counts.iter().filter(test).count() as f64 / counts.len() as f64;
    let gap = fraction(|count| **count == 0);
    let misses_negative_keys = gap == 0.0 && below.iter().any(|key| takers(key) == 0);
    Some(Division { by, overlap: fraction(|count| **count > 1), gap, misses_negative_keys })
}

pub(crate) fn common_period(a: i64, b: i64) -> Option<i64> {
    (1..=b).map(|times| a * times).take_while(|&multiple| multiple <= MAX_PERIOD).find(|multiple| multiple % b == 0)
}

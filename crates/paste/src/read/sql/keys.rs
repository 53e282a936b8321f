//! Which keys pass a row filter, and how several filters divide a table. Filters are tried on keys, not matched
//! against known spellings.

use pghorizon_sim::model::SplitBy;

use super::expr::Expr;

/// A filter that repeats less often than this has an unknown share.
const MAX_PERIOD: i64 = 1024;
/// Keys are tried this many periods from zero, where an added constant cannot change their sign.
const PERIODS_OUT: i64 = 1 << 20;

#[derive(Clone, Debug, PartialEq)]
pub enum Keys {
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
pub struct Division {
    pub by: SplitBy,
    /// Fractions of the keys tried. For ranges, all that counts is whether they are zero.
    pub overlap: f64,
    pub gap: f64,
    pub misses_negative_keys: bool,
}

impl Keys {
    pub(super) fn of(filter: &Expr, columns: &[String]) -> Self {
        let keys = || {
            if let Some(period) = period(filter) {
                remainders(filter, columns, period)
            } else {
                ranges(filter, columns)
            }
        };
        (columns.len() <= 1).then(keys).flatten().unwrap_or(Self::Unknown)
    }

    /// The fraction of rows that pass, taking keys to be positive and evenly spread.
    pub fn share(&self) -> Option<f64> {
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
pub fn divide(filters: &[&Keys]) -> Option<Division> {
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

fn remainders(filter: &Expr, columns: &[String], period: i64) -> Option<Keys> {
    let passes =
        |start: i64| (0..period).map(|key| Some(filter.value(Some(start * period + key))? != 0)).collect::<Option<_>>();
    let mut hashed = false;
    filter.walk(&mut |part| hashed |= part.is_hash());
    Some(Keys::Remainders {
        of: columns.to_vec(),
        hashed,
        positive: passes(PERIODS_OUT)?,
        negative: passes(-PERIODS_OUT)?,
    })
}

fn ranges(filter: &Expr, columns: &[String]) -> Option<Keys> {
    let (mut starts, mut is_plain) = (vec![i64::MIN], true);
    filter.walk(&mut |part| match part.value(None) {
        Some(bound) => starts.extend([bound, bound.saturating_add(1)]),
        None => is_plain &= !part.is_arithmetic() && !part.is_hash(),
    });
    starts.sort_unstable();
    starts.dedup();
    let from = starts.into_iter().map(|start| Some((start, filter.value(Some(start))? != 0)));
    is_plain.then(|| Some(Keys::Ranges { of: columns.to_vec(), from: from.collect::<Option<_>>()? }))?
}

/// After how many keys its value repeats; `None` if it does not.
fn period(expr: &Expr) -> Option<i64> {
    let Expr::Call(name, arguments) = expr else { return matches!(expr, Expr::Number(_)).then_some(1) };
    let own = match (name.as_str(), &arguments[..]) {
        ("null", _) => Some(1),
        ("%" | "mod", [key, divisor]) if steps_with_key(key) => divisor.value(None).and_then(i64::checked_abs),
        ("&", [key, mask]) if steps_with_key(key) => mask
            .value(None)
            .filter(|mask| (0..MAX_PERIOD).contains(mask))
            .map(|mask| (mask as u64 + 1).next_power_of_two() as i64),
        _ => return arguments.iter().try_fold(1, |whole, argument| common_period(whole, period(argument)?)),
    };
    own.filter(|period| (1..=MAX_PERIOD).contains(period))
}

/// Whether it is the key, give or take a constant, its sign or a mask.
fn steps_with_key(expr: &Expr) -> bool {
    match expr {
        Expr::Call(name, arguments) if !expr.is_hash() => match (name.as_str(), &arguments[..]) {
            ("abs", [key]) | ("+" | "-" | "*", [key, Expr::Number(_)]) | ("&", [key, Expr::Number(0x7fff_ffff)]) => {
                steps_with_key(key)
            }
            _ => false,
        },
        _ => !matches!(expr, Expr::Number(_) | Expr::Other),
    }
}

fn common_period(a: i64, b: i64) -> Option<i64> {
    (1..=b).map(|times| a * times).take_while(|&multiple| multiple <= MAX_PERIOD).find(|multiple| multiple % b == 0)
}

//! Finds which keys pass a row filter. Filters are tried on keys, not matched against known spellings.

use super::expr::Expr;
use crate::reading::keys::{Keys, MAX_PERIOD, common_period};

/// Keys are tried this many periods from zero, where an added constant cannot change their sign.
const PERIODS_OUT: i64 = 1 << 20;

pub(super) fn passing(filter: &Expr, columns: &[String]) -> Keys {
    let keys = || match period(filter) {
        Some(period) => remainders(filter, columns, period),
        None => ranges(filter, columns),
    };
    (columns.len() <= 1).then(keys).flatten().unwrap_or(Keys::Unknown)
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

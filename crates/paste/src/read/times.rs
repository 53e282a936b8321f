//! Time stamps and intervals, as PostgreSQL, `date`, syslog and database tools print them.

use winnow::ascii::{alpha1, digit1, space0};
use winnow::combinator::{alt, opt, preceded, repeat};
use winnow::error::EmptyError;
use winnow::prelude::*;
use winnow::token::{one_of, take_while};

use super::values::number;

type Parsed<T> = Result<T, EmptyError>;

const DAY_S: f64 = 86_400.0;
const MONTHS: [&str; 12] = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
/// Seconds since 1970 that a server could print.
const EPOCH_S: std::ops::Range<f64> = 1e8..1e11;
/// A time stamp is looked for this far into a line.
const SEARCHED_BYTES: usize = 200;

/// Seconds since 1970, from a whole cell. A zone that is given by name is taken as UTC, which leaves differences right.
pub(super) fn timestamp_s(text: &str) -> Option<f64> {
    let epoch_s =
        || [1.0, 1e3].into_iter().filter_map(|per_s| Some(number(text)? / per_s)).find(|it| EPOCH_S.contains(it));
    (numeric_s, space0, opt(alpha1))
        .parse(text)
        .ok()
        .map(|(time_s, ..)| time_s)
        .or_else(epoch_s)
        .or_else(|| worded_s(text))
}

/// The first time stamp in a line. A time of day with no date counts from its midnight.
pub(super) fn time_in(line: &str) -> Option<f64> {
    let line = &line[..line.floor_char_boundary(SEARCHED_BYTES)];
    let starts = || {
        let digits = line.match_indices(|c: char| c.is_ascii_digit()).map(|(at, _)| at);
        digits.filter(|&at| !line[..at].ends_with(|c: char| c.is_ascii_digit() || c == '.')).map(|at| &line[at..])
    };
    let of_day = |mut text: &str| clock_s(&mut text).ok();
    let epoch_s = || line.split(' ').next()?.parse().ok().filter(|seconds| EPOCH_S.contains(seconds));
    (starts().find_map(|mut text| numeric_s(&mut text).ok()).or_else(|| worded_s(line)))
        .or_else(epoch_s)
        .or_else(|| starts().find_map(of_day))
}

/// An interval in any `IntervalStyle` but `sql_standard`'s years: `2 days 03:00:00`, `@ 3 mins 10 secs`, `PT3M10S`,
/// `3m10s`.
pub(super) fn interval_s(text: &str) -> Option<f64> {
    let (sign, text) = text.strip_prefix('-').map_or((1.0, text), |text| (-1.0, text));
    let text = text.trim_start_matches(['@', ' ']).to_ascii_lowercase();
    let text = text.strip_prefix('p').map_or(text.clone(), |iso| iso.replace('t', " "));
    let amount = take_while(1.., |c: char| c.is_ascii_digit() || c == '.').parse_to::<f64>();
    let worded = (amount, space0, alpha1.verify_map(unit_s)).map(|(amount, _, unit_s)| amount * unit_s);
    let parts = repeat(1.., preceded(take_while(0.., [' ', ',']), alt((clock_s, worded))));
    let total_s = parts.fold(|| 0.0, |sum, part| sum + part).parse(text.as_str()).ok()?;
    (total_s < EPOCH_S.end).then_some(sign * total_s)
}

/// The seconds in a unit of time.
pub(super) fn unit_s(unit: &str) -> Option<f64> {
    Some(match unit {
        "ms" | "millis" | "milliseconds" => 1e-3,
        "s" | "sec" | "secs" | "second" | "seconds" => 1.0,
        "m" | "min" | "mins" | "minute" | "minutes" => 60.0,
        "h" | "hour" | "hours" => 3600.0,
        "d" | "day" | "days" => DAY_S,
        "mon" | "mons" | "month" | "months" => 30.0 * DAY_S,
        "year" | "years" => 365.25 * DAY_S,
        _ => return None,
    })
}

fn numeric_s(input: &mut &str) -> Parsed<f64> {
    let zone = (space0, one_of(['+', '-']), two_digits, opt(preceded(opt(':'), two_digits)))
        .map(|(_, sign, h, min)| (h * 3600.0 + min.unwrap_or(0.0) * 60.0) * if sign == '-' { -1.0 } else { 1.0 });
    (date_s, one_of([' ', 'T']), clock_s, opt(zone))
        .map(|(date_s, _, time_s, zone_s)| date_s + time_s - zone_s.unwrap_or(0.0))
        .parse_next(input)
}

/// In any `DateStyle` that writes digits, unless its day and month could be either way round.
fn date_s(input: &mut &str) -> Parsed<f64> {
    let mark = || one_of(['-', '/', '.']);
    let is_year = |year| (1970..10_000).contains(&year);
    let mut date = (whole, mark(), whole, mark(), whole).verify_map(|(first, mark, second, _, last)| match last {
        _ if is_year(first) => Some(day_s(first, second, last)),
        year if is_year(year) && (mark == '.' || first > 12 || first == second) => Some(day_s(year, second, first)),
        year if is_year(year) && second > 12 => Some(day_s(year, first, second)),
        _ => None,
    });
    date.parse_next(input)
}

/// `Fri Dec 25 07:43:22 UTC 2026` or `Fri 25 Dec 2026 07:43:22 AM`. Syslog gives no year.
fn worded_s(text: &str) -> Option<f64> {
    let words: Vec<&str> = text.split([' ', ',']).filter(|word| !word.is_empty()).take(12).collect();
    let at = words.iter().position(|word| MONTHS.contains(word))?;
    let near = &words[at.saturating_sub(1)..words.len().min(at + 5)];
    let number = |lengths: &[usize]| {
        near.iter().find_map(|word| whole.parse(word).ok().filter(|_| lengths.contains(&word.len())))
    };
    let month = MONTHS.iter().position(|month| *month == words[at])?;
    let time_s = near.iter().find_map(|word| clock_s.parse(word).ok())?;
    let time_s = match near.iter().find(|word| ["AM", "PM"].contains(word)) {
        Some(&half) => time_s % 43_200.0 + if half == "PM" { 43_200.0 } else { 0.0 },
        None => time_s,
    };
    Some(day_s(number(&[4]).unwrap_or(2000), month as i64 + 1, number(&[1, 2])?) + time_s)
}

fn whole(input: &mut &str) -> Parsed<i64> {
    digit1.parse_to::<u32>().map(i64::from).parse_next(input)
}

fn two_digits(input: &mut &str) -> Parsed<f64> {
    take_while(2, '0'..='9').parse_to().parse_next(input)
}

fn clock_s(input: &mut &str) -> Parsed<f64> {
    let seconds = (take_while(2, '0'..='9'), opt(('.', digit1))).take().parse_to::<f64>();
    let (hours, _, minutes, seconds) = (whole, ':', two_digits, opt(preceded(':', seconds))).parse_next(input)?;
    Ok(hours as f64 * 3600.0 + minutes * 60.0 + seconds.unwrap_or(0.0))
}

/// Midnight of a date, counting years from March so that the leap day comes last.
fn day_s(year: i64, month: i64, day: i64) -> f64 {
    const DAYS_TO_1970: i64 = 719_469;
    let (year, month) = if month > 2 { (year, month - 3) } else { (year - 1, month + 9) };
    let days = 365 * year + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5 + day - DAYS_TO_1970;
    days as f64 * DAY_S
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_agree_across_spellings() {
        let cells = [
            "2026-12-25 05:34:22+00",
            "2026-12-25T11:04:22+05:30",
            "2026-12-24 21:34:22.000 -0800",
            "2026-12-25T05:34:22Z",
            "12/25/2026 05:34:22 UTC",
            "25/12/2026 05:34:22",
            "25.12.2026 05:34:22.00 UTC",
            "1798176862",
            "1,798,176,862.000",
            "Fri Dec 25 05:34:22 2026 UTC",
        ];
        for text in cells {
            assert_eq!(timestamp_s(text), Some(1_798_176_862.0), "{text}");
        }
        let lines = [
            "Fri Dec 25 17:34:22 2026 (every 2s)",
            "Fri 25 Dec 2026 05:34:22 PM UTC",
            "[7] 2026-12-25 17:34:22 UTC:db",
        ];
        for line in lines {
            assert_eq!(time_in(line), Some(1_798_176_862.0 + 43_200.0), "{line}");
        }
        assert_eq!(timestamp_s("03/12/2026 05:34"), None);
    }

    #[test]
    fn intervals_agree_across_styles() {
        let styles = ["1 day 00:01:02.5", "@ 1 day 1 min 2.5 secs", "P1DT1M2.5S", "24h1m2.5s", "1 day, 0:01:02.500"];
        for text in styles {
            assert_eq!(interval_s(text), Some(86_462.5), "{text}");
        }
        assert_eq!([interval_s("12"), interval_s("12 MB"), interval_s("")], [None; 3]);
    }
}

//! Numbers, positions and times, as PostgreSQL's programs and spreadsheets print them.

use winnow::ascii::{digit1, space0};
use winnow::combinator::{alt, opt, preceded};
use winnow::error::EmptyError;
use winnow::prelude::*;
use winnow::token::{one_of, take_while};

/// Above any figure that a server prints, and far enough below overflow that sums and products stay finite.
const MAX_FIGURE: f64 = 1e19;

type Parsed<T> = Result<T, EmptyError>;

/// The number at the start of `text`, and what follows it. A comma between digits is a decimal mark, unless it stands
/// beside a point or another comma.
pub fn leading_number(text: &str) -> Option<(f64, &str)> {
    let text = text.trim_start();
    let end = text.find(|c: char| !(c.is_ascii_digit() || c == '.' || c == ',')).unwrap_or(text.len());
    let digits = text[..end].trim_end_matches(['.', ',']);
    let groups_thousands = digits.contains('.') || digits.matches(',').count() > 1;
    let number: f64 = digits.replace(',', if groups_thousands { "" } else { "." }).parse().ok()?;
    (number < MAX_FIGURE).then_some((number, &text[digits.len()..]))
}

/// A whole number, whose thousands may be grouped.
pub fn count(text: &str) -> Option<f64> {
    let groups: Vec<&str> = text.split([',', '.', ' ', '\'', '_']).collect();
    let is_grouped = groups.len() > 1 && groups[0].len() <= 3 && groups[1..].iter().all(|group| group.len() == 3);
    let number: f64 = if is_grouped { groups.concat().parse() } else { text.replace(',', ".").parse() }.ok()?;
    ((0.0..MAX_FIGURE).contains(&number) && number.fract() == 0.0).then_some(number)
}

pub fn flag(text: &str) -> Option<bool> {
    match text.to_ascii_lowercase().as_str() {
        "t" | "true" | "on" | "yes" | "y" | "1" => Some(true),
        "f" | "false" | "off" | "no" | "n" | "0" => Some(false),
        _ => None,
    }
}

pub fn lsn(text: &str) -> Option<u64> {
    let (high, low) = text.split_once('/')?;
    Some(u64::from(u32::from_str_radix(high, 16).ok()?) << 32 | u64::from(u32::from_str_radix(low, 16).ok()?))
}

/// 18 for `18.6`, `18beta1` and `180006`.
pub fn major_version(text: &str) -> Option<u32> {
    let number: u32 = text.trim_start().split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()?;
    Some(if number >= 10_000 { number / 10_000 } else { number })
}

/// Seconds since 1970, from an ISO time stamp or from such a count.
pub fn timestamp_s(text: &str) -> Option<f64> {
    let zone = (one_of(['+', '-']), two_digits, opt(preceded(opt(':'), two_digits)))
        .map(|(sign, h, min)| (h * 3600.0 + min.unwrap_or(0.0) * 60.0) * if sign == '-' { -1.0 } else { 1.0 });
    let zone = alt((zone, "Z".value(0.0), "UTC".value(0.0)));
    (whole, '-', whole, '-', whole, one_of([' ', 'T']), clock_s, space0, opt(zone))
        .map(|(year, _, month, _, day, _, time_s, _, zone_s)| day_s(year, month, day) + time_s - zone_s.unwrap_or(0.0))
        .parse(text)
        .ok()
        .or_else(|| text.parse().ok().filter(|seconds| (1e8..1e11).contains(seconds)))
}

/// An interval such as `00:00:01.5` or `2 days 03:00:00`.
pub fn interval_s(text: &str) -> Option<f64> {
    (opt((whole, " day", opt('s'), space0)), opt(clock_s))
        .map(|(days, time_s)| days.map_or(0.0, |(days, ..)| days as f64 * 86_400.0) + time_s.unwrap_or(0.0))
        .parse(text)
        .ok()
}

/// The time in the title of psql's `\watch`: `Fri Dec 25 07:43:22 2026 (every 2s)`, or `Fri 25 Dec 2026 07:43:22 AM`.
pub fn watch_time_s(title: &str) -> Option<f64> {
    const MONTHS: [&str; 12] = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
    let words: Vec<&str> = title.split_once("(every ")?.0.split_whitespace().collect();
    let number = |lengths: &[usize]| {
        words.iter().find_map(|word| whole.parse(word).ok().filter(|_| lengths.contains(&word.len())))
    };
    let month = words.iter().find_map(|word| MONTHS.iter().position(|month| month == word))?;
    let time_s = words.iter().find_map(|word| clock_s.parse(word).ok())?;
    let time_s = match words.iter().find(|word| ["AM", "PM"].contains(word)) {
        Some(&half) => time_s % 43_200.0 + if half == "PM" { 43_200.0 } else { 0.0 },
        None => time_s,
    };
    Some(day_s(number(&[4])?, month as i64 + 1, number(&[1, 2])?) + time_s)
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
    days as f64 * 86_400.0
}

/// What `synchronous_commit` takes.
pub const COMMIT_MODES: [&str; 11] =
    ["on", "off", "local", "remote_write", "remote_apply", "true", "false", "yes", "no", "1", "0"];

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_agree_across_spellings() {
        for text in ["2026-12-25 05:34:22+00", "2026-12-25T11:04:22+05:30", "2026-12-24 21:34:22-08", "1798176862"] {
            assert_eq!(timestamp_s(text), Some(1_798_176_862.0), "{text}");
        }
        for title in ["Fri Dec 25 17:34:22 2026 (every 2s)", "Fri 25 Dec 2026 05:34:22 PM UTC (every 2s)"] {
            assert_eq!(watch_time_s(title), Some(1_798_176_862.0 + 43_200.0), "{title}");
        }
        assert_eq!(timestamp_s("25/12/2026 05:34"), None);
        assert_eq!(interval_s("1 day 00:01:02.5"), Some(86_462.5));
    }

    #[test]
    fn numbers_survive_locales() {
        assert_eq!(leading_number(" 85,18 (x)"), Some((85.18, " (x)")));
        assert_eq!(leading_number("1,234.5, lat"), Some((1234.5, ", lat")));
        for text in ["52336", "52,336", "52.336", "52 336", "52336.0", "5.2336E4"] {
            assert_eq!(count(text), Some(52_336.0), "{text}");
        }
        assert_eq!([count("NaN"), count("1.5"), count("-1")], [None; 3]);
    }
}

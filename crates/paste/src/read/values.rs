//! Numbers, sizes and positions, as PostgreSQL's programs and spreadsheets print them.

/// Above any number that a server prints, and far enough below overflow that sums and products stay finite.
const MAX_NUMBER: f64 = 1e19;

/// The number at the start of `text`, and what follows it. A comma between digits is a decimal mark, unless it stands
/// beside a point or another comma.
pub(super) fn leading_number(text: &str) -> Option<(f64, &str)> {
    let text = text.trim_start();
    let end = text.find(|c: char| !(c.is_ascii_digit() || c == '.' || c == ',')).unwrap_or(text.len());
    let digits = text[..end].trim_end_matches(['.', ',']);
    let groups_thousands = digits.contains('.') || digits.matches(',').count() > 1;
    let number: f64 = digits.replace(',', if groups_thousands { "" } else { "." }).parse().ok()?;
    (number < MAX_NUMBER).then_some((number, &text[digits.len()..]))
}

/// A whole number, whose thousands may be grouped.
pub(super) fn count(text: &str) -> Option<f64> {
    let groups: Vec<&str> = text.split([',', '.', ' ', '\'', '_']).collect();
    let is_grouped = groups.len() > 1 && groups[0].len() <= 3 && groups[1..].iter().all(|group| group.len() == 3);
    let number: f64 = if is_grouped { groups.concat().parse() } else { text.replace(',', ".").parse() }.ok()?;
    ((0.0..MAX_NUMBER).contains(&number) && number.fract() == 0.0).then_some(number)
}

pub(super) fn flag(text: &str) -> Option<bool> {
    match text.to_ascii_lowercase().as_str() {
        "t" | "true" | "on" | "yes" | "y" | "1" => Some(true),
        "f" | "false" | "off" | "no" | "n" | "0" => Some(false),
        _ => None,
    }
}

pub(super) fn lsn(text: &str) -> Option<u64> {
    let (high, low) = text.split_once('/')?;
    Some(u64::from(u32::from_str_radix(high, 16).ok()?) << 32 | u64::from(u32::from_str_radix(low, 16).ok()?))
}

/// 18 for `18.6`, `18beta1` and `180006`.
pub(super) fn major_version(text: &str) -> Option<u32> {
    let number: u32 = text.trim_start().split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()?;
    Some(if number >= 10_000 { number / 10_000 } else { number })
}

/// Whether a number begins as `1,000` does, which is a thousand in some places and one in others.
pub(super) fn has_doubtful_comma(text: &str) -> bool {
    let digits = text.trim_start().split(|c: char| !(c.is_ascii_digit() || c == '.' || c == ',')).next();
    let halves = digits.and_then(|digits| digits.trim_end_matches([',', '.']).split_once(','));
    halves.is_some_and(|(whole, rest)| {
        (1..=3).contains(&whole.len()) && !whole.starts_with('0') && !whole.contains('.') && rest.len() == 3
    })
}

/// A number with an optional sign and exponent, whose thousands may be grouped.
pub(super) fn number(text: &str) -> Option<f64> {
    let (sign, digits) = text.strip_prefix('-').map_or((1.0, text), |digits| (-1.0, digits));
    let plain = || digits.parse().ok().filter(|number| (0.0..MAX_NUMBER).contains(number));
    let local = || leading_number(digits).filter(|(_, rest)| rest.is_empty()).map(|(number, _)| number);
    Some(sign * plain().or_else(|| count(digits)).or_else(local)?)
}

/// The bytes in a unit, as `pg_size_pretty`, `du` and Kubernetes spell it. All count in powers of 1024.
pub(super) fn unit_bytes(unit: &str) -> Option<f64> {
    let unit = unit.trim().to_ascii_lowercase();
    let prefix = ["bytes", "byte", "ib", "b", "i"].into_iter().find_map(|end| unit.strip_suffix(end)).unwrap_or(&unit);
    let power = ["", "k", "m", "g", "t", "p"].into_iter().position(|known| known == prefix)?;
    (!unit.is_empty()).then(|| (1_u64 << (10 * power)) as f64)
}

/// A size with its unit, such as `47 GB` or `-144 MB`.
pub(super) fn size_bytes(text: &str) -> Option<f64> {
    let (digits, unit) = text.split_at(text.trim_end_matches(char::is_alphabetic).len());
    Some(number(digits.trim())? * unit_bytes(unit)?).filter(|bytes| bytes.abs() < MAX_NUMBER)
}

/// The items of `{a,"b c"}`, of a JSON array or of `a, b`.
pub(super) fn list(text: &str) -> Vec<String> {
    let items = || match serde_json::from_str(text).ok()? {
        serde_json::Value::Array(items) => Some(items.into_iter().map(json_text).collect()),
        _ => None,
    };
    items().unwrap_or_else(|| {
        let cells = super::csv::cells(text.trim_matches(['{', '}']), ',').unwrap_or_default();
        cells.into_iter().filter(|cell| !cell.is_empty()).collect()
    })
}

/// A string without its quotes, or any other value as JSON spells it.
pub(super) fn json_text(value: serde_json::Value) -> String {
    if let serde_json::Value::String(text) = value { text } else { value.to_string() }
}

/// What `synchronous_commit` takes.
pub(super) const COMMIT_MODES: [&str; 11] =
    ["on", "off", "local", "remote_write", "remote_apply", "true", "false", "yes", "no", "1", "0"];

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_have_their_units() {
        for text in ["1536 MB", "1.5 GB", "1,5 GiB", "1.5G", "1536Mi", "1,610,612,736 bytes"] {
            assert_eq!(size_bytes(text), Some(1_610_612_736.0), "{text}");
        }
        assert_eq!([size_bytes("-1 kB"), size_bytes("12"), size_bytes("12 days")], [Some(-1024.0), None, None]);
        assert_eq!(["1,000 MB", "0,125", "1,000,000", "1,5"].map(has_doubtful_comma), [true, false, false, false]);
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

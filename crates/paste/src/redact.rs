//! Blanks out passwords in text that must stay on show, such as the contents of a paste box. The import is the same.

use std::ops::Range;

const BLANK: &str = "xxx";

pub fn redact(text: &str) -> String {
    let lower = text.to_ascii_lowercase();
    let (mut redacted, mut done) = (String::with_capacity(text.len()), 0);
    for (at, _) in lower.match_indices('p') {
        let secret = (at >= done).then(|| after_keyword(&lower[at..]).or_else(|| in_uri(&lower[at..]))).flatten();
        if let Some(secret) = secret.filter(|secret| !secret.is_empty()) {
            redacted += &text[done..at + secret.start];
            redacted += BLANK;
            done = at + secret.end;
        }
    }
    redacted + &text[done..]
}

/// `password=x`, `password=''x y''` within an SQL string, and `PASSWORD 'x'`.
fn after_keyword(text: &str) -> Option<Range<usize>> {
    let after = text.strip_prefix("password")?.trim_start_matches(' ');
    let value = after
        .strip_prefix('=')
        .map(|value| value.trim_start_matches(' '))
        .or(after.starts_with('\'').then_some(after))?;
    let quote = ["''", "\\'", "'", "\""].into_iter().find(|quote| value.starts_with(quote)).unwrap_or("");
    let secret = &value[quote.len()..];
    // An empty password, and then the end of its string.
    if quote == "'" && secret.starts_with([' ', '\n', ';']) {
        return None;
    }
    let mut rest = secret;
    while let Some(next) = rest.chars().next().filter(|&next| next != '\n') {
        let escape =
            ["\\\\", "\\''", "\\ ", "''"].into_iter().find(|escape| rest.starts_with(escape) && *escape != quote);
        let is_end = if quote.is_empty() {
            next.is_whitespace() || next == '\'' || rest.starts_with("$$")
        } else {
            rest.starts_with(quote)
        };
        match escape {
            Some(escape) => rest = &rest[escape.len()..],
            None if is_end => break,
            None => rest = &rest[next.len_utf8()..],
        }
    }
    let (start, secret) = (text.len() - secret.len(), &secret[..secret.len() - rest.len()]);
    // In pg_subscription as CSV, the next cells follow with no space, up to an array of publications.
    let is_csv = secret.contains(",{") || secret.contains(",\"{");
    Some(start..start + secret.find(',').filter(|_| is_csv).unwrap_or(secret.len()))
}

/// `postgresql://user:password@host`.
fn in_uri(text: &str) -> Option<Range<usize>> {
    const LONGEST: usize = 1000;
    let rest = text.strip_prefix("postgresql://").or_else(|| text.strip_prefix("postgres://"))?;
    let uri = rest[..rest.floor_char_boundary(LONGEST)].split(char::is_whitespace).next()?;
    let start = text.len() - rest.len();
    Some(start + uri.find(':')? + 1..start + uri.rfind('@')?)
}

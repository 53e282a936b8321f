//! Parses TOML, and goes on past a faulty line so that one reading finds every problem that it can.

use toml_edit::{Document, TomlError};

use crate::problem::{Log, excerpt};
use crate::{Problem, limits, path, quote};

/// Each fault costs another parse, so a long file is given fewer.
const RETRY_BYTES: usize = 1 << 20;
const MOST_FAULTS: usize = 20;

/// A parsed text that knows its lines.
pub(crate) struct Parsed {
    pub document: Document<String>,
    line_starts: Vec<usize>,
}

impl Parsed {
    pub(crate) fn line(&self, span: Option<std::ops::Range<usize>>) -> Option<usize> {
        span.map(|span| self.line_starts.partition_point(|start| *start <= span.start))
    }
}

/// The document, if the text parses or its faults could be fixed without a guess. Faults go to the log.
pub(crate) fn parse(text: &str, log: &mut Log) -> Option<Parsed> {
    // Each of these may open a table, which takes hundreds of times its two bytes of text.
    let openings = || text.bytes().filter(|byte| b".[{".contains(byte)).count();
    if let Err(problem) = limits::FILE_BYTES.check(text.len()).and_then(|()| limits::OPENINGS.check(openings())) {
        log.error(problem);
        return None;
    }
    let mut text = text.to_owned();
    let mut whole = true;
    let mut last_line = 0;
    for _ in 0..(RETRY_BYTES / text.len().max(1)).min(MOST_FAULTS) {
        let error = match Document::parse(text.clone()) {
            Ok(document) => {
                let line_starts = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
                return whole.then_some(Parsed { document, line_starts });
            }
            Err(error) => error,
        };
        let at = text.floor_char_boundary(error.span().map_or(0, |span| span.start));
        let start = text[..at].rfind('\n').map_or(0, |end| end + 1);
        let end = text[at..].find('\n').map_or(text.len(), |end| at + end);
        let line = text[..start].matches('\n').count() + 1;
        let (problem, fixed) = diagnose(&error, &text[start..end]);
        if line != last_line {
            log.error(problem.at(Some(line), ""));
        }
        last_line = line;
        // Past a broken heading or an unclosed bracket, every further error would be an echo of this one.
        if fixed.is_none() && !stands_alone(&text[start..end]) {
            return None;
        }
        whole &= fixed.is_some();
        text.replace_range(start..end, &fixed.unwrap_or_default());
    }
    None
}

/// The cause of an error, and the line as it was surely meant.
fn diagnose(error: &TomlError, line: &str) -> (Problem, Option<String>) {
    let cause = error.message().trim().replace('\n', "; ");
    let suggest = |message: &str, fixed: String| {
        (Problem::new(message).fix(format!("write {}", excerpt(fixed.trim()))), Some(fixed))
    };
    if cause.contains("recurs") {
        return (limits::NESTING.passed(), None);
    }
    if cause.contains("duplicate") {
        let problem = Problem::new(format!("`{}` repeats a key that is already set", excerpt(line.trim())));
        return (problem.fix("keep one of the two"), stands_alone(line).then(String::new));
    }
    let straight = line.replace(['“', '”', '„'], "\"").replace(['‘', '’'], "'");
    if straight != line && is_toml(&straight) {
        return suggest("these are typographic quotes", straight);
    }
    if let Some(quoted) = quote_bare_values(line).filter(|quoted| is_toml(quoted)) {
        return suggest("a word, or a number with a unit, needs quotes", quoted);
    }
    let problem = Problem::new(format!("this is not valid TOML: {cause}"));
    let fix = match line.trim_start().chars().next() {
        Some('{') => "a scenario is TOML, not JSON; `pghorizon presets collapse` prints one",
        Some('[') => "write a heading as [node.NAME] or [[event]]",
        _ if !line.contains('=') => "write KEY = VALUE, or start a comment with #",
        _ => "check this line's quotes, commas and brackets, and write numbers with no separator but a decimal point",
    };
    (problem.fix(fix), None)
}

/// Quotes each value such as `10min` or `on` that follows an `=`.
pub(crate) fn quote_bare_values(line: &str) -> Option<String> {
    let (mut fixed, mut rest) = (String::new(), line);
    while let Some(at) = path::find_unquoted(rest, |c| c == '=' || c == '#').filter(|at| rest[*at..].starts_with('=')) {
        let (head, tail) = rest.split_at(at + 1);
        let end = tail.find([',', '}', '#', '=']).unwrap_or(tail.len());
        let value = tail[..end].trim();
        fixed.push_str(head);
        rest = tail;
        if !value.is_empty() && !value.contains(['"', '\'', '[', '{']) && value.parse::<toml_edit::Value>().is_err() {
            fixed.push_str(&tail[..end].replacen(value, &quote(value), 1));
            rest = &tail[end..];
        }
    }
    fixed.push_str(rest);
    (fixed != line).then_some(fixed)
}

fn is_toml(line: &str) -> bool {
    Document::parse(line).is_ok()
}

/// Whether a line is a key and a value that opens nothing for later lines to close.
fn stands_alone(line: &str) -> bool {
    let count = |marks: [char; 2]| line.matches(marks).count();
    let closed = count(['[', '{']) == count([']', '}']) && !line.contains("\"\"\"") && !line.contains("'''");
    line.contains('=') && closed && !line.trim_start().starts_with('[') && !line.trim_end().ends_with(',')
}

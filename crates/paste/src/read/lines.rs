//! Takes off what mail, chat, terminals and psql put around the text.

use std::ops::Range;

/// The lines of one source that are not blank, bare and joined again, so that a statement can run over several.
pub(super) struct Lines {
    text: String,
    lines: Vec<Line>,
}

pub(super) struct Line {
    /// In the source, from 1.
    pub number: usize,
    /// The database of a psql prompt that opens a statement here.
    pub prompt: Option<String>,
    /// How many characters were taken off its start.
    pub indent: usize,
    span: Range<usize>,
}

impl Lines {
    pub(super) fn new(source: &str) -> Self {
        let mut all = Self { text: String::with_capacity(source.len()), lines: Vec::new() };

        for (index, raw) in pghorizon_scenario::tidy_text(source).lines().enumerate() {
            let plain = plain_characters(raw);
            let unquoted = plain.trim_start_matches(|c: char| c == '>' || c.is_whitespace());
            let indent = plain[..plain.len() - unquoted.len()].chars().count();
            let unquoted = unquoted.trim_start_matches("```").trim_end_matches("```").trim();
            if unquoted.is_empty() {
                continue;
            }

            let (prompt, text) = split_prompt(unquoted);
            let start = all.text.len();
            all.text.push_str(text);
            let (prompt, span) = (prompt.map(str::to_owned), start..all.text.len());
            all.lines.push(Line { number: index + 1, prompt, indent, span });
            all.text.push('\n');
        }
        all
    }

    pub(super) fn line(&self, index: usize) -> Option<&Line> {
        self.lines.get(index)
    }

    pub(super) fn text(&self, index: usize) -> Option<&str> {
        Some(&self.text[self.line(index)?.span.clone()])
    }

    /// The lines from one on, with their texts, up to the next prompt.
    pub(super) fn output(&self, index: usize) -> impl Iterator<Item = (&Line, &str)> + Clone {
        let lines = self.lines.get(index..).unwrap_or_default().iter();
        lines.take_while(|line| line.prompt.is_none()).map(|line| (line, &self.text[line.span.clone()]))
    }

    /// Everything from the start of a line.
    pub(super) fn from(&self, index: usize) -> &str {
        self.line(index).map_or("", |line| &self.text[line.span.start..])
    }

    pub(super) fn last_index(&self) -> usize {
        self.lines.len().saturating_sub(1)
    }

    /// The line in which a tail of the text begins; past the last line for an empty one.
    pub(super) fn index_of(&self, tail: &str) -> usize {
        let offset = self.text.len() - tail.len();
        self.lines.partition_point(|line| line.span.end < offset)
    }
}

/// Undoes typographic quotes and spaces, psql's Unicode borders and terminal colours.
fn plain_characters(line: &str) -> String {
    let mut plain = String::with_capacity(line.len());
    let mut characters = line.chars();
    while let Some(character) = characters.next() {
        match character {
            '\u{1b}' => _ = characters.find(char::is_ascii_alphabetic),
            '\u{feff}' | '\u{200b}' | '\u{1a}' | '\0' => {}
            '\u{a0}' | '\u{2007}' | '\u{202f}' | '\u{3000}' => plain.push(' '),
            '‘' | '’' => plain.push('\''),
            '“' | '”' => plain.push('"'),
            '│' | '║' => plain.push('|'),
            '─' | '═' | '−' => plain.push('-'),
            '\u{2500}'..='\u{257f}' => plain.push('+'),
            other => plain.push(other),
        }
    }
    plain
}

/// Splits `shop=# SELECT` and `shop-> FROM`. Only the first kind, which opens a statement, yields its database.
fn split_prompt(line: &str) -> (Option<&str>, &str) {
    let parts = || {
        let (head, rest) = line.split_once(['#', '>'])?;
        let head = head.strip_suffix(['*', '!', '?']).unwrap_or(head);
        let database = head.strip_suffix(['=', '-', '(', '\'', '"', '$'])?;
        let opens = head.ends_with('=');
        let is_name = database.starts_with(|c: char| c.is_alphanumeric() || c == '[')
            && database.chars().all(|c| c.is_alphanumeric() || "_-.@:/[]".contains(c));
        (is_name || database.is_empty() && head != "-").then(|| (opens.then_some(database), rest.trim_start()))
    };
    parts().unwrap_or((None, line))
}

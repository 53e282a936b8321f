//! Finds SQL statements among other text, and accepts or refuses those that shape replication as a server would.

mod coverage;
mod cursor;
mod directive;
mod expr;
mod filter;
mod keys;
mod lexer;
mod options;
mod publication;
mod select;
mod subscription;
mod table;

use self::cursor::{Cursor, Refusal};
use self::lexer::{Kind, Token};
pub(super) use self::select::Query;
pub(super) use self::subscription::host;
use super::Reader;
use super::lines::Lines;
use crate::reading::Filter;
use crate::reading::keys::Keys;
use pghorizon_scenario::limits::PASTE_UNCLOSED_QUOTES;

type Handler = fn(&mut Reader, &mut Cursor) -> Result<(), Refusal>;

const STATEMENTS: [(&str, Handler); 10] = [
    ("create publication", Reader::create_publication),
    ("alter publication", Reader::alter_publication),
    ("drop publication", Reader::drop_publication),
    ("create subscription", Reader::create_subscription),
    ("alter subscription", Reader::alter_subscription),
    ("drop subscription", Reader::drop_subscription),
    ("alter system", Reader::alter_system),
    ("create table", Reader::create_table),
    ("create unlogged table", Reader::create_table),
    ("alter table", Reader::alter_table),
];

const VERBS: [&str; 18] = [
    "alter", "analyze", "begin", "comment", "commit", "create", "delete", "do", "drop", "grant", "insert", "revoke",
    "select", "set", "show", "update", "vacuum", "with",
];

#[derive(Clone, Copy, PartialEq)]
enum Ending {
    Semicolon,
    /// Something else began, or the text ended.
    Open,
    UnclosedQuote,
}

impl Reader {
    /// Reads the statements that begin on a line, and returns the line after them.
    pub(super) fn read_sql(&mut self, lines: &Lines, index: usize) -> Option<usize> {
        let line = lines.text(index)?;
        if self.unclosed_quotes > PASTE_UNCLOSED_QUOTES.max {
            return None;
        }
        if let Some(quoted) = quoted_statement(line) {
            self.read_sql(&Lines::new(&format!("{quoted};")), 0);
            return Some(index + 1);
        }
        let mut rest = lines.from(index);
        if line.starts_with("/*") {
            if lexer::block_comment(&mut rest).is_err() {
                self.count_unclosed_quote();
                return None;
            }
            rest = rest.trim_start_matches([' ', '\t']);
            if !starts_with_verb(rest) {
                return Some(lines.index_of(rest) + 1);
            }
        } else if !starts_with_verb(line) {
            return None;
        }
        // psql answers a statement with its first words.
        if !line.contains(char::is_lowercase) && STATEMENTS.iter().any(|(words, _)| words.eq_ignore_ascii_case(line)) {
            let goes_on =
                lines.text(index + 1).is_some_and(|next| !starts_another(next) && !next.starts_with(['\\', '-']));
            let follows_statement = index > 0 && lines.text(index - 1)?.ends_with(';');
            let in_transcript = !self.database.is_empty() && lines.line(index)?.prompt.is_none();
            if in_transcript || !goes_on && follows_statement {
                return Some(index + 1);
            }
        }
        loop {
            let (tokens, ending) = statement(lines, &mut rest);
            let last_index = lines.index_of(rest);
            let was_refused = lines.text(last_index + 1).is_some_and(|next| next.starts_with("ERROR:"));
            let is_read = self.read_statement(&tokens, ending, was_refused);
            if ending == Ending::UnclosedQuote && lexer::token(&mut rest.trim_start()).is_none() {
                self.count_unclosed_quote();
            }
            // What seemed a statement may be prose, so the lines after its first get another chance.
            let has_long_quote = tokens.iter().any(|token| token.source.contains('\n'));
            if ending != Ending::Semicolon && is_read != Some(true) && !has_long_quote {
                return is_read.map(|_| index + 1);
            }
            let tail = rest.trim_start_matches([' ', '\t']);
            if ending != Ending::Semicolon || !starts_with_verb(tail) {
                return Some(last_index + 1);
            }
            self.place.line = lines.line(last_index).map(|line| line.number);
        }
    }

    /// Each quote that never closes costs a scan to the end of the text, so their number is limited.
    fn count_unclosed_quote(&mut self) {
        self.unclosed_quotes += 1;
        if let Err(problem) = PASTE_UNCLOSED_QUOTES.check(self.unclosed_quotes) {
            self.refuse(format!("No SQL is read from here on: {problem}."));
        }
    }

    /// Whether the statement was accepted; `None` for one that is not modelled.
    fn read_statement(&mut self, tokens: &[Token], ending: Ending, was_refused: bool) -> Option<bool> {
        let mut cursor = Cursor { rest: tokens };
        let Some((words, handler)) = STATEMENTS.iter().find(|(words, _)| cursor.eat(words)) else {
            let verb = cursor.eat_one(&VERBS)?;
            if ["select", "with"].contains(&verb) {
                (self.query, self.query_has_run) = (select::parse(tokens), false);
            } else if ending == Ending::Semicolon && !["show", "vacuum"].contains(&verb) {
                self.ignored.statements.insert(verb.to_uppercase());
            }
            return None;
        };
        let words = words.to_uppercase();
        let outcome = match ending {
            Ending::UnclosedQuote => Err("it is cut short inside quotes".to_owned()),
            _ if was_refused => Err("the server answered it with an error".to_owned()),
            _ => handler(self, &mut cursor),
        };
        match &outcome {
            Err(refusal) => self.refuse(format!("{words} is refused: {refusal}.")),
            Ok(()) if ending == Ending::Open => {
                self.assume(format!("{words} has no semicolon, and is assumed to be complete."))
            }
            Ok(()) => {}
        }
        Some(outcome.is_ok())
    }

    fn alter_system(&mut self, cursor: &mut Cursor) -> Result<(), Refusal> {
        let server = self.server();
        if cursor.eat("reset all") {
            self.reading.servers[server].settings.clear();
            return cursor.expect_end();
        }
        let verb = cursor.eat_one(&["set", "reset"]).ok_or_else(|| cursor.expected("SET or RESET"))?;
        let mut name = cursor.name()?.to_lowercase();
        if cursor.eat(".") {
            name = format!("{name}.{}", cursor.name()?);
        }
        if verb == "set" {
            cursor.eat_one(&["=", "to"]).ok_or_else(|| cursor.expected("= or TO"))?;
        }
        let values = (verb == "set" && !cursor.eat("default")).then(|| cursor.list(Cursor::value)).transpose()?;
        cursor.expect_end()?;
        match values {
            Some(values) => {
                let texts: Vec<String> = values.into_iter().map(|(_, text)| text).collect();
                self.set(server, &name, &texts.join(", "))?;
            }
            None => _ = self.reading.servers[server].settings.remove(name.as_str()),
        }
        Ok(())
    }
}

/// A row filter as a catalog or psql prints it.
pub(super) fn row_filter(text: &str) -> Result<Filter, Refusal> {
    filter::parse(Cursor { rest: &tokens(text) }, None)
}

pub(super) fn unknown_filter() -> Filter {
    Filter { text: "unknown".to_owned(), columns: Vec::new(), share: None, keys: Keys::Unknown }
}

/// The tokens of a piece of SQL that stands alone.
fn tokens(mut text: &str) -> Vec<Token<'_>> {
    std::iter::from_fn(|| {
        lexer::skip_gap(&mut text);
        lexer::token(&mut text)
    })
    .collect()
}

/// Takes one statement off `rest`, which is left on the statement's last line.
fn statement<'a>(lines: &Lines, rest: &mut &'a str) -> (Vec<Token<'a>>, Ending) {
    let is_modelled = starts_modelled(rest);
    let (mut tokens, mut depth) = (Vec::new(), 0);
    loop {
        let mut ahead = *rest;
        if lexer::skip_gap(&mut ahead) {
            let mut passed = lines.index_of(rest) + 1..=lines.index_of(ahead);
            let has_prompt = passed.any(|index| lines.line(index).is_some_and(|line| line.prompt.is_some()));
            let is_over = if is_modelled { is_prose_after(&tokens, depth, ahead) } else { starts_with_verb(ahead) };
            let index = lines.index_of(ahead);
            let is_output =
                |at| lines.text(at).is_some_and(|line| super::table::is_rule(line) && line.contains(['+', '|']));
            let has_result =
                !is_modelled && (is_output(index + 1) || lines.text(index).is_some_and(super::log::is_entry));
            if has_prompt || has_result || is_over || starts_another(ahead) {
                return (tokens, Ending::Open);
            }
        }
        if ahead.is_empty() {
            return (tokens, Ending::Open);
        }
        let token = lexer::token(&mut ahead);
        // Prose may begin with a verb too, and its apostrophes are no quotes.
        let runs_on = |token: &Token| token.source.contains('\n') && !token.source.starts_with('$');
        let Some(token) = token.filter(|token| is_modelled || !runs_on(token)) else {
            return (tokens, Ending::UnclosedQuote);
        };
        *rest = ahead;
        if token.kind == Kind::Symbol && (token.value == ";" || token.value == "\\") {
            return (tokens, Ending::Semicolon);
        }
        depth += i32::from(token.source == "(") - i32::from(token.source == ")");
        tokens.push(token);
    }
}

/// Whether a new line starts with a word that is no keyword, where only a keyword could go on with the statement.
fn is_prose_after(tokens: &[Token], depth: i32, ahead: &str) -> bool {
    const KEYWORDS: &str = "add all alter as attach connection constraint create default disable drop enable except \
     for \
        identity in inherits key of only owner partition primary publication refresh rename replica reset schema \
        server \
        set skip subscription system table tables tablespace to using where with";
    let is_keyword = |word: &str| KEYWORDS.split(' ').any(|keyword| keyword.eq_ignore_ascii_case(word));
    let wants_more = |last: &Token| last.kind == Kind::Symbol && last.source != ")" || is_keyword(last.source);
    depth == 0
        && !tokens.last().is_none_or(wants_more)
        && ahead.starts_with(char::is_alphabetic)
        && !is_keyword(first_word(ahead))
}

/// The statement of `psql -c "..."`.
fn quoted_statement(line: &str) -> Option<String> {
    let (_, command) = line.split_once("psql ")?;
    let (start, quote) = command.match_indices(['"', '\'']).find(|&(at, _)| {
        starts_modelled(&command[at + 1..]) || first_word(&command[at + 1..]).eq_ignore_ascii_case("select")
    })?;
    let (statement, _) = command[start + 1..].rsplit_once(quote)?;
    Some(statement.replace("\\\"", "\"").replace("'\\''", "'"))
}

fn starts_modelled(text: &str) -> bool {
    STATEMENTS.iter().any(|(words, _)| {
        let mut pasted = text.split_whitespace();
        words.split(' ').all(|word| pasted.next().is_some_and(|next| first_word(next).eq_ignore_ascii_case(word)))
    })
}

/// Whether a line cannot be part of the statement before it, whose semicolon must then be missing.
fn starts_another(text: &str) -> bool {
    let line = text.lines().next().unwrap_or_default();
    let is_setting = super::conf::is_known(first_word(line)) && line.contains('=');
    starts_modelled(text) || is_setting || super::pgbench::opens_output(line) || line.starts_with("-[ ")
}

fn first_word(text: &str) -> &str {
    &text[..text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len())]
}

fn starts_with_verb(text: &str) -> bool {
    VERBS.iter().any(|verb| verb.eq_ignore_ascii_case(first_word(text)))
}

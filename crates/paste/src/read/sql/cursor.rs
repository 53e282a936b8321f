//! Steps through the tokens of one statement.

use super::lexer::{Kind, Token};

/// `NAMEDATALEN - 1`.
const MAX_NAME_BYTES: usize = 63;

/// Why a server would refuse a statement.
pub(super) type Refusal = String;

#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    pub rest: &'a [Token<'a>],
}

/// One entry of a `WITH (...)` list.
pub(super) struct Parameter {
    pub name: String,
    pub value: Option<(Kind, String)>,
}

impl<'a> Cursor<'a> {
    pub(super) fn next(&mut self) -> Option<&'a Token<'a>> {
        self.rest.split_off_first()
    }

    /// Whether these keywords or symbols, given with spaces between, come next.
    pub(super) fn sees(&self, words: &str) -> bool {
        let mut tokens = self.rest.iter();
        let is = |token: &Token, word| matches!(token.kind, Kind::Word | Kind::Symbol) && token.value == word;
        words.split(' ').all(|word| tokens.next().is_some_and(|token| is(token, word)))
    }

    pub(super) fn eat(&mut self, words: &str) -> bool {
        let is_next = self.sees(words);
        if is_next {
            self.rest = &self.rest[words.split(' ').count()..];
        }
        is_next
    }

    pub(super) fn eat_one(&mut self, choices: &[&'static str]) -> Option<&'static str> {
        choices.iter().copied().find(|words| self.eat(words))
    }

    /// Goes past the next place where these words stand, or else to the end.
    pub(super) fn skip_to(&mut self, words: &str) -> bool {
        while !self.eat(words) {
            if self.next().is_none() {
                return false;
            }
        }
        true
    }

    pub(super) fn expect(&mut self, words: &str) -> Result<(), Refusal> {
        if self.eat(words) { Ok(()) } else { Err(self.expected(&format!("\"{}\"", words.to_uppercase()))) }
    }

    pub(super) fn expect_end(&self) -> Result<(), Refusal> {
        if self.rest.is_empty() { Ok(()) } else { Err(self.expected("the end of the statement")) }
    }

    /// Does not quote what it found: after a stray quote, that can be part of a password.
    pub(super) fn expected(&self, what: &str) -> Refusal {
        match self.rest.first().map(|token| &token.kind) {
            None => format!("it is cut short where {what} should follow"),
            Some(Kind::Junk) => "syntax error: a number has letters after it, which needs quotes in SQL".to_owned(),
            Some(_) => format!("syntax error where {what} should follow"),
        }
    }

    pub(super) fn take(&mut self, kinds: &[Kind], what: &str) -> Result<String, Refusal> {
        let token = self.rest.first().filter(|token| kinds.contains(&token.kind)).ok_or_else(|| self.expected(what))?;
        self.next();
        Ok(token.value.clone())
    }

    /// A name, cut to the length that a server keeps.
    pub(super) fn name(&mut self) -> Result<String, Refusal> {
        const RESERVED: [&str; 8] = ["all", "for", "in", "only", "select", "table", "where", "with"];
        if RESERVED.iter().any(|word| self.sees(word)) || self.rest.first().is_some_and(|token| token.value.is_empty())
        {
            return Err(self.expected("a name"));
        }
        let mut name = self.take(&[Kind::Word, Kind::QuotedName], "a name")?;
        name.truncate(name.floor_char_boundary(MAX_NAME_BYTES));
        Ok(name)
    }

    /// `schema.table`.
    pub(super) fn table(&mut self) -> Result<String, Refusal> {
        let first = self.name()?;
        Ok(if self.eat(".") { format!("{first}.{}", self.name()?) } else { format!("public.{first}") })
    }

    /// One or more items with commas between.
    pub(super) fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T, Refusal>) -> Result<Vec<T>, Refusal> {
        let mut items = vec![item(self)?];
        while self.eat(",") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    pub(super) fn bracketed<T>(
        &mut self,
        item: impl FnMut(&mut Self) -> Result<T, Refusal>,
    ) -> Result<Vec<T>, Refusal> {
        self.expect("(")?;
        let items = self.list(item)?;
        self.expect(")").map(|()| items)
    }

    /// The tokens up to the next comma or closing bracket at this depth.
    pub(super) fn item(&mut self) -> Cursor<'a> {
        let (start, mut depth) = (self.rest, 0);
        while depth > 0 || !(self.sees(",") || self.sees(")")) {
            depth += i32::from(self.sees("(") || self.sees("[")) - i32::from(self.sees(")") || self.sees("]"));
            if self.next().is_none() {
                break;
            }
        }
        Cursor { rest: &start[..start.len() - self.rest.len()] }
    }

    /// A word, a string or a signed number.
    pub(super) fn value(&mut self) -> Result<(Kind, String), Refusal> {
        if let Some(sign) = self.eat_one(&["-", "+"]) {
            return Ok((Kind::Number, sign.replace('+', "") + &self.take(&[Kind::Number], "a number")?));
        }
        let kind = self.rest.first().map_or(Kind::Word, |token| token.kind.clone());
        Ok((kind, self.take(&[Kind::Word, Kind::QuotedName, Kind::String, Kind::Number], "a value")?))
    }

    /// `(name = value, ...)`, which must end the statement.
    pub(super) fn parameters(&mut self) -> Result<Vec<Parameter>, Refusal> {
        let parameters = self.bracketed(|cursor| {
            let name = cursor.name()?;
            Ok(Parameter { name, value: cursor.eat("=").then(|| cursor.value()).transpose()? })
        })?;
        self.expect_end()?;
        let mut names: Vec<&str> = parameters.iter().map(|parameter| parameter.name.as_str()).collect();
        names.sort_unstable();
        match names.windows(2).find(|pair| pair[0] == pair[1]) {
            Some(pair) => Err(format!("conflicting or redundant options: {} is given twice", pair[0])),
            None => Ok(parameters),
        }
    }

    /// An optional `WITH (...)`, and the end of the statement.
    pub(super) fn with_parameters(&mut self) -> Result<Vec<Parameter>, Refusal> {
        if self.eat("with") { self.parameters() } else { self.expect_end().map(|()| Vec::new()) }
    }
}

impl Parameter {
    pub(super) fn text(&self) -> Result<&str, Refusal> {
        self.value.as_ref().map(|(_, text)| text.as_str()).ok_or_else(|| format!("{} requires a value", self.name))
    }

    /// `defGetBoolean`, which takes fewer spellings than a setting does.
    pub(super) fn flag(&self) -> Result<bool, Refusal> {
        let Some((kind, text)) = &self.value else { return Ok(true) };
        match (kind, text.to_ascii_lowercase().as_str()) {
            (Kind::Number, "1") | (_, "true" | "on") => Ok(true),
            (Kind::Number, "0") | (_, "false" | "off") => Ok(false),
            _ => Err(format!("{} requires a Boolean value: true, false, on or off", self.name)),
        }
    }

    pub(super) fn choice(&self, choices: &[&'static str]) -> Result<&'static str, Refusal> {
        let text = self.text()?;
        let choice = choices.iter().find(|choice| choice.eq_ignore_ascii_case(text));
        choice.copied().ok_or_else(|| format!("{} must be one of {}", self.name, choices.join(", ")))
    }
}

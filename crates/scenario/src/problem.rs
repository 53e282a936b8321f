//! What is wrong with an input, where, and how to fix it.

use std::fmt;
use std::ops::Deref;

/// Enough to fix a file in one go, and few enough to read.
const MOST_SHOWN: usize = 100;
/// Users' text is cut to this many characters in a message.
const EXCERPT_CHARS: usize = 70;

/// An error or, among a scenario's notes, a remark.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Problem {
    /// Counted from 1; `None` where the cause is in no line of the user's text.
    pub line: Option<usize>,
    /// The dotted path of the value; empty where there is none.
    pub path: String,
    pub message: String,
    pub fix: Option<String>,
}

impl Problem {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), ..Self::default() }
    }

    pub fn fix(self, fix: impl Into<String>) -> Self {
        Self { fix: Some(fix.into()), ..self }
    }

    pub fn at(self, line: Option<usize>, path: impl Into<String>) -> Self {
        Self { line, path: path.into(), ..self }
    }

    /// Offers the name nearest to a mistyped one, or else the names that there are.
    pub(crate) fn choose<'a>(self, typed: &str, names: impl IntoIterator<Item = &'a str>) -> Self {
        let mut names: Vec<&str> = names.into_iter().collect();
        names.dedup();
        match nearest(typed, names.iter().copied()) {
            Some(name) => self.fix(format!("did you mean `{name}`?")),
            None if names.is_empty() => self,
            None => {
                let more = if names.len() > 24 { ", …" } else { "" };
                names.truncate(24);
                self.fix(format!("use one of: {}{more}", names.join(", ")))
            }
        }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if let Some(line) = self.line {
            write!(f, "line {line}: ")?;
        }
        if !self.path.is_empty() {
            write!(f, "{}: ", self.path)?;
        }
        f.write_str(&self.message)?;
        self.fix.iter().try_for_each(|fix| write!(f, "; {fix}"))
    }
}

impl std::error::Error for Problem {}

/// All that is wrong with an input, in the order of its lines. Never empty.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problems(pub Vec<Problem>);

impl Deref for Problems {
    type Target = [Problem];

    fn deref(&self) -> &[Problem] {
        &self.0
    }
}

impl From<Problem> for Problems {
    fn from(problem: Problem) -> Self {
        Self(vec![problem])
    }
}

impl fmt::Display for Problems {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let lines: Vec<String> = self.iter().map(Problem::to_string).collect();
        f.write_str(&lines.join("\n"))
    }
}

impl std::error::Error for Problems {}

/// Something in a document that refers to what is not there. Removing a part takes these with it.
#[derive(Debug)]
pub(crate) struct Dangling {
    pub keys: Vec<String>,
    /// The one element to go, where `keys` lead to a list.
    pub element: Option<String>,
}

/// Gathers what reading and checking find.
#[derive(Default)]
pub(crate) struct Log {
    pub problems: Vec<Problem>,
    pub notes: Vec<Problem>,
    pub dangling: Vec<Dangling>,
}

impl Log {
    pub(crate) fn error(&mut self, problem: Problem) {
        file(&mut self.problems, problem);
    }

    pub(crate) fn note(&mut self, note: Problem) {
        file(&mut self.notes, note);
    }

    pub(crate) fn is_full(&self) -> bool {
        self.problems.len() >= MOST_SHOWN
    }

    pub(crate) fn into_problems(mut self) -> Problems {
        if self.is_full() {
            self.problems.push(Problem::new(format!("reading stopped after {MOST_SHOWN} problems")));
        }
        Problems(self.problems)
    }
}

/// Adds to a list once, in the order of lines.
fn file(list: &mut Vec<Problem>, problem: Problem) {
    if list.len() < MOST_SHOWN && !list.contains(&problem) {
        list.insert(list.partition_point(|earlier| earlier.line <= problem.line), problem);
    }
}

/// The name that `typed` is most likely a slip for.
pub fn nearest<'a>(typed: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = excerpt(typed).to_ascii_lowercase();
    let slips = |name: &str| {
        let name = name.to_ascii_lowercase();
        let distance = strsim::osa_distance(&typed, &name);
        let shortened = typed.len().min(name.len()) >= 3 && (name.starts_with(&typed) || typed.starts_with(&name));
        (distance <= name.len().max(typed.len()) / 3 || shortened).then_some(distance)
    };
    names.into_iter().filter_map(|name| Some((slips(name)?, name))).min_by_key(|found| found.0).map(|found| found.1)
}

/// Whether text looks like a connection string with a password, which no message may repeat.
pub fn may_hold_password(text: &str) -> bool {
    let text = text.to_ascii_lowercase();
    let follows = |first: &str, then: char| text.split_once(first).is_some_and(|(_, rest)| rest.contains(then));
    follows("password", '=') || follows("://", '@')
}

/// Users' text, short enough to quote.
pub(crate) fn excerpt(text: &str) -> String {
    if may_hold_password(text) {
        return "…".to_owned();
    }
    match text.char_indices().nth(EXCERPT_CHARS) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

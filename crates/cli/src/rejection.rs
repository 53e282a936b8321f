//! Bad input, shown with the lines that it is in.

use std::fmt;

use pghorizon_scenario::{Problem, Problems, may_hold_password};

use crate::output::{Text, style};

/// A longer line is cut short where it is quoted.
const QUOTED_CHARS: usize = 160;

/// Every problem of one input. `main` prints each with its line, and exits with status 2.
#[derive(Debug)]
pub struct Rejection {
    source: String,
    /// Each with the text of its line.
    problems: Vec<(Problem, String)>,
}

impl Rejection {
    pub fn new(source: &str, text: &str, problems: Problems) -> Self {
        let lines: Vec<&str> = text.lines().collect();
        let quote = |problem: Problem| {
            let line = problem.line.and_then(|line| lines.get(line.checked_sub(1)?)).unwrap_or(&"");
            let line = if may_hold_password(line) { "" } else { line };
            (problem, line.trim().chars().take(QUOTED_CHARS).collect())
        };
        Self { source: source.to_owned(), problems: problems.0.into_iter().map(quote).collect() }
    }

    pub fn report(&self) -> Text {
        let mut text = Text::default();
        for (problem, quoted) in &self.problems {
            let line = problem.line.map_or(String::new(), |line| format!(", line {line}"));
            let path = if problem.path.is_empty() { String::new() } else { format!("{}: ", problem.path) };
            text.styled(style::BAD, "error: ").plain(&format!("{}{line}: {path}", self.source));
            text.styled(style::BOLD, &problem.message).plain("\n");
            if let Some(line) = problem.line.filter(|_| !quoted.is_empty()) {
                text.styled(style::DIM, &format!("{line:>5} | ")).plain(quoted).plain("\n");
            }
            if let Some(fix) = &problem.fix {
                text.styled(style::GOOD, "  fix: ").plain(fix).plain("\n");
            }
        }
        text
    }
}

impl fmt::Display for Rejection {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.problems.iter().try_for_each(|(problem, _)| writeln!(f, "{}: {problem}", self.source))
    }
}

impl std::error::Error for Rejection {}

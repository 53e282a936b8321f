//! Editing the scenario: by its fields, and as text.
//!
//! The inspector has no list of fields of its own. It lays out whatever `pghorizon_scenario::fields` lists.

mod control;
mod event;
pub mod faults;
mod fold;
mod inspector;
mod tables;
mod text;
mod workers;

use pghorizon_scenario::{Problem, Problems};

pub use self::inspector::Inspector;
pub use self::text::TextView;

/// Problems as they read at a field, which already shows where it is.
fn cause(problems: &Problems, own_path: &str) -> String {
    let problem = problems[0].clone();
    let path = if problem.path == own_path { String::new() } else { problem.path.clone() };
    in_prose(&problem.at(None, path))
}

/// With quotation marks where a terminal has backticks.
pub fn in_prose(problem: &Problem) -> String {
    let mut marks = ['“', '”'].into_iter().cycle();
    problem.to_string().chars().map(|c| if c == '`' { marks.next().unwrap_or(c) } else { c }).collect()
}

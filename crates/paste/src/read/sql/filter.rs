//! The `WHERE (...)` of a published table.

use pghorizon_scenario::limits::PASTE_FILTER_TOKENS;

use super::cursor::{Cursor, Refusal};
use super::expr::{self, Expr};
use super::keys;
use super::lexer::{Kind, Token};
use crate::reading::keys::Keys;
use crate::reading::{Filter, Table};

/// The built-in functions that people try in filters and that are not immutable.
const MUTABLE: [&str; 9] = [
    "random",
    "now",
    "clock_timestamp",
    "current_date",
    "current_timestamp",
    "current_user",
    "current_setting",
    "nextval",
    "gen_random_uuid",
];

/// Checks a filter as `check_simple_rowfilter_expr` would, as far as the paste describes its table.
pub(super) fn parse(cursor: Cursor, table: Option<&Table>) -> Result<Filter, Refusal> {
    if cursor.rest.is_empty() {
        return Err(cursor.expected("a condition"));
    }
    PASTE_FILTER_TOKENS.check(cursor.rest.len()).map_err(|problem| problem.message)?;
    let mut words = cursor.rest.iter().filter(|token| token.kind == Kind::Word).map(|token| token.value.as_str());
    match words.find(|word| *word == "select" || MUTABLE.contains(word)) {
        Some("select") => return Err("a row filter cannot hold a subquery".to_owned()),
        Some(function) => return Err(format!("a row filter takes only immutable functions, which {function} is not")),
        None => {}
    }
    let text = text(cursor.rest);
    let Some(expr) = expr::parse(cursor) else {
        return Ok(Filter { text, columns: Vec::new(), share: None, keys: Keys::Unknown });
    };
    if expr.is_arithmetic() {
        return Err("a row filter must be true or false, not a number".to_owned());
    }
    let mut columns = Vec::new();
    expr.walk(&mut |part| {
        if let Expr::Column(name) = part {
            columns.push(name.clone());
        }
    });
    columns.sort_unstable();
    columns.dedup();
    let known = table.and_then(|table| table.columns.as_ref());
    if let Some(missing) = known.and_then(|known| columns.iter().find(|column| !known.contains(column))) {
        return Err(format!("column {missing} does not exist"));
    }
    let keys = keys::passing(&expr, &columns);
    Ok(Filter { text, columns, share: keys.share(), keys })
}

/// The same text however it was spaced.
fn text(tokens: &[Token]) -> String {
    let mut text = String::new();
    let mut last: Option<&Token> = None;
    for token in tokens {
        let is_operator = |token: &Token| ["and", "or", "not", "in", "any", "all"].contains(&token.value.as_str());
        let is_call = token.source == "(" && last.is_some_and(|last| last.kind == Kind::Word && !is_operator(last));
        let clings = [")", "]", "[", ",", "::", "."].contains(&token.source) || is_call;
        if !clings && last.is_some_and(|last| !["(", "[", "::", "."].contains(&last.source)) {
            text.push(' ');
        }
        text.push_str(token.source);
        last = Some(token);
    }
    text
}

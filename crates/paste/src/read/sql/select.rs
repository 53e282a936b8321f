//! What the columns of a result hold, from the `SELECT` that was pasted with it.

use super::cursor::Cursor;
use super::lexer::{Kind, Token};
use crate::read::columns::{self, Column, Lsn, Meaning, Unit, heading};

/// A longer statement is not parsed, and its result is read by its headings alone.
const MAX_TOKENS: usize = 2000;
const VIEWS: [&str; 3] = [crate::reading::SLOTS, crate::reading::SENDERS, "pg_stat_activity"];

#[derive(Default)]
pub(crate) struct Query {
    /// The headings that the outermost select list gives; none if it has a `*`.
    pub headings: Vec<String>,
    pub meanings: Vec<Option<Meaning>>,
    /// The aliases of every list, a subquery's too.
    pub aliases: Vec<(String, Meaning)>,
    /// The first of `VIEWS` that it names. Their columns overlap, so headings alone may not tell them apart.
    pub view: Option<&'static str>,
}

pub(super) fn parse(tokens: &[Token]) -> Query {
    let mut query = Query::default();
    if tokens.len() > MAX_TOKENS {
        return query;
    }
    let has_word = |word: &str| tokens.iter().any(|token| token.kind == Kind::Word && token.value == word);
    query.view = tokens.iter().find_map(|token| VIEWS.into_iter().find(|view| *view == token.value));
    let (mut cursor, mut depth) = (Cursor { rest: tokens }, 0);
    while let Some(token) = cursor.next() {
        depth += i32::from(token.source == "(") - i32::from(token.source == ")");
        if token.kind != Kind::Word || token.value != "select" {
            continue;
        }
        let mut outputs = Vec::new();
        for item in items(cursor) {
            let (expression, name) = named(item);
            let meaning = match meaning(expression, &query.aliases) {
                Some(Meaning { column: Column::Size, unit, .. }) if has_word("pg_ls_waldir") => {
                    Some(Meaning { unit, ..Meaning::of(Column::WalBytes) })
                }
                meaning => meaning,
            };
            query
                .aliases
                .extend(meaning.clone().filter(|_| expression.len() < item.len()).map(|it| (name.clone(), it)));
            outputs.push((name, meaning, item.last().is_some_and(|last| last.source == "*")));
        }
        if depth == 0 && outputs.iter().all(|(.., is_star)| !is_star) {
            (query.headings, query.meanings) = outputs.into_iter().map(|(name, meaning, _)| (name, meaning)).unzip();
        }
    }
    query
}

/// The items of the select list at a cursor.
fn items<'a>(mut cursor: Cursor<'a>) -> Vec<&'a [Token<'a>]> {
    cursor.eat("distinct");
    let mut items = Vec::new();
    loop {
        let (item, mut depth) = (cursor.item().rest, 0);
        let from = item.iter().position(|token| {
            depth += i32::from(token.source == "(") - i32::from(token.source == ")");
            depth == 0 && token.kind == Kind::Word && token.value == "from"
        });
        items.push(&item[..from.unwrap_or(item.len())]);
        if from.is_some() || !cursor.eat(",") {
            return items;
        }
    }
}

/// An item's expression, and the heading that a server gives it.
fn named<'a>(item: &'a [Token<'a>]) -> (&'a [Token<'a>], String) {
    let is_name = |token: &Token| matches!(token.kind, Kind::Word | Kind::QuotedName);
    match item {
        [expression @ .., word, alias] if word.value == "as" && is_name(alias) => (expression, heading(&alias.value)),
        [.., last, alias] if is_name(alias) && alias.value != "end" && (is_name(last) || last.source == ")") => {
            (&item[..item.len() - 1], heading(&alias.value))
        }
        _ => {
            let start = item.iter().take_while(|token| is_name(token) || token.source == ".").last();
            (item, start.map_or_else(String::new, |token| heading(&token.value)))
        }
    }
}

/// `None` for an expression that is not followed here. Its heading may still say what it is.
fn meaning(expression: &[Token], aliases: &[(String, Meaning)]) -> Option<Meaning> {
    let is_qualifier = |at: usize| expression.get(at + 1).is_some_and(|next| next.source == ".");
    let is_type = |at: usize| at > 0 && expression[at - 1].source == "::";
    let words = expression
        .iter()
        .enumerate()
        .filter(|&(at, token)| token.kind == Kind::Word && !is_qualifier(at) && !is_type(at));
    let words: Vec<&str> = words.map(|(_, token)| token.value.as_str()).collect();
    if let [word] = words[..]
        && let Some((_, meaning)) = aliases.iter().find(|(alias, _)| alias == word)
    {
        return Some(meaning.clone());
    }
    let columns: Vec<Column> = words.iter().filter_map(|word| columns::listed(word)).collect();
    let has = |column| columns.contains(&column);
    let mut positions: Vec<Lsn> = Lsn::ALL.into_iter().filter(|&lsn| has(Column::At(lsn))).collect();
    if words.iter().any(|word| word.starts_with("pg_last_wal_")) && !has(Column::At(Lsn::Current)) {
        positions.insert(0, Lsn::Current);
    }
    let is_difference = has(Column::Age) || expression.iter().any(|token| token.source == "-");
    let scale = divisor(expression)?;
    let (bytes, seconds) = (Some(Unit::Bytes(scale)), Some(Unit::Seconds(scale)));
    let (column, unit) = match positions[..] {
        [newer, older] => (Column::Between(newer, older), bytes),
        [only] if columns.len() == 1 && !is_difference && has(Column::At(only)) => (Column::At(only), None),
        [_, ..] => return None,
        [] if is_difference && (has(Column::XactStart) || has(Column::LaterStart)) => (Column::OpenFor, seconds),
        [] if is_difference && has(Column::InactiveSince) => (Column::InactiveFor, seconds),
        [] if has(Column::Age) && has(Column::Xmin) => (Column::XminAge, None),
        [] if has(Column::Age) && has(Column::CatalogXmin) => (Column::CatalogXminAge, None),
        [] if has(Column::Age) && has(Column::Xid) => (Column::XidAge, None),
        [] if has(Column::Age) && words.iter().any(|word| word.ends_with("frozenxid")) => (Column::FrozenAge, None),
        [] if is_difference => return None,
        [] => {
            let sizes = [Column::TableBytes, Column::IndexBytes, Column::DataBytes, Column::SafeWal, Column::Size];
            match (sizes.into_iter().find(|&size| has(size)), &columns[..]) {
                (Some(size), _) => (size, bytes),
                (None, &[Column::Count, ..]) => (Column::Count, None),
                (None, &[only @ (Column::WriteLag | Column::FlushLag | Column::ReplayLag)]) => (only, seconds),
                (None, &[only]) if only != Column::Value && scale == 1.0 => (only, None),
                _ => return None,
            }
        }
    };
    let literal = expression.iter().find(|token| token.kind == Kind::String).filter(|_| column == Column::TableBytes);
    let table = literal.and_then(|literal| Cursor { rest: &super::tokens(&literal.value) }.table().ok());
    Some(Meaning { column, unit, is_guess: false, table })
}

/// What an expression is divided by, as in `/ 1024 / 1024`, `/ (1024 * 1024)` and `/ 1024 ^ 2`. `None` where it is
/// divided by a column, or multiplied.
fn divisor(expression: &[Token]) -> Option<f64> {
    let start = expression.iter().position(|token| token.source == "/").unwrap_or(expression.len());
    let (before, after) = expression.split_at(start);
    if before.windows(2).any(|pair| pair[0].source == "*" && pair[1].source != ")") {
        return None;
    }
    let (mut factors, mut sign, mut is_power) = (Vec::<f64>::new(), "/", false);
    for token in after {
        match (&token.kind, token.value.as_str()) {
            (Kind::Word, "pow" | "power") => is_power = true,
            (Kind::Word, _) if sign != "::" => return None,
            (Kind::Number, digits) if sign == "^" || sign == "," && std::mem::take(&mut is_power) => {
                let base = factors.pop()?;
                factors.push(libm::pow(base, digits.parse().ok()?));
            }
            (Kind::Number, digits) if sign != "," => factors.push(digits.parse().ok()?),
            // What follows any other comma is the precision of a rounding.
            (Kind::Symbol, ",") if !is_power => break,
            (Kind::Symbol, symbol) => sign = symbol,
            _ => {}
        }
    }
    Some(factors.iter().product()).filter(|product| (1.0..1e16).contains(product))
}

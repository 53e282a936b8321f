//! Row filters, parsed far enough to work out which whole-number keys pass.

use super::cursor::Cursor;
use super::lexer::Kind;

const MAX_DEPTH: usize = 60;

/// Binary operators, loosest first. `NOT` binds between the second level and the third.
const LEVELS: [&[&str]; 6] = [
    &["or"],
    &["and"],
    &["=", "<>", "!=", "<=", ">=", "<", ">", "like", "ilike"],
    &["&", "|", "#", "<<", ">>", "||", "->>", "->", "~"],
    &["+", "-"],
    &["*", "/", "%"],
];
const COMPARISON: usize = 2;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Expr {
    Number(i64),
    Column(String),
    /// A string, a fraction or NULL.
    Other,
    /// A function or an operator. `in` takes its subject and then its list.
    Call(String, Vec<Expr>),
}

/// `None` for syntax that is not followed here, such as `CASE`, which a server may well accept.
pub(super) fn parse(mut cursor: Cursor) -> Option<Expr> {
    binary(&mut cursor, 0, 0).filter(|_| cursor.rest.is_empty())
}

fn call<const N: usize>(name: &str, arguments: [Expr; N]) -> Expr {
    Expr::Call(name.to_owned(), arguments.into())
}

fn binary(cursor: &mut Cursor, level: usize, depth: usize) -> Option<Expr> {
    let Some(operators) = LEVELS.get(level) else { return operand(cursor, depth) };
    if level == COMPARISON && depth < MAX_DEPTH && cursor.eat("not") {
        return Some(call("not", [binary(cursor, level, depth + 1)?]));
    }
    let mut left = binary(cursor, level + 1, depth)?;
    if level == COMPARISON {
        return comparison(cursor, left, depth);
    }
    while let Some(operator) = cursor.eat_one(operators) {
        left = call(operator, [left, binary(cursor, level + 1, depth)?]);
    }
    Some(left)
}

fn comparison(cursor: &mut Cursor, subject: Expr, depth: usize) -> Option<Expr> {
    let side = |cursor: &mut Cursor| binary(cursor, COMPARISON + 1, depth);
    let mut negated = cursor.eat_one(&["not", "is not"]);
    let test = if negated == Some("is not") || cursor.eat("is") {
        call(cursor.eat_one(&["null", "true", "false"])?, [subject])
    } else if cursor.eat("between") {
        let low = side(cursor)?;
        cursor.expect("and").ok()?;
        call("between", [subject, low, side(cursor)?])
    } else if cursor.eat("in (") {
        Expr::Call("in".to_owned(), list(cursor, vec![subject], ")", depth)?)
    } else if let Some(form) = cursor.eat_one(&["= any ( array [", "<> all ( array ["]) {
        // This is how a server prints `IN` back.
        let arguments = list(cursor, vec![subject], "]", depth)?;
        cursor.expect(")").ok()?;
        negated = form.starts_with("<>").then_some("not");
        Expr::Call("in".to_owned(), arguments)
    } else if let Some(operator) = cursor.eat_one(LEVELS[COMPARISON]) {
        call(operator, [subject, side(cursor)?])
    } else {
        return negated.is_none().then_some(subject);
    };
    Some(if negated.is_some() { call("not", [test]) } else { test })
}

fn list(cursor: &mut Cursor, mut items: Vec<Expr>, closer: &str, depth: usize) -> Option<Vec<Expr>> {
    while !cursor.eat(closer) {
        items.push(binary(cursor, 0, depth + 1)?);
        cursor.eat(",");
    }
    Some(items)
}

fn operand(cursor: &mut Cursor, depth: usize) -> Option<Expr> {
    let token = cursor.next().filter(|_| depth < MAX_DEPTH)?;
    let expr = match (&token.kind, token.value.as_str()) {
        (Kind::Symbol, "(") => binary(cursor, 0, depth + 1).filter(|_| cursor.eat(")"))?,
        (Kind::Symbol, "-") => call("-", [Expr::Number(0), operand(cursor, depth + 1)?]),
        (Kind::Symbol, "@") => call("abs", [operand(cursor, depth + 1)?]),
        (Kind::Number | Kind::String, text) => text.parse().map_or(Expr::Other, Expr::Number),
        (Kind::Word, "null") => Expr::Other,
        (Kind::Word, truth @ ("true" | "false")) => {
            call("=", [Expr::Number(1), Expr::Number((truth == "true").into())])
        }
        (Kind::Word | Kind::QuotedName, name) => {
            let name = if cursor.eat(".") { &cursor.next()?.value } else { name };
            match cursor.eat("(") {
                true => Expr::Call(name.to_owned(), list(cursor, Vec::new(), ")", depth)?),
                false => Expr::Column(name.to_owned()),
            }
        }
        _ => return None,
    };
    while cursor.eat("::") {
        cursor.next();
        cursor.eat_one(&["varying", "precision", "with time zone", "without time zone"]);
    }
    Some(expr)
}

impl Expr {
    /// Visits it and everything in it.
    pub(super) fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        visit(self);
        if let Self::Call(_, arguments) = self {
            arguments.iter().for_each(|argument| argument.walk(visit));
        }
    }

    /// A call that spreads any key evenly over the integers, negative ones too.
    pub(super) fn is_hash(&self) -> bool {
        matches!(self, Self::Call(name, _) if name.starts_with("hash") || name.ends_with("_hash"))
    }

    pub(super) fn is_arithmetic(&self) -> bool {
        const NUMERIC: [&str; 9] = ["+", "-", "*", "/", "%", "&", "|", "mod", "abs"];
        matches!(self, Self::Number(_)) || matches!(self, Self::Call(name, _) if NUMERIC.contains(&name.as_str()))
    }

    /// Its value when its column, or the hash of it, is `key`. Truth is 1.
    pub(super) fn value(&self, key: Option<i64>) -> Option<i64> {
        let (name, arguments) = match self {
            Self::Number(number) => return Some(*number),
            Self::Other => return None,
            Self::Call(name, arguments) if !self.is_hash() => (name.as_str(), arguments),
            _ => return key,
        };
        let a = arguments.first()?.value(key)?;
        let mut others = arguments[1..].iter().map(|argument| argument.value(key));
        let truth = match name {
            "abs" => return a.checked_abs(),
            "not" | "false" => a == 0,
            "true" => a != 0,
            "null" => false,
            "in" => others.try_fold(false, |found, item| Some(item? == a || found))?,
            "between" => (others.next()??..=others.next()??).contains(&a),
            _ => return operate(name, a, others.next()??),
        };
        Some(truth.into())
    }
}

fn operate(operator: &str, a: i64, b: i64) -> Option<i64> {
    let truth = match operator {
        "+" => return a.checked_add(b),
        "-" => return a.checked_sub(b),
        "*" => return a.checked_mul(b),
        "/" => return a.checked_div(b),
        "%" | "mod" => return a.checked_rem(b),
        "&" => return Some(a & b),
        "and" => a != 0 && b != 0,
        "or" => a != 0 || b != 0,
        "=" => a == b,
        "<>" | "!=" => a != b,
        "<" => a < b,
        "<=" => a <= b,
        ">" => a > b,
        ">=" => a >= b,
        _ => return None,
    };
    Some(truth.into())
}

//! SQL tokens, as PostgreSQL's `scan.l` cuts them.

use winnow::ascii::{digit0, digit1, multispace1, till_line_ending};
use winnow::combinator::{alt, delimited, not, opt, preceded, repeat, terminated};
use winnow::error::EmptyError;
use winnow::prelude::*;
use winnow::token::{any, none_of, one_of, take_until, take_while};

type Parsed<T> = Result<T, EmptyError>;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Kind {
    /// A keyword or a bare name, in lower case.
    Word,
    QuotedName,
    String,
    Number,
    /// A number with letters after it, such as `60s`.
    Junk,
    Symbol,
}

#[derive(Clone, Debug)]
pub(super) struct Token<'a> {
    pub kind: Kind,
    /// With its quotes and escapes undone.
    pub value: String,
    pub source: &'a str,
}

/// Passes over white space and comments, and says whether a line ended there.
pub(super) fn skip_gap(input: &mut &str) -> bool {
    let piece = alt((multispace1.void(), ("--", till_line_ending).void(), block_comment));
    repeat::<_, _, (), EmptyError, _>(0.., piece).take().parse_next(input).is_ok_and(|gap: &str| gap.contains('\n'))
}

/// The next token; `None` at the end, and at a quote or comment that never closes.
pub(super) fn token<'a>(input: &mut &'a str) -> Option<Token<'a>> {
    let start = *input;
    let strings = alt((escaped_string, unicode_quoted('\''), dollar_string));
    let symbols =
        alt((alt(["::", "<>", "!=", "<=", ">=", "||", "<<", ">>", "->>", "->"]), preceded(not(opening), any.take())));
    let parsed = alt((
        unicode_quoted('"').map(|name| (Kind::QuotedName, name)),
        strings.map(|text| (Kind::String, text)),
        (number, word).take().map(|junk: &str| (Kind::Junk, junk.to_owned())),
        number.map(|number| (Kind::Number, number.replace('_', ""))),
        word.map(|word| (Kind::Word, word.to_ascii_lowercase())),
        symbols.map(|symbol: &str| (Kind::Symbol, symbol.to_owned())),
    ))
    .with_taken()
    .parse_next(input);
    let Ok(((kind, value), source)) = parsed else {
        *input = start;
        return None;
    };
    Some(Token { kind, value, source })
}

fn opening(input: &mut &str) -> Parsed<()> {
    alt(("'", "\"", "/*", dollar_tag)).void().parse_next(input)
}

fn is_name_part(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || !c.is_ascii()
}

fn word<'a>(input: &mut &'a str) -> Parsed<&'a str> {
    let first = one_of(|c: char| is_name_part(c) && !c.is_ascii_digit());
    (first, take_while(0.., |c| is_name_part(c) || c == '$')).take().parse_next(input)
}

fn number<'a>(input: &mut &'a str) -> Parsed<&'a str> {
    let whole = (digit1, repeat::<_, _, (), _, _>(0.., ('_', digit1)));
    let mantissa = alt(((whole, opt(('.', digit0))).void(), ('.', digit1).void()));
    (mantissa, opt((one_of(['e', 'E']), opt(one_of(['+', '-'])), digit1))).take().parse_next(input)
}

fn quoted<'a>(quote: char) -> impl Parser<&'a str, String, EmptyError> {
    delimited(quote, repeat(0.., alt((none_of(quote), (quote, quote).value(quote)))), quote)
}

/// With or without `U&` before it.
fn unicode_quoted<'a>(quote: char) -> impl Parser<&'a str, String, EmptyError> {
    alt((preceded((one_of(['u', 'U']), '&'), quoted(quote)).verify_map(|text| unescape_unicode(&text)), quoted(quote)))
}

/// A backslash only protects the next character here: no value that the model uses has `\n` or the like.
fn escaped_string(input: &mut &str) -> Parsed<String> {
    let character = alt((preceded('\\', any), "''".value('\''), none_of('\'')));
    delimited((one_of(['e', 'E']), '\''), repeat(0.., character), '\'').parse_next(input)
}

fn dollar_tag<'a>(input: &mut &'a str) -> Parsed<&'a str> {
    ('$', take_while(0.., is_name_part), '$').take().parse_next(input)
}

fn dollar_string(input: &mut &str) -> Parsed<String> {
    let tag = dollar_tag(input)?;
    terminated(take_until(0.., tag), tag).map(str::to_owned).parse_next(input)
}

pub(super) fn block_comment(input: &mut &str) -> Parsed<()> {
    "/*".parse_next(input)?;
    let mut depth = 1;
    while depth > 0 {
        depth += alt(("/*".value(1), "*/".value(-1), any.value(0))).parse_next(input)?;
    }
    Ok(())
}

/// The escapes of `U&"..."`: `\XXXX`, `\+XXXXXX` and `\\`.
fn unescape_unicode(name: &str) -> Option<String> {
    let hex = |digits| take_while(digits, |c: char| c.is_ascii_hexdigit());
    let code =
        alt((preceded('+', hex(6)), hex(4))).verify_map(|hex| char::from_u32(u32::from_str_radix(hex, 16).ok()?));
    repeat::<_, _, _, EmptyError, _>(0.., alt((none_of('\\'), preceded('\\', alt(('\\', code)))))).parse(name).ok()
}

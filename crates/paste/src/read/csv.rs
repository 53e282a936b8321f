//! Cells between separators, quoted as in CSV. Tables, csvlog and array literals all have them.

use winnow::combinator::{alt, delimited, repeat, separated};
use winnow::error::EmptyError;
use winnow::prelude::*;
use winnow::token::{none_of, take_till, take_while};

/// One line of CSV.
pub(super) fn cells(line: &str, separator: char) -> Option<Vec<String>> {
    let inside = repeat(0.., alt((none_of('"'), "\"\"".value('"'))));
    let quoted = delimited((take_while(0.., ' '), '"'), inside, ('"', take_while(0.., ' ')));
    let cell = alt((quoted, take_till(0.., separator).map(str::to_owned))).map(|cell: String| cell.trim().to_owned());
    separated::<_, _, _, _, EmptyError, _, _>(1.., cell, separator).parse(line).ok()
}

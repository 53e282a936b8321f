//! Row filters, as `pg_get_expr` writes them.

/// The conditions that a filter joins with AND. `None` unless it is one expression that psql and the server will read
/// alike: a record is text that anyone may have edited.
pub(super) fn conjuncts(filter: &str) -> Option<Vec<&str>> {
    let (mut depth, mut quote, mut previous) = (0_usize, None, ' ');
    let (mut ands, mut is_wrapped) = (Vec::new(), filter.starts_with('('));
    for (at, c) in filter.char_indices() {
        match (quote, previous, c) {
            (_, _, '\0') => return None,
            (Some(open), ..) => quote = (c != open).then_some(open),
            // A prefix, as in E'…', changes what a backslash means.
            (None, _, '\'' | '"') if previous.is_alphanumeric() || previous == '&' => return None,
            (None, _, '\'' | '"') => quote = Some(c),
            (None, _, ';' | '\\' | '$' | '`') | (None, '-', '-') | (None, '/', '*') => return None,
            (None, _, '(') => depth += 1,
            (None, _, ')') => {
                depth = depth.checked_sub(1)?;
                is_wrapped &= depth > 0 || at + 1 == filter.len();
            }
            (None, ..) if depth == 1 && filter[at..].starts_with(" AND ") => ands.push(at),
            _ => {}
        }
        previous = c;
    }
    if depth > 0 || quote.is_some() || filter.is_empty() {
        return None;
    } else if ands.is_empty() || !is_wrapped {
        return Some(vec![filter]);
    }
    let starts = [1].into_iter().chain(ands.iter().map(|at| at + " AND ".len()));
    starts.zip(ands.iter().copied().chain([filter.len() - 1])).map(|(start, end)| filter.get(start..end)).collect()
}

/// What any of some filters passes, as conditions to join with AND. The shares of an earlier split are left out where
/// they add up to all rows, for which `is_never_null` must hold of their key.
pub(super) fn union(filters: &[Vec<&str>], is_never_null: impl Fn(&str) -> bool) -> Vec<String> {
    let Some(first) = filters.first() else { return Vec::new() };
    let common = (0..first.len()).take_while(|&at| filters.iter().all(|it| it.get(at) == Some(&first[at]))).count();
    let rests: Vec<&[&str]> = filters.iter().map(|it| &it[common..]).collect();
    let is_everything = rests.iter().any(|rest| rest.is_empty())
        || key_of_all_remainders(&rests).or_else(|| key_of_all_ranges(&rests)).is_some_and(is_never_null);
    let any = (!is_everything).then(|| {
        let each: Vec<_> = rests.iter().map(|rest| rest.join(" AND ")).collect();
        format!("({})", each.join(" OR "))
    });
    first[..common].iter().map(|it| (*it).to_owned()).chain(any).collect()
}

/// `(abs((id % 3)) = 0)` and the others. A bigint's has `(3)::bigint`.
fn key_of_all_remainders<'a>(shares: &[&[&'a str]]) -> Option<&'a str> {
    let parts = shares.len();
    let (left, _) = shares[0][0].rsplit_once(" = ")?;
    let divided = left.strip_prefix("(abs((")?.strip_suffix("))")?;
    let key = divided.strip_suffix(&format!(" % {parts}")).or(divided.strip_suffix(&format!(" % ({parts})::bigint")))?;
    (0..parts).all(|part| shares.contains(&&[format!("{left} = {part})").as_str()][..])).then_some(key)
}

/// `(id < 5)`, `(id >= 5) AND (id < 9)`, `(id >= 9)`.
fn key_of_all_ranges<'a>(shares: &[&[&'a str]]) -> Option<&'a str> {
    let below = |condition: &'a str| condition.strip_prefix('(')?.split_once(" < ");
    let (key, mut end) = shares.iter().find_map(|share| below(share[0]).filter(|_| share.len() == 1))?;
    for _ in 1..shares.len() {
        let from = format!("({key} >= {end}");
        match shares.iter().find(|share| share[0] == from)? {
            [_] => return Some(key),
            [_, next] => end = below(next).filter(|(own, _)| *own == key)?.1,
            _ => return None,
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    fn joined(filters: &[&str]) -> String {
        let filters: Vec<_> = filters.iter().map(|it| conjuncts(it).unwrap()).collect();
        union(&filters, |key| key == "id").join(" AND ")
    }

    #[test]
    fn shares_that_add_up_to_all_rows_are_left_out() {
        assert_eq!(joined(&["(abs((id % 2)) = 1)", "(abs((id % 2)) = 0)"]), "");
        let kept = [
            "((a = 'x AND y'::text) AND (abs((id % (2)::bigint)) = 0))",
            "((a = 'x AND y'::text) AND (abs((id % (2)::bigint)) = 1))",
        ];
        assert_eq!(joined(&kept), "(a = 'x AND y'::text)");
        assert_eq!(joined(&["((id >= 5) AND (id < 9))", "(id < 5)", "(id >= 9)"]), "");
    }

    #[test]
    fn shares_that_miss_some_rows_still_withhold_them() {
        assert_eq!(joined(&["((id % 2) = 0)", "((id % 2) = 1)"]), "(((id % 2) = 0) OR ((id % 2) = 1))");
        for gappy in [
            ["(abs((id % 3)) = 0)", "(abs((id % 3)) = 1)"],
            ["(abs((nullable % 2)) = 0)", "(abs((nullable % 2)) = 1)"],
            ["(id < 5)", "(id >= 6)"],
            ["(id < 5)", "((id >= 5) AND (id < 9))"],
        ] {
            assert!(joined(&gappy).contains(" OR "), "{gappy:?}");
        }
    }

    #[test]
    fn only_one_expression_is_a_filter() {
        for text in
            ["true); DROP TABLE t", "true) OR (true", "a \\! ls", "a -- b", "a /* b", "E'\\'' '", "'open", "$$", ""]
        {
            assert_eq!(conjuncts(text), None, "{text}");
        }
        assert_eq!(conjuncts("(\"a;b\" ~ '\\d; --$'::text)").map(|it| it.len()), Some(1));
        assert_eq!(conjuncts("(a AND b) OR (c AND d)").map(|it| it.len()), Some(1));
    }
}

//! Names and text in SQL. Whatever they hold, they stay on one line and stay what they are.

/// The keywords that cannot stand bare as a name (`kwlist.h`: reserved, and reserved but for types and functions).
const RESERVED: &str = "all analyse analyze and any array as asc asymmetric authorization binary both case cast check \
    collate collation column concurrently constraint create cross current_catalog current_date current_role \
    current_schema current_time current_timestamp current_user default deferrable desc distinct do else end except \
    false fetch for foreign freeze from full grant graph_table group having ilike in initially inner intersect into is \
    isnull join lateral leading left like limit localtime localtimestamp natural not notnull null offset on only or \
    order outer overlaps placing primary references returning right select session_user similar some symmetric \
    system_user table tablesample then to trailing true union unique user using variadic verbose when where window \
    with";

pub fn identifier(name: &str) -> String {
    if is_slot_name(name)
        && !name.starts_with(|c: char| c.is_ascii_digit())
        && !RESERVED.split(' ').any(|word| word == name)
    {
        name.to_owned()
    } else {
        quoted(name, '"')
    }
}

pub fn literal(text: &str) -> String {
    quoted(text, '\'')
}

/// Unicode escapes keep out control characters, backslashes whose meaning a setting could change, and dollar signs
/// that could end a `DO` block.
fn quoted(text: &str, quote: char) -> String {
    let is_plain = |c: char| c == ' ' || c.is_ascii_graphic() && !matches!(c, '\\' | '$') || c.is_alphanumeric();
    let escape = |c: char| match c {
        _ if c == quote => format!("{c}{c}"),
        _ if is_plain(c) => c.to_string(),
        // No name or string can hold a zero byte.
        _ => format!("\\+{:06X}", if c == '\0' { 0xFFFD } else { u32::from(c) }),
    };
    let prefix = if text.chars().all(is_plain) { "" } else { "U&" };
    format!("{prefix}{quote}{}{quote}", text.chars().map(escape).collect::<String>())
}

pub fn is_slot_name(name: &str) -> bool {
    !name.is_empty() && name.chars().all(|c| matches!(c, 'a'..='z' | '0'..='9' | '_'))
}

/// The nearest name that a slot may have.
pub fn slot_name(name: &str) -> String {
    let slot: String =
        name.chars().map(|c| if c.is_ascii_alphanumeric() { c.to_ascii_lowercase() } else { '_' }).collect();
    if slot.starts_with("pg_") || slot == "none" { format!("slot_{slot}") } else { slot }
}

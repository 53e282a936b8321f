//! Connection strings, as they may be written into a script.

use std::collections::BTreeMap;

use winnow::ascii::multispace0;
use winnow::combinator::{alt, delimited, preceded, repeat, terminated};
use winnow::token::{any, none_of, take_till};
use winnow::{Parser, Result};

use super::slot_name;

/// A stand-in that nobody could take for a real one.
pub fn blank_connection(node: &str) -> String {
    format!("host={}_HOST dbname=DATABASE user=USER", slot_name(node).to_ascii_uppercase())
}

/// The strings by node, and a warning for each that had a password.
pub fn without_passwords(connections: &BTreeMap<String, String>) -> (BTreeMap<String, String>, Vec<String>) {
    let (mut kept, mut warnings) = (BTreeMap::new(), Vec::new());
    for (node, given) in connections {
        let given = given.trim();
        let bare = if given.starts_with("postgres") && given.contains("://") { Some(uri(given)) } else { pairs(given) };
        match &bare {
            Some((_, false)) => {}
            Some((_, true)) => warnings.push(format!(
                "The password for server {node} is left out of the SQL. Put it in the password file of whatever \
                 connects to {node}."
            )),
            None => warnings.push(format!(
                "The connection string for server {node} is left out: it is not valid for \
                libpq."
            )),
        }
        kept.extend(bare.map(|(bare, _)| (node.clone(), bare)));
    }
    (kept, warnings)
}

/// `sslpassword` and `oauth_client_secret` are secrets too.
fn is_secret(key: &str) -> bool {
    ["password", "secret", "scram_"].iter().any(|word| key.to_ascii_lowercase().contains(word))
}

/// A URI without its secrets, and whether it had any.
fn uri(given: &str) -> (String, bool) {
    let (scheme, rest) = given.split_once("://").unwrap_or_default();
    let (user, rest) =
        rest.rsplit_once('@').filter(|(user, _)| !user.contains('?') || !user.contains('=')).unwrap_or(("", rest));
    let name = user.split(':').next().unwrap_or_default();
    let (place, query) = rest.split_once('?').unwrap_or((rest, ""));
    let kept: Vec<_> = query.split('&').filter(|pair| !is_secret(pair.split('=').next().unwrap_or(pair))).collect();
    let kept = kept.join("&");
    let [at, mark] = [(name, "@"), (&kept, "?")].map(|(text, sign)| if text.is_empty() { "" } else { sign });
    (format!("{scheme}://{name}{at}{place}{mark}{kept}"), name != user || kept != query)
}

/// The same for `key=value` pairs, read as `conninfo_parse` reads them.
fn pairs(given: &str) -> Option<(String, bool)> {
    fn pair<'a>(input: &mut &'a str) -> Result<&'a str> {
        let text =
            |is_end: fn(char) -> bool| repeat::<_, _, (), _, _>(0.., alt((preceded('\\', any), none_of(is_end))));
        let key = terminated(take_till(1.., |c: char| c == '=' || c.is_whitespace()), (multispace0, '=', multispace0));
        terminated(key, alt((delimited('\'', text(|c| c == '\''), '\''), text(char::is_whitespace)))).parse_next(input)
    }
    let all: Vec<(&str, &str)> = repeat(0.., terminated(pair.with_taken(), multispace0)).parse(given).ok()?;
    let kept: Vec<&str> = all.iter().filter(|(key, _)| !is_secret(key)).map(|(_, pair)| *pair).collect();
    Some((kept.join(" "), kept.len() < all.len()))
}

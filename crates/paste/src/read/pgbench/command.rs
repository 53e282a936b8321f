//! A pgbench command line, which stands in for a summary that was cut off.

use crate::read::values::count;
use crate::reading::PgbenchRun;

const LONG_OPTIONS: [(&str, char); 8] = [
    ("client", 'c'),
    ("jobs", 'j'),
    ("time", 'T'),
    ("rate", 'R'),
    ("builtin", 'b'),
    ("file", 'f'),
    ("select-only", 'S'),
    ("skip-some-updates", 'N'),
];
const TAKES_VALUE: &str = "bcDfFhIjLMpPRstTU";

/// What the options say of the run that follows.
pub(super) fn parse(line: &str) -> Option<PgbenchRun> {
    let mut words = line.split_whitespace().map(|word| word.trim_matches(['`', '"', '\'']));
    words.find(|word| word.trim_end_matches(".exe").rsplit(['/', '\\', '$', '#', '>']).next() == Some("pgbench"))?;
    let mut words = words.take_while(|word| !["|", "&&", ";"].contains(word)).peekable();
    let mut run = PgbenchRun { script: Some("tpcb-like"), clients: Some(1.0), ..PgbenchRun::default() };
    let mut has_options = false;
    while let Some(word) = words.next() {
        if let Some(long) = word.strip_prefix("--") {
            let (name, value) = long.split_once('=').unwrap_or((long, words.peek().unwrap_or(&"")));
            if let Some(&(_, letter)) = LONG_OPTIONS.iter().find(|(known, _)| *known == name) {
                apply(&mut run, letter, value);
            }
        } else if let Some(letters) = word.strip_prefix('-').filter(|letters| !letters.is_empty()) {
            for (at, letter) in letters.char_indices() {
                let attached = &letters[at + letter.len_utf8()..];
                apply(&mut run, letter, if attached.is_empty() { words.peek().unwrap_or(&"") } else { attached });
                if TAKES_VALUE.contains(letter) {
                    break;
                }
            }
        } else {
            continue;
        }
        has_options = true;
    }
    has_options.then_some(run)
}

fn apply(run: &mut PgbenchRun, option: char, value: &str) {
    let builtin = || ["tpcb-like", "simple-update", "select-only"].into_iter().find(|name| name.starts_with(value));
    match option {
        'c' => run.clients = count(value),
        'j' => run.threads = count(value),
        'T' => run.duration_s = count(value),
        'R' => run.throttled = true,
        'S' => run.script = Some("select-only"),
        'N' => run.script = Some("simple-update"),
        'f' => run.script = Some("custom"),
        'b' => run.script = builtin().or(Some("custom")),
        _ => {}
    }
}

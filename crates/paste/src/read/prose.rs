//! What the text around the results says: which server they are from, when they were taken, and a few facts.

use std::collections::BTreeSet;

use pghorizon_scenario::Setting;

use super::lines::Lines;
use super::row::Row;
use super::{Reader, conf, times, values};
use crate::reading::{Member, Role};

/// What people call a server, with the name that it goes by here and its role.
const SERVERS: [(&str, &str, Option<Role>); 7] = [
    ("publisher source master primary provider upstream", "publisher", Some(Role::Publisher)),
    ("subscriber target destination downstream", "subscriber", Some(Role::Subscriber)),
    ("standby replica", "standby", None),
    ("first 1st", "first", None),
    ("second 2nd other", "second", None),
    ("third 3rd", "third", None),
    ("fourth 4th", "fourth", None),
];
/// A longer line is a sentence that happens to mention a server or a time.
const MOST_WORDS: usize = 12;

/// The time of results that have none of their own.
#[derive(Default)]
pub(super) struct Clock {
    time_s: Option<f64>,
    /// The results that have been given this time. If one of them comes again, it is a later sample.
    timed: BTreeSet<(usize, String)>,
    /// Whether this source's times follow their results, once its first result has shown.
    trails: Option<bool>,
}

impl Clock {
    pub(super) fn set(&mut self, time_s: f64) {
        self.time_s = Some(time_s);
        self.timed.clear();
    }

    pub(super) fn time_s(&self) -> Option<f64> {
        self.time_s
    }

    /// Takes the time after a result that ends at `end`, if the first result had none before it and the text ends in
    /// one.
    pub(super) fn look_ahead(&mut self, lines: &Lines, end: usize) {
        let stamp_at = |at| lines.text(at).and_then(stamp_s);
        let after = (end..end + 3).find_map(stamp_at);
        let ends_in_one = || (lines.last_index().saturating_sub(1)..=lines.last_index()).find_map(stamp_at).is_some();
        if *self.trails.get_or_insert_with(|| self.time_s.is_none() && after.is_some() && ends_in_one()) {
            self.time_s = after;
            self.timed.clear();
        }
    }

    pub(super) fn time_of_result(&mut self, server: usize, row: &Row) -> Option<f64> {
        let headings = row.fields().iter().map(|field| &*field.heading).collect();
        self.time_s.take_if(|_| !self.timed.insert((server, headings)));
        self.time_s
    }
}

/// The time on a short line, such as `date` or `\watch` prints.
fn stamp_s(line: &str) -> Option<f64> {
    (line.split_whitespace().nth(MOST_WORDS).is_none() && !line.contains(['|', '=']) && !super::log::is_entry(line))
        .then(|| times::time_in(line))?
}

fn words(line: &str) -> Vec<&str> {
    line.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty()).collect()
}

impl Reader {
    /// Whether a line that no other reader knows says anything.
    pub(super) fn read_prose(&mut self, line: &str) -> bool {
        let lower = line.to_ascii_lowercase();
        let words = words(&lower);
        let has = |wanted: &[&str]| words.iter().any(|word| wanted.contains(word));
        let says_inactive =
            has(&["slot", "slots"]) && has(&["inactive"]) && !has(&["no", "not", "none", "if", "whether"]);
        if says_inactive {
            self.reading.says_slots_are_inactive =
                Some(self.evidence("The text says that slots are inactive".to_owned()));
        }
        if let Some(cluster) = line.strip_prefix("+ Cluster: ") {
            self.cluster = cluster.split(' ').next().map(str::to_owned);
            return true;
        }
        let is_heading = self.read_heading(line);
        let facts = [self.read_mentioned_settings(line, &words), self.read_disk_use(line)];
        is_heading || says_inactive || facts.iter().any(Option::is_some)
    }

    /// Whether a line or a comment says when or where the results after it were taken.
    pub(super) fn read_heading(&mut self, line: &str) -> bool {
        let time_s = stamp_s(line);
        time_s.into_iter().for_each(|time_s| self.clock.set(time_s));
        self.read_marker(line, &words(&line.to_ascii_lowercase())).is_some() || time_s.is_some()
    }

    /// `On the publisher:`, `-- subscriber` or `On node db1:`.
    fn read_marker(&mut self, line: &str, words: &[&str]) -> Option<()> {
        let is_comment = line.starts_with("--") || line.starts_with('#');
        let is_heading =
            line.ends_with(':') && words.len() <= MOST_WORDS || words.len() == 1 && !line.starts_with("# -");
        let points = words.windows(2).any(|pair| ["on", "from", "at"].contains(&pair[0]) && pair[1] != "a");
        (is_heading || is_comment && points && words.len() <= MOST_WORDS / 2).then_some(())?;
        let is_named = |word: &&str| ["node", "server", "host"].contains(word);
        let mut called = SERVERS.into_iter().filter(|(names, _, role)| {
            let at = words.iter().position(|word| names.split(' ').any(|name| name == *word));
            // "The first" is a server only where the sentence points at it.
            at.is_some_and(|at| {
                role.is_some() || names.starts_with("standby") || points && words.get(at + 1).is_none_or(is_named)
            })
        });
        let (name, role) = match (words, called.next(), called.next()) {
            (["on" | "from" | "at", kind, name], ..) if is_named(kind) => (*name, None),
            (_, Some((_, name, role)), None) => (name, role),
            _ => return None,
        };
        // An export says where each of its statements runs.
        self.current.is_none_or(|server| !self.reading.servers[server].is_exported).then_some(())?;
        let server = self.server_labelled(&format!("called {name}"));
        self.reading.servers[server].role = role;
        (self.current, self.is_marked) = (Some(server), true);
        self.database.clear();
        Some(())
    }

    /// `` `name = value` `` in a sentence, or a setting that is said to be at its default.
    fn read_mentioned_settings(&mut self, line: &str, words: &[&str]) -> Option<()> {
        let quoted = line
            .split('`')
            .skip(1)
            .step_by(2)
            .filter(|code| code.split_once('=').is_some_and(|(name, _)| conf::is_known(name.trim())));
        let mut count = quoted.filter(|code| self.read_conf_line(code)).count();
        for (at, setting) in words.iter().enumerate().filter_map(|(at, word)| Some((at, Setting::find(word)?))) {
            let is_filler = |word: &&&str| ["is", "at", "its", "the", "left", "still"].contains(*word);
            let field = setting.field(pghorizon_scenario::Section::Node);
            if let (Some(&"default"), Some(default)) =
                (words[at + 1..].iter().take(5).find(|it| !is_filler(it)), field.and_then(|it| it.default))
            {
                let server = self.server();
                self.read_setting(server, setting.name(), default);
                count += 1;
            }
        }
        (count > 0).then_some(())
    }

    /// What `du -sh pg_wal` prints.
    fn read_disk_use(&mut self, line: &str) -> Option<()> {
        let (size, path) = line.split_once(['\t', ' '])?;
        let is_wal = ["pg_wal", "pg_xlog"].iter().any(|name| path.trim_end_matches('/').ends_with(name));
        let wal_bytes = Some(values::size_bytes(size).filter(|_| is_wal && !path.trim().contains(' '))?);
        let evidence = self.evidence(format!("{size} pg_wal"));
        self.reading.members.push(Member { name: "the server".to_owned(), wal_bytes, evidence, ..Member::default() });
        Some(())
    }
}

//! Reads pasted text. Each line goes to the first reader that knows it, so one paste can mix every kind.

mod columns;
mod conf;
mod csv;
mod lines;
mod log;
mod pgbench;
mod prose;
mod rates;
mod row;
mod sql;
mod table;
mod ties;
mod times;
mod values;
mod views;

use std::collections::{BTreeMap, BTreeSet};

use pghorizon_scenario::limits;

pub(crate) use self::conf::DIAGNOSED;
use self::lines::Lines;
pub(crate) use self::views::SAME_SAMPLE_S;
use crate::reading::{Evidence, Place, Reading, Remark, RemarkKind, Server, Whole};

/// A file, or the contents of the paste box.
#[derive(Clone, Copy, Debug)]
pub struct Source<'a> {
    pub name: &'a str,
    pub text: &'a str,
}

/// Reads whatever the sources hold. `version` is the PostgreSQL version of servers that do not give their own.
pub fn read(sources: &[Source], version: Option<u32>) -> Reading {
    let mut reader = Reader { default_version: version, ..Reader::default() };
    if let Err(problem) = limits::PASTE_BYTES.check(sources.iter().map(|source| source.text.len()).sum()) {
        reader.refuse(format!("There is too much text: {problem}."));
        return reader.reading;
    }
    for source in sources {
        reader.place.file = (sources.len() > 1).then(|| source.name.to_owned());
        reader.read_source(&Lines::new(source.text));
    }
    reader.finish()
}

#[derive(Default)]
struct Reader {
    reading: Reading,
    default_version: Option<u32>,
    place: Place,
    /// The server that statements and settings go to, once one has been needed.
    current: Option<usize>,
    /// What tells each server apart: a name, a system identifier or the database of a prompt.
    labels: Vec<(String, usize)>,
    /// The database of the last prompt, and the version in the last banner or dump header.
    database: String,
    version_seen: Option<u32>,
    pgbench: pgbench::State,
    counters: rates::Counters,
    log: log::State,
    clock: prose::Clock,
    identities: views::Identities,
    heads: views::Heads,
    /// Whether the text has said which server it is about.
    is_marked: bool,
    /// The last SELECT, and whether a result has followed it.
    query: sql::Query,
    query_has_run: bool,
    /// How often each slot or walsender has come in the sample that is being read.
    namesakes: BTreeMap<(&'static str, String), usize>,
    /// The publication that `\dRp+` is describing, and the heading of the list that it has reached.
    described: Option<(String, &'static str)>,
    /// The cluster in the title of a cluster manager's list.
    cluster: Option<String>,
    unclosed_quotes: usize,
    unclosed_json: usize,
    /// The limit on retention, from the drafts that made it a setting.
    draft_limit_ms: Option<u32>,
    /// What the last comment of an export said of the subscriptions after it.
    whole: Option<Whole>,
    ignored: Ignored,
    said: BTreeSet<String>,
    unlisted_remarks: usize,
}

/// What one source holds that is not modelled.
#[derive(Default)]
struct Ignored {
    lines: Vec<usize>,
    settings: BTreeSet<String>,
    statements: BTreeSet<String>,
    options: BTreeSet<String>,
    columns: BTreeSet<String>,
}

impl Reader {
    fn read_source(&mut self, lines: &Lines) {
        self.leave_server();
        (self.clock, self.heads, self.query) = Default::default();
        let mut index = 0;
        while let (Some(line), Some(text)) = (lines.line(index), lines.text(index)) {
            self.place.line = Some(line.number);
            if let Some(database) = &line.prompt {
                self.enter_database(database);
                (self.query, self.described) = Default::default();
            }
            index = self.read_at(lines, index, text).unwrap_or_else(|| {
                self.ignored.lines.push(line.number);
                index + 1
            });
        }
        self.end_run();
        self.place.line = None;
        self.report_ignored();
    }

    /// Reads what begins at a line, and returns the line to go on from.
    fn read_at(&mut self, lines: &Lines, index: usize, text: &str) -> Option<usize> {
        if let Some(next) = self.read_log_entry(lines, index) {
            return Some(next);
        }
        if let Some(table) = table::parse(lines, index, &self.query.headings, &mut self.unclosed_json) {
            self.clock.look_ahead(lines, table.end);
            self.read_table(table.records);
            return Some(table.end);
        }
        if let Some(next) = self.read_sql(lines, index) {
            return Some(next);
        }
        let is_known = self.read_surroundings(text)
            || self.read_pgbench_line(text)
            || self.read_pgbench_log_line(text)
            || self.read_description(text, lines.text(index + 1).unwrap_or_default()).is_some()
            || self.read_prose(text)
            || self.read_yaml_line(text)
            || self.read_conf_line(text)
            || text.starts_with("$ ");
        is_known.then_some(index + 1)
    }

    /// Comments, banners and psql's own lines, some of which say where the text comes from.
    fn read_surroundings(&mut self, text: &str) -> bool {
        if let Some(directive) = text.strip_prefix("-- pghorizon:") {
            self.read_directive(directive);
        } else if text == "-- PostgreSQL database dump" {
            self.leave_server();
        } else if let Some(version) = text.strip_prefix("-- Dumped from database version ") {
            self.version_seen = values::major_version(version);
        } else if let Some(banner) = text.strip_prefix("psql (") {
            self.leave_server();
            self.version_seen = values::major_version(banner.rsplit("server ").next().unwrap_or(banner));
        } else if let Some(target) = text.strip_prefix("\\c ").or_else(|| text.strip_prefix("\\connect ")) {
            self.enter_database(target.split_whitespace().next().unwrap_or_default());
        } else {
            let is_comment = text.starts_with("--") || text.starts_with('#');
            // Scripts keep their results in comments, and root's prompt looks like one.
            if is_comment && !self.read_pgbench_line(text.trim_start_matches(['#', '-', ' '])) {
                self.read_heading(text);
            }
            let is_psqls = text.starts_with("List of ") || text == "VACUUM" || table::is_row_count(text);
            return is_comment || is_psqls || text.starts_with('\\') || text.chars().all(|c| "+-=|".contains(c));
        }
        true
    }

    fn leave_server(&mut self) {
        (self.current, self.version_seen, self.is_marked) = (None, None, false);
        self.database.clear();
        self.whole = None;
        self.labels.retain(|(label, _)| !label.starts_with("database "));
    }

    fn enter_database(&mut self, database: &str) {
        if database.is_empty() || database == self.database || self.current_name().is_some() {
            return;
        }
        let left = std::mem::replace(&mut self.database, database.to_owned());
        // The first prompt under a heading is that of the server which it names.
        self.is_marked &= left.is_empty();
        if self.is_marked {
            return;
        }
        if let Some(server) = self.current.take() {
            self.labels.retain(|(label, labelled)| *labelled != server || !label.starts_with("database "));
            self.labels.push((format!("database {left}"), server));
        }
        self.current = self.labelled(&format!("database {database}"));
    }

    fn current_name(&self) -> Option<&str> {
        self.reading.servers[self.current?].name.as_deref()
    }

    fn labelled(&self, label: &str) -> Option<usize> {
        self.labels.iter().find(|(known, _)| known == label).map(|&(_, server)| server)
    }

    /// The server with this label, which is added if it is new.
    fn server_labelled(&mut self, label: &str) -> usize {
        self.labelled(label).unwrap_or_else(|| {
            let server = self.add_server();
            if self.labels.len() < limits::PASTE_SERVERS.max {
                self.labels.push((label.to_owned(), server));
            }
            server
        })
    }

    /// The server that the text is now about.
    fn server(&mut self) -> usize {
        let server = self.current.unwrap_or_else(|| self.add_server());
        *self.current.insert(server)
    }

    fn add_server(&mut self) -> usize {
        if self.reading.servers.len() < limits::PASTE_SERVERS.max {
            let version = self.version_seen.or(self.default_version);
            self.reading.servers.push(Server { version, ..Server::default() });
        } else {
            self.refuse(format!("There are too many servers: {}.", limits::PASTE_SERVERS.passed()));
        }
        self.reading.servers.len() - 1
    }

    fn report_ignored(&mut self) {
        let Ignored { lines, settings, statements, options, columns } = std::mem::take(&mut self.ignored);
        for (kind, names) in [("Settings", settings), ("Statements", statements), ("Subscription options", options)] {
            if !names.is_empty() {
                self.ignore(format!("{kind} that the model does not use: {}.", crate::words::list(&names)));
            }
        }
        if !columns.is_empty() {
            self.ignore(format!("Columns that are not used: {}.", columns.into_iter().collect::<Vec<_>>().join(", ")));
        }
        if let others @ 1.. = std::mem::take(&mut self.log.others) {
            self.ignore(format!(
                "{} in the server log about neither replication nor VACUUM.",
                crate::words::counted(others, "message")
            ));
        }
        if !lines.is_empty() {
            let spans = lines.chunk_by(|a, b| a + 1 == *b).map(|span| match span {
                [first, .., last] => format!("{first}-{last}"),
                _ => span[0].to_string(),
            });
            let noun = if lines.len() == 1 { "line" } else { "lines" };
            self.ignore(format!("Not recognised: {noun} {}.", crate::words::list(spans)));
        }
    }

    fn finish(mut self) -> Reading {
        self.place = Place::default();
        self.end_logs();
        self.derive_rates();
        self.drop_publications_repeated_by_standbys();
        self.find_publishers();
        self.find_splits();
        self.guess_partitions();
        self.check_publications();
        self.check_subscriptions();
        if self.unlisted_remarks > 0 {
            let message = format!("{} more not listed: {}.", self.unlisted_remarks, limits::PASTE_REMARKS.passed());
            self.reading.remarks.push(Remark::new(RemarkKind::Warning, message));
        }
        self.reading
    }

    fn evidence(&self, text: String) -> Evidence {
        Evidence { place: self.place.clone(), text }
    }

    fn remark(&mut self, kind: RemarkKind, message: String) {
        // A remark about a column would otherwise be repeated for every row and sample.
        if kind != RemarkKind::Refused && !self.said.insert(message.clone()) {
            return;
        }
        if self.reading.remarks.len() < limits::PASTE_REMARKS.max {
            self.reading.remarks.push(Remark { place: self.place.clone(), ..Remark::new(kind, message) });
        } else {
            self.unlisted_remarks += 1;
        }
    }

    fn refuse(&mut self, message: impl Into<String>) {
        self.remark(RemarkKind::Refused, message.into());
    }

    fn warn(&mut self, message: impl Into<String>) {
        self.remark(RemarkKind::Warning, message.into());
    }

    fn assume(&mut self, message: impl Into<String>) {
        self.remark(RemarkKind::Assumed, message.into());
    }

    fn ignore(&mut self, message: impl Into<String>) {
        self.remark(RemarkKind::Ignored, message.into());
    }
}

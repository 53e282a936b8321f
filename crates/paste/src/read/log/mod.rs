//! Server logs: text under any line prefix, csvlog and jsonlog. Logged statements are passed over unread.

mod messages;
mod vacuum;

use std::collections::BTreeMap;

use super::columns::Column;
use super::lines::Lines;
use super::row::Row;
use super::{Reader, csv, table, times};
use crate::reading::{Failure, LogEntry, Logged, Place};

const LEVELS: [&str; 8] = ["LOG", "ERROR", "FATAL", "PANIC", "WARNING", "NOTICE", "INFO", "DEBUG"];
/// The parts that follow a message.
const PARTS: [&str; 6] = ["DETAIL", "HINT", "CONTEXT", "STATEMENT", "QUERY", "LOCATION"];
/// No `log_line_prefix` is longer.
const MAX_PREFIX_BYTES: usize = 400;
/// How many entries back a worker's exit is matched. A shutdown can stop many workers before the first has exited.
const RECENT: usize = 100;
/// The most lines that one record of csvlog is looked for in.
const MAX_CSV_LINES: usize = 20;

/// One message, with the parts that follow it.
#[derive(Default)]
struct Entry {
    place: Place,
    at_s: Option<f64>,
    pid: Option<u32>,
    level: String,
    message: String,
    detail: String,
    hint: String,
    context: String,
}

#[derive(Default)]
pub(super) struct State {
    /// The last start of each worker, by its pid, or by none where the prefix has none.
    starts: BTreeMap<Option<u32>, LogEntry>,
    /// The table that a VACUUM before 15 said that it was on.
    vacuumed: Option<String>,
    /// The number of entries about neither replication nor VACUUM.
    pub others: usize,
}

impl Reader {
    /// Reads the entry that begins at a line, and returns the line after it.
    pub(super) fn read_log_entry(&mut self, lines: &Lines, index: usize) -> Option<usize> {
        let (mut entry, end) = text_entry(lines, index).or_else(|| csv_entry(lines, index))?;
        entry.place = self.place.clone();
        // Scripts log what pgbench prints, at these levels.
        let may_be_other = ["INFO", "DEBUG"].contains(&entry.level.as_str());
        if !self.add_entry(&entry) {
            let lines = entry.message.lines().filter(|line| may_be_other && self.read_pgbench_line(line));
            self.log.others += usize::from(lines.count() == 0);
        }
        Some(end)
    }

    /// Whether it is a record of jsonlog, or of a table of the log.
    pub(super) fn read_logged_row(&mut self, row: &Row) -> bool {
        let Some(level) = row.under("error_severity") else { return false };
        let text = |heading| row.under(heading).unwrap_or_default().to_owned();
        let entry = Entry {
            place: self.place.clone(),
            at_s: row.under("log_time").or(row.peek(Column::Time)).and_then(times::time_in),
            pid: row.under("process_id").or(row.peek(Column::Pid)).and_then(|pid| pid.parse().ok()),
            level: level.to_owned(),
            message: text("message"),
            detail: text("detail"),
            hint: text("hint"),
            context: text("context"),
        };
        self.log.others += usize::from(!self.add_entry(&entry));
        true
    }

    /// Returns whether the entry is about replication or VACUUM.
    fn add_entry(&mut self, entry: &Entry) -> bool {
        if self.read_vacuum(entry) {
            return true;
        }
        let (pid, is_last) =
            (messages::worker_pid(entry).or(entry.pid), |it: &LogEntry| self.reading.log.last() == Some(it));
        // With no pid, only a start just before an error says whose error it is.
        let start = self.log.starts.get(&pid).filter(|start| pid.is_some() || is_last(start));
        let Some(mut logged) = messages::understand(entry, start) else { return false };
        // A worker that is told to end exits with the same code as one that fails.
        let was_told = || {
            self.reading
                .log
                .iter()
                .rev()
                .take(RECENT)
                .any(|it| it.event == Logged::WorkerEnded && it.pid.is_none_or(|own| Some(own) == pid))
        };
        if matches!(logged.event, Logged::Failed { cause: Failure::Exit, .. }) && was_told() {
            return true;
        }
        (logged.server, logged.pid) = (self.server_of_results(), pid);
        if logged.event == Logged::WorkerStarted {
            self.log.starts.insert(pid, logged.clone());
        }
        self.reading.log.push(logged);
        true
    }
}

/// Whether a line is a message of a server.
pub(super) fn is_entry(line: &str) -> bool {
    split(line).is_some()
}

/// The prefix, the level or the name of a part, and the text.
fn split(line: &str) -> Option<(&str, &str, &str)> {
    let colons = line[..line.floor_char_boundary(MAX_PREFIX_BYTES)].match_indices(": ");
    let (prefix, level, text) = colons.map(|(at, _)| line.split_at(at)).find_map(|(before, after)| {
        let prefix = before.trim_end_matches(|c: char| c.is_ascii_uppercase());
        let word = &before[prefix.len()..];
        let level = LEVELS.into_iter().chain(PARTS).find(|level| word.ends_with(level))?;
        Some((prefix, level, after[1..].trim_start()))
    })?;
    let is_other =
        ["pgbench", "client ", "--", "'"].iter().any(|mark| prefix.starts_with(mark)) || prefix.contains('\'');
    // `log_error_verbosity = verbose` puts the SQLSTATE first.
    let is_state =
        |code: &str| code.len() == 5 && code.starts_with(|c: char| c.is_ascii_digit() || c == 'X' || c == 'P');
    let text =
        text.split_once(": ").filter(|(code, _)| is_state(code) && *code != "PANIC").map_or(text, |(_, text)| text);
    (!is_other && !prefix.starts_with('{') && !is_csv(prefix)).then_some((prefix, level, text))
}

fn text_entry(lines: &Lines, index: usize) -> Option<(Entry, usize)> {
    let (first, indent) = (lines.text(index)?, lines.line(index)?.indent);
    let (prefix, level, message) = match split(first) {
        Some(parts) => parts,
        // People often paste VACUUM's lines without the message that they belong to.
        None => ("", "INFO", vacuum::is_part(first).then_some(first)?),
    };
    let mut entry =
        Entry { at_s: times::time_in(prefix), pid: pid_in(prefix), level: level.to_owned(), ..Entry::default() };
    let (mut part, mut end) = (level, index + 1);
    entry.add(part, message);
    for (line, text) in lines.output(end) {
        match split(text) {
            Some((_, next, text)) if PARTS.contains(&next) => {
                part = next;
                entry.add(part, text);
            }
            Some(_) if line.indent <= indent || !["STATEMENT", "QUERY"].contains(&part) => break,
            _ if line.indent > indent && !table::is_rule(lines.text(end + 1).unwrap_or_default()) => {
                entry.add(part, text)
            }
            _ if text.contains("#011") || text.starts_with("Key ") || vacuum::is_part(text) => entry.add(part, text),
            _ => break,
        }
        end += 1;
    }
    Some((entry, end))
}

impl Entry {
    fn add(&mut self, part: &str, line: &str) {
        let text = match part {
            "DETAIL" => &mut self.detail,
            "HINT" => &mut self.hint,
            "CONTEXT" => &mut self.context,
            "STATEMENT" | "QUERY" | "LOCATION" => return,
            _ => &mut self.message,
        };
        text.extend((!text.is_empty()).then_some('\n'));
        text.push_str(line);
    }
}

/// `[123]`, `[123-1]` or `pid=123`.
fn pid_in(prefix: &str) -> Option<u32> {
    let mut marked = prefix.split('[').skip(1).map(|rest| rest.split([']', '-']).next());
    let named = || prefix.split_once("pid=")?.1.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok();
    marked.find_map(|digits| digits?.parse().ok()).or_else(named)
}

fn is_csv(line: &str) -> bool {
    line.split_once(',').is_some_and(|(time, rest)| times::timestamp_s(time).is_some() && rest.starts_with([',', '"']))
}

/// The fields of csvlog have been in this order since 9.0.
fn csv_entry(lines: &Lines, index: usize) -> Option<(Entry, usize)> {
    lines.text(index).filter(|line| is_csv(line))?;
    let (mut record, mut quotes) = (Vec::new(), 0);
    for (_, text) in lines.output(index).take(MAX_CSV_LINES) {
        record.push(text);
        quotes += text.matches('"').count();
        if quotes % 2 == 0 {
            break;
        }
    }
    let cells = csv::cells(&record.join("\n"), ',')?;
    let [time, _, _, pid, _, _, _, _, _, _, _, level, _, message, detail, hint, _, _, context, ..] = &cells[..] else {
        return None;
    };
    let [level, message, detail, hint, context] = [level, message, detail, hint, context].map(String::clone);
    let (at_s, pid, place) = (times::timestamp_s(time), pid.parse().ok(), Place::default());
    LEVELS
        .contains(&level.as_str())
        .then(|| (Entry { place, at_s, pid, level, message, detail, hint, context }, index + record.len()))
}

/// The text between two others.
fn between<'a>(text: &'a str, before: &str, after: &str) -> Option<&'a str> {
    Some(text.split_once(before)?.1.split_once(after)?.0)
}

/// The whole number that ends where some words begin, or begins where they end.
fn number_before(text: &str, words: &str) -> Option<f64> {
    super::values::count(text.split_once(words)?.0.rsplit(|c: char| !c.is_ascii_digit()).next()?)
}

fn number_after(text: &str, words: &str) -> Option<f64> {
    super::values::count(text.split_once(words)?.1.split(|c: char| !c.is_ascii_digit()).next()?)
}

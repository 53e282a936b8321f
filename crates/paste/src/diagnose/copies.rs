//! Initial copies that fail, that are under way, or that a timeout will never let end.

use std::collections::BTreeMap;

use pghorizon_scenario::units::{show_count, show_duration, show_size};

use super::apply::Failures;
use super::finding::{PUBLISHER, SUBSCRIBER};
use super::{Case, Finding, Kind, Link, Severity, queries};
use crate::activity::Facts;
use crate::reading::{Failure, LogEntry, Logged, Role, SyncState, WORKERS};
use crate::words::{MB, counted, list, short_table};

/// No single worker copies faster than this, so a timeout that is shorter than a copy at this rate always ends it.
const FASTEST_ROWS_PER_S: f64 = 2e6;
const FASTEST_BYTES_PER_S: f64 = 500.0 * MB;
/// A copy can be this many times slower, with indexes and a network.
const SLOWEST: f64 = 30.0;
/// A shorter copy is not worth a note.
const LONG_COPY_S: f64 = 600.0;

const NEVER_ENDS: &str =
    "Each attempt starts from the first row and leaves dead rows on the subscriber. The table never becomes ready.";
const ROLE_SETTINGS: &str =
    "SELECT name, setting, unit FROM pg_settings WHERE name IN ('statement_timeout', 'transaction_timeout');";

impl<'a> Link<'a> {
    /// The log of each table's copy.
    fn copy_logs(&self) -> BTreeMap<Option<&'a str>, Vec<&'a LogEntry>> {
        let mut by_table: BTreeMap<_, Vec<&LogEntry>> = BTreeMap::new();
        for entry in self.log.iter().filter(|entry| entry.is_of_copy) {
            // A worker's start names its table without the schema.
            let table = entry.table.as_deref().map(|table| table.rsplit('.').next().unwrap_or(table));
            by_table.entry(table).or_default().push(entry);
        }
        by_table
    }

    /// Each table whose copy is logged from its start to its end, with how long that took.
    pub(crate) fn copy_times_s(&self) -> Vec<(&'a str, f64)> {
        let time_s = |(table, log): (Option<&'a str>, Vec<&LogEntry>)| match log[..] {
            [.., start, end] if start.event == Logged::WorkerStarted && end.event == Logged::CopyFinished => {
                Some((table?, end.at_s? - start.at_s?))
            }
            _ => None,
        };
        self.copy_logs().into_iter().filter_map(time_s).filter(|(_, time_s)| *time_s > 0.0).collect()
    }

    fn pending(&self, state: SyncState) -> f64 {
        self.table_states.iter().filter(|it| it.state == state).map(|it| it.count).sum()
    }

    pub(crate) fn has_tables_to_copy(&self) -> bool {
        !self.copies.is_empty() || self.table_states.iter().any(|it| it.state != SyncState::Ready)
    }
}

impl Case<'_> {
    pub(super) fn copy_findings(&self, link: &Link) -> Vec<Finding> {
        let state = self.failing_copy(link).or_else(|| self.doomed_copy(link)).or_else(|| self.copy_under_way(link));
        state.into_iter().chain(self.finished_copy(link)).collect()
    }

    fn failing_copy(&self, link: &Link) -> Option<Finding> {
        let is_failure = |it: &&LogEntry| {
            matches!(it.event, Logged::Failed { .. } | Logged::Shortage { .. } | Logged::SlotInvalidated { .. })
        };
        let logs = link
            .copy_logs()
            .into_values()
            .filter(|log| log.last().is_some_and(|last| last.event != Logged::CopyFinished));
        let tries: Vec<&LogEntry> = logs
            .map(|log| log.into_iter().filter(is_failure).collect::<Vec<_>>())
            .max_by_key(Vec::len)
            .unwrap_or_default();
        let failures = Failures::of(link, tries, |it| it.sync_errors);
        let shows_states = link.subscriber().is_some_and(|server| self.reading.servers[server].shows_sessions)
            || !link.table_states.is_empty();
        let has_worker = link.copies.iter().any(|copy| copy.view == WORKERS);
        let severity = match failures.entry {
            _ if shows_states && !link.has_tables_to_copy() => return None,
            _ if failures.entry.is_some() || failures.is_rising() => Severity::Problem,
            _ if failures.count.is_none_or(|count| count == 0.0)
                || !link.has_tables_to_copy() && link.is_caught_up() =>
            {
                return None;
            }
            _ if link.has_tables_to_copy() && !has_worker => Severity::Problem,
            _ => Severity::Unknown,
        };
        let unready = || {
            Some(list(
                link.table_states
                    .iter()
                    .filter(|it| it.state < SyncState::Waiting)
                    .filter_map(|it| it.table.as_deref())
                    .map(short_table),
            ))
        };
        let table = failures
            .entry
            .and_then(|it| it.table.as_deref())
            .map(|it| short_table(it).to_owned())
            .or_else(unready)
            .filter(|it| !it.is_empty());
        let whose = if link.name == super::links::UNNAMED { String::new() } else { format!(" for {}", link.name) };
        let title = format!("The copy of {}{whose}", table.as_deref().unwrap_or("a table"));
        let finding = match failures.entry.map(|entry| &entry.event) {
            Some(Logged::Shortage { setting }) => self.shortage(link, setting, &format!("{title} fails"), true),
            Some(Logged::SlotInvalidated { .. }) => {
                let text = format!(
                    "{title} has lost its slot. Take the table out of the subscription, empty it and add it again."
                );
                Finding::problem(Kind::CopyFailing, link.name, text).outlook("The table never becomes ready.")
            }
            _ => {
                let verb = if severity == Severity::Problem { "fails" } else { "has failed" };
                Finding::new(
                    severity,
                    Kind::CopyFailing,
                    link.name,
                    format!("{title} {verb}{}.", failures.in_words(link)),
                )
                .outlook(NEVER_ENDS)
            }
        };
        let finding = failures.add_to(finding, link).shown_by(link.table_states.iter().map(|it| &it.evidence));
        Some(match failures.cause() {
            Some(Failure::Timeout { setting }) if *setting != "wal_receiver_timeout" => {
                self.lift_timeout(finding, link, setting)
            }
            _ if finding.sql.is_empty() => {
                finding.confirm(&self.called(SUBSCRIBER, link.subscriber()), queries::TABLE_STATES)
            }
            _ => finding,
        })
    }

    /// A copy runs as one statement on the publisher, under the timeouts of the subscription's user.
    fn doomed_copy(&self, link: &Link) -> Option<Finding> {
        let subscription = link.subscription.filter(|it| it.copy_data == Some(true) || link.has_tables_to_copy())?;
        let publications: Vec<_> = subscription
            .publications
            .iter()
            .filter_map(|name| self.reading.publication_for(subscription, name))
            .collect();
        let publisher = link.publisher().or(publications.first().map(|it| it.server));
        let timeout = |name| {
            Some((
                name,
                self.setting(publisher, Role::Publisher, name)?,
                self.number(publisher, Role::Publisher, name).filter(|ms| *ms > 0.0)? / 1e3,
            ))
        };
        let (name, setting, timeout_s) = ["statement_timeout", "transaction_timeout"]
            .into_iter()
            .filter_map(timeout)
            .min_by(|a, b| a.2.total_cmp(&b.2))?;
        let least_s = |facts: &Facts| {
            (facts.rows.unwrap_or_default() / FASTEST_ROWS_PER_S)
                .max(facts.bytes.unwrap_or_default() / FASTEST_BYTES_PER_S)
        };
        let is_due = |table: &str| match link.table_states[..] {
            [] => publications.iter().any(|it| self.reading.carries(it, table)),
            _ => link.table_states.iter().any(|it| it.state != SyncState::Ready && it.table.as_deref() == Some(table)),
        };
        let (table, facts) = self.largest.iter().copied().find(|(table, _)| is_due(table))?;
        let (severity, verdict) = match least_s(facts) {
            seconds if seconds > timeout_s => {
                (Severity::Problem, "cannot be copied in that time, so its copy is cancelled at every attempt")
            }
            seconds if seconds * SLOWEST > timeout_s => (Severity::Unknown, "may take longer to copy"),
            _ => return None,
        };
        let size = facts
            .rows
            .map(|rows| format!("{} rows", show_count(rows)))
            .or(facts.bytes.map(show_size))
            .unwrap_or_default();
        let text = format!(
            "The publisher's {name} is {}. Table {}, with {size}, {verdict}.",
            show_duration(timeout_s),
            short_table(table)
        );
        let finding = Finding::new(severity, Kind::CopyFailing, link.name, text)
            .outlook(NEVER_ENDS)
            .figure("timeout_s", Some(timeout_s))
            .figure("rows", facts.rows)
            .shown_by([&setting.evidence].into_iter().chain(facts.sample.map(|it| &it.evidence)));
        Some(self.lift_timeout(finding, link, name))
    }

    fn lift_timeout(&self, finding: Finding, link: &Link, setting: &str) -> Finding {
        finding
            .confirm(
                &format!("{}, as the subscription's user", self.called(PUBLISHER, link.publisher())),
                ROLE_SETTINGS,
            )
            .or_else(
                "To turn the timeout off for that user alone",
                &format!("ALTER ROLE CURRENT_USER SET {setting} = 0;"),
                "That user's other sessions then have no such limit either.",
            )
    }

    fn copy_under_way(&self, link: &Link) -> Option<Finding> {
        let is_open = |(_, log): &(Option<&str>, Vec<&LogEntry>)| {
            log.last().is_some_and(|last| last.event == Logged::WorkerStarted)
        };
        let logged: Vec<_> = link
            .copy_logs()
            .into_iter()
            .filter(is_open)
            .filter(|_| link.table_states.is_empty() && link.workers.is_empty())
            .collect();
        (link.has_tables_to_copy() || !logged.is_empty()).then_some(())?;
        let states = [
            (SyncState::Copying, "copying"),
            (SyncState::CatchingUp, "catching up"),
            (SyncState::Waiting, "waiting"),
            (SyncState::Ready, "ready"),
        ];
        let counts = states.map(|(state, word)| (link.pending(state), word));
        let at_once = [WORKERS, crate::reading::SLOTS, crate::reading::SENDERS]
            .map(|view| link.copies.iter().filter(|it| it.view == view).count());
        let detail = match counts.iter().map(|(count, _)| count).sum::<f64>() {
            0.0 => format!(
                "{} being copied",
                counted(at_once.into_iter().max().unwrap_or_default().max(logged.len()), "table")
            ),
            _ => list(counts.iter().filter(|(count, _)| *count > 0.0).map(|(count, word)| format!("{count} {word}"))),
        };
        let whose = if link.name == super::links::UNNAMED {
            "An initial copy".to_owned()
        } else {
            format!("The initial copy of {}", link.name)
        };
        let text = format!("{whose} is under way: {detail}. The paste does not show whether it is making progress.");
        let evidence = link.table_states.iter().map(|it| &it.evidence).chain(link.copies.iter().map(|it| &it.evidence));
        let finding = Finding::new(Severity::Unknown, Kind::InitialCopy, link.name, text)
            .outlook("While a table is copied, its slot keeps WAL and both servers keep dead rows.")
            .shown_by(evidence.chain(logged.iter().flat_map(|(_, log)| log.last()).flat_map(|it| &it.evidence)))
            .confirm(
                &self.called(SUBSCRIBER, link.subscriber()),
                "SELECT now(), relid::regclass, tuples_processed FROM pg_stat_progress_copy;",
            );
        let counted = counts.into_iter().filter(|_| !link.table_states.is_empty());
        Some(counted.fold(finding, |finding, (count, word)| {
            finding.figure(&format!("tables_{}", word.replace(' ', "_")), Some(count))
        }))
    }

    fn finished_copy(&self, link: &Link) -> Option<Finding> {
        let (table, time_s) =
            link.copy_times_s().into_iter().max_by(|a, b| a.1.total_cmp(&b.1)).filter(|(_, it)| *it >= LONG_COPY_S)?;
        let facts = self.table_named(table);
        let bytes = facts.and_then(|facts| facts.bytes);
        let rate = bytes.map_or(String::new(), |bytes| {
            format!(": {} at {}/min", show_size(bytes), show_size(bytes / time_s * 60.0))
        });
        let finding = Finding::new(
            Severity::Note,
            Kind::InitialCopy,
            table,
            format!("The copy of {table} took {}{rate}.", show_duration(time_s)),
        )
        .outlook("A new copy would take as long, and the publisher would keep all the WAL written meanwhile.")
        .figure("copy_s", Some(time_s))
        .figure("table_bytes", bytes)
        .figure("copy_bytes_per_s", bytes.map(|bytes| bytes / time_s))
        .shown_by(facts.and_then(|it| it.sample).map(|it| &it.evidence));
        let log = link.copy_logs().remove(&Some(table)).unwrap_or_default();
        Some(
            finding
                .shown_by(log.iter().flat_map(|it| &it.evidence))
                .confirm(&self.called(SUBSCRIBER, link.subscriber()), queries::TABLE_STATES),
        )
    }
}

/// The largest tables, largest first. There are at most 100, since each subscription searches them.
pub(super) fn largest<'a>(tables: &'a [crate::activity::Tables<'a>]) -> Vec<(&'a str, &'a Facts<'a>)> {
    let size = |facts: &Facts| facts.bytes.or(facts.rows.map(|rows| rows * 100.0)).unwrap_or_default();
    let mut all: Vec<(&str, &Facts)> = tables.iter().flatten().map(|(name, facts)| (*name, facts)).collect();
    all.sort_by(|a, b| size(b.1).total_cmp(&size(a.1)));
    all.truncate(100);
    all
}

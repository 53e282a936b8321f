//! Limits on workers, slots, origins and walsenders that have run out.

use std::collections::BTreeMap;

use super::apply::Failures;
use super::finding::{PUBLISHER, SAME_SERVER, SUBSCRIBER};
use super::{Case, Finding, Kind, Link, Severity, queries};
use crate::reading::{LogEntry, Logged, Role};
use crate::words::counted;

const WORKERS: &str = "max_logical_replication_workers";
const DEFAULT_WORKERS: f64 = 4.0;
/// `max_sync_workers_per_subscription` by default.
const COPIES_AT_ONCE: f64 = 2.0;

impl Case<'_> {
    /// For a subscription with no apply worker.
    pub(super) fn starved(&self, link: &Link) -> Option<Finding> {
        let is_shortage = |entry: &&LogEntry| matches!(entry.event, Logged::Shortage { .. }) && !entry.is_of_copy;
        let own = link.log.iter().copied().rfind(|it| {
            !it.is_of_copy && !matches!(it.event, Logged::Failed { cause: crate::reading::Failure::Exit, .. })
        });
        let is_down = link.is_connected() == Some(false);
        let has_failed = link.errors.last().is_some_and(|it| it.apply_errors > Some(0.0))
            || own.is_some_and(|it| matches!(it.event, Logged::Failed { .. }));
        let is_failing = has_failed
            && Failures::of(link, Vec::new(), |it| it.apply_errors).rise.is_none_or(|(errors, _)| errors > 0.0);
        let unnamed = || self.last_shortage.filter(|_| is_down && !is_failing);
        let logged = own.filter(is_shortage).filter(|_| link.is_connected() != Some(true)).or_else(unnamed);
        let setting = match logged.map(|entry| &entry.event) {
            Some(Logged::Shortage { setting }) => setting,
            _ if is_down && self.spare_workers(link.subscriber()?)? < 0.0 => WORKERS,
            _ => return None,
        };
        let finding = self.shortage(link, setting, &format!("{} has no worker", link.title()), false);
        Some(
            finding
                .shown_by(logged.into_iter().flat_map(|it| &it.evidence).chain(link.worker().map(|it| &it.evidence))),
        )
    }

    /// `effect` is a clause.
    pub(super) fn shortage(&self, link: &Link, setting: &str, effect: &str, is_for_copy: bool) -> Finding {
        let (role, run_on, server) = match setting {
            "max_replication_slots" | "max_wal_senders" => (Role::Publisher, PUBLISHER, link.publisher()),
            _ => (Role::Subscriber, SUBSCRIBER, link.subscriber()),
        };
        let known = self.setting(server, role, setting);
        let limit = known.map_or(String::new(), |it| format!(", which is {}", it.setting));
        let (what, sql) = match setting {
            "max_replication_slots" => ("slot", queries::SLOTS.to_owned()),
            "max_wal_senders" => ("walsender", queries::SENDERS.to_owned()),
            "max_active_replication_origins" => ("origin", "SELECT roname FROM pg_replication_origin;".to_owned()),
            _ => ("worker", queries::workers(super::links::UNNAMED)),
        };
        let a = if what == "origin" { "an" } else { "a" };
        let why = if is_for_copy { format!(" Each table's copy needs {a} {what} of its own.") } else { String::new() };
        let text = format!(
            "{effect}: all {what}s are in use. Their number is limited by {setting}{limit}.{why} Free some, or raise \
             the limit."
        );
        let number = known.and_then(|it| it.setting.parse::<f64>().ok());
        let more = number.map_or("N".to_owned(), |limit| (2.0 * limit).max(limit + 4.0).to_string());
        Finding::problem(Kind::Shortage, if link.name.is_empty() { setting } else { link.name }, text)
            .outlook("PostgreSQL retries every few seconds, and fails until one is free.")
            .figure("limit", number)
            .shown_by(known.map(|it| &it.evidence))
            .confirm(&self.called(run_on, server), sql)
            .or_else(
                "To raise it",
                &format!("ALTER SYSTEM SET {setting} = {more};"),
                "The change needs a restart. Raise it on any standby first.",
            )
    }

    /// The workers that a server has left for table copies, once each enabled subscription has its apply worker.
    fn spare_workers(&self, server: usize) -> Option<f64> {
        let is_collected = self.reading.servers[server].collected_at_s.is_some();
        let limit = self.number(Some(server), Role::Subscriber, WORKERS).or(is_collected.then_some(DEFAULT_WORKERS))?;
        let own = self.reading.subscriptions.iter().filter(|it| it.server == server && it.enabled == Some(true));
        Some(limit - own.count() as f64)
    }

    /// Reports the shortages that no subscription's own finding names.
    pub(super) fn judge_shortages(&mut self) {
        let logged = self.reading.log.iter().filter(|entry| entry.subscription.is_none() && !entry.is_of_copy);
        let last: BTreeMap<&str, &LogEntry> = logged
            .filter_map(|it| if let Logged::Shortage { setting } = it.event { Some((setting, it)) } else { None })
            .collect();
        for (setting, entry) in last {
            if !self.findings.iter().any(|it| it.kind == Kind::Shortage && it.text.contains(setting)) {
                let finding = self
                    .shortage(&Link::default(), setting, "A worker or a replication connection cannot start", false)
                    .shown_by(&entry.evidence);
                let is_copying = self.links.iter().any(Link::has_tables_to_copy);
                let severity = if is_copying { Severity::Problem } else { self.severity_of_log() };
                self.findings.push(Finding { severity, run_on: SAME_SERVER.to_owned(), ..finding });
            }
        }
        if self.findings.iter().all(|it| it.kind != Kind::Shortage) {
            self.findings.extend(self.crowded_copies());
        }
    }

    fn crowded_copies(&self) -> Option<Finding> {
        let copying = self.links.iter().find(|link| link.has_tables_to_copy())?;
        let server = copying.subscriber();
        let is_leader = |link: &&Link| {
            link.name != super::links::UNNAMED
                && !link.is_standby()
                && link.subscriber() == server
                && link.subscription.map_or(link.is_connected() == Some(true), |it| it.enabled != Some(false))
        };
        let leaders: Vec<&Link> = self.links.iter().filter(is_leader).collect();
        let is_collected = server.is_some_and(|server| self.reading.servers[server].collected_at_s.is_some());
        let known = self.number(server, Role::Subscriber, WORKERS).or(is_collected.then_some(DEFAULT_WORKERS));
        let (limit, count) = (known.unwrap_or(DEFAULT_WORKERS), leaders.len());
        let spare =
            Some(limit - count as f64).filter(|&spare| spare < COPIES_AT_ONCE && (known.is_some() || spare >= 0.0))?;
        // One copy at a time is no shortage where no table waits for its turn.
        let states = &copying.table_states;
        (states.is_empty() || spare < 1.0 || states.iter().any(|it| it.state == crate::reading::SyncState::Waiting))
            .then_some(())?;
        let left = if spare < 1.0 { "none" } else { "one" };
        let premise = if known.is_some() {
            format!("Of the {limit} workers that {WORKERS} allows")
        } else {
            format!("If {WORKERS} is at its default of {limit}")
        };
        let same = if server.is_none() { ", if they are on one subscriber" } else { "" };
        let text = format!("{premise}, {} leave {left} for all table copies{same}.", counted(count, "apply worker"));
        let severity = if known.is_some() { Severity::Problem } else { Severity::Unknown };
        let finding = Finding::new(severity, Kind::Shortage, WORKERS, text)
            .outlook(if spare < 1.0 {
                "No table is copied."
            } else {
                "Tables are copied one at a time, and one slow copy holds up all the others."
            })
            .figure("limit", Some(limit))
            .figure("apply_workers", Some(count as f64))
            .figure("spare_workers", Some(spare.max(0.0)))
            .shown_by(
                copying.copies.iter().map(|it| &it.evidence).chain(leaders.iter().flat_map(|link| link.evidence())),
            )
            .confirm(&self.called(SUBSCRIBER, server), queries::setting(WORKERS));
        let enough = format!("ALTER SYSTEM SET {WORKERS} = {};", count as f64 + 2.0 * COPIES_AT_ONCE);
        Some(finding.or_else(
            "To raise it",
            &enough,
            "The change needs a restart, and max_worker_processes must be higher still.",
        ))
    }
}

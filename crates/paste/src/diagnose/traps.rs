//! Settings and schemas that are valid, but do harm.

use std::collections::BTreeSet;

use pghorizon_scenario::units::{show_duration, show_whole};

use super::finding::{PRIMARY, PUBLISHER, SAME_SERVER, SUBSCRIBER};
use super::{Case, Finding, Kind, Link, Severity, queries};
use crate::export::identifier;
use crate::reading::{Counter, Logged, PgbenchRun, Publication, Role, Server};
use crate::words::{list, short_table};

/// A scan of fewer rows than this takes under a millisecond.
const SLOW_SCAN_ROWS: f64 = 10_000.0;
const LONG_DELAY_S: f64 = 120.0;
const MOST_TABLES: usize = 5;
/// Bounds the searches whose cost grows with the square of the paste.
const MOST_EXAMINED: usize = 1000;

impl Case<'_> {
    pub(super) fn judge_settings(&mut self) {
        let mut findings: Vec<Finding> = self
            .links
            .iter()
            .flat_map(|link| [self.synchronous_subscriber(link), self.missing_publication(link)])
            .flatten()
            .collect();
        for (index, server) in self.reading.servers.iter().enumerate() {
            findings.extend(
                [self.failover_slots(index, server), self.hanging_commits(index, server)].into_iter().flatten(),
            );
            findings.extend(self.traps(index, server));
        }
        if findings.iter().all(|it| it.kind != Kind::FailoverSlotsWait) {
            let logged = self.logged(|event| *event == Logged::StandbySlotAwaited).pop();
            let finding = logged.and_then(|entry| {
                Some(failover_wait(entry.slot.as_deref()?, "which is missing or inactive").shown_by(&entry.evidence))
            });
            findings.extend(finding.map(|finding| Finding { severity: self.severity_of_log(), ..finding }));
        }
        findings.extend(self.identities());
        self.findings.extend(findings);
    }

    fn synchronous_subscriber(&self, link: &Link) -> Option<Finding> {
        let subscription = link.subscription.filter(|_| self.is_synchronous(link))?;
        let setting = |name| self.setting(link.publisher(), Role::Publisher, name);
        let level = setting("synchronous_commit").map_or("on", |it| it.setting.as_str());
        (!["off", "local"].contains(&level)).then_some(())?;
        let (title, name) = (link.title(), link.name);
        let tps = self
            .reading
            .runs
            .iter()
            .filter(|run| run.is_usable())
            .filter_map(|run: &PgbenchRun| run.tps)
            .reduce(f64::max);
        let shown =
            ["synchronous_standby_names", "synchronous_commit"].into_iter().filter_map(setting).map(|it| &it.evidence);
        let finding = if level == "on"
            && subscription.synchronous_commit.is_none_or(|own| ["off", "false", "no", "0"].contains(&own))
        {
            let text = format!(
                "{title} is synchronous, but its own synchronous_commit is off. Each commit on the publisher waits for \
                 the subscriber's WAL writer."
            );
            let is_known = subscription.synchronous_commit.is_some() || subscription.copy_data == Some(true);
            Finding::new(
                if is_known { Severity::Problem } else { Severity::Unknown },
                Kind::SynchronousSubscriber,
                name,
                text,
            )
            .outlook("With the default wal_writer_delay, each client gets 3 to 5 TPS.")
            .fix(
                &self.called(SUBSCRIBER, link.subscriber()),
                queries::alter_subscription(name, "SET (synchronous_commit = 'local')"),
                "Apply then waits for one flush at each commit.",
            )
        } else {
            let measured = tps.map_or(String::new(), |tps| {
                format!(" It is not known whether apply can reach pgbench's {} TPS.", show_whole(tps))
            });
            let text = format!(
                "{title} is synchronous, with synchronous_commit = {level} on the publisher. No backlog builds: the \
                 publisher slows to apply's throughput, or less.{measured}"
            );
            Finding::new(
                if tps.is_some() { Severity::Unknown } else { Severity::Note },
                Kind::SynchronousSubscriber,
                name,
                text,
            )
            .outlook("Whenever the subscription stops, every commit on the publisher hangs.")
            .confirm(&self.called(PUBLISHER, link.publisher()), queries::SENDERS)
        };
        Some(finding.figure("measured_tps", tps).shown_by(shown))
    }

    fn missing_publication(&self, link: &Link) -> Option<Finding> {
        let subscription = link.subscription?;
        let publisher = subscription.publisher.filter(|&it| self.reading.servers[it].shows_sessions)?;
        let is_there =
            |name: &&String| self.reading.publication_for(subscription, name).is_some_and(|it| it.server == publisher);
        let missing =
            Some(list(subscription.publications.iter().filter(|name| !is_there(name)))).filter(|it| !it.is_empty())?;
        let database = self.reading.servers[publisher].database.as_deref().unwrap_or_default();
        let text = format!(
            "{} subscribes to {missing}, which database {database} on the publisher does not have. Either the query \
             ran in another database, or those changes never arrive.",
            link.title()
        );
        let finding = Finding::new(Severity::Unknown, Kind::MissingPublication, link.name, text)
            .shown_by([&subscription.evidence]);
        Some(finding.confirm(
            &format!("{}, in the slot's database", self.called(PUBLISHER, Some(publisher))),
            "SELECT pubname FROM pg_publication;",
        ))
    }

    fn failover_slots(&self, index: usize, server: &Server) -> Option<Finding> {
        let setting = server.settings.get("synchronized_standby_slots").filter(|_| server.standby.is_none())?;
        let is_near = |slot: &&crate::reading::FeedSample| slot.server == index || !server.is_identified;
        let state = |name: &str| match self
            .links
            .iter()
            .filter_map(Link::slot)
            .filter(is_near)
            .find(|slot| slot.name == name)
        {
            None => server.is_identified.then_some(("which does not exist", None)),
            Some(slot) if slot.active != Some(false) => None,
            Some(slot) if slot.is_unused => {
                Some(("which is inactive and has no restart_lsn, so no WAL limit ever invalidates it", Some(slot)))
            }
            Some(slot) => Some(("which is inactive", Some(slot))),
        };
        let mut names = setting
            .setting
            .split(',')
            .map(|name| name.trim().trim_matches('"'))
            .filter(|name| !name.is_empty())
            .take(MOST_EXAMINED);
        let (name, (why, slot)) = names.find_map(|name| Some((name, state(name)?)))?;
        Some(failover_wait(name, why).shown_by([&setting.evidence].into_iter().chain(slot.map(|it| &it.evidence))))
    }

    /// Only where every walsender is shown with its state.
    fn hanging_commits(&self, index: usize, server: &Server) -> Option<Finding> {
        let setting = server
            .settings
            .get("synchronous_standby_names")
            .filter(|it| !it.setting.is_empty() && server.standby.is_none())?;
        (!matches!(server.setting("synchronous_commit"), Some("off" | "local"))).then_some(())?;
        let senders: Vec<_> = self
            .links
            .iter()
            .filter_map(Link::sender)
            .filter(|it| it.server == index || !server.is_identified)
            .collect();
        let is_shown = server.shows_sessions || !senders.is_empty();
        let is_async = |it: &&crate::reading::FeedSample| {
            it.sync_state.as_deref().is_some_and(|state| ["async", "potential"].contains(&state))
        };
        (is_shown && senders.iter().all(is_async)).then_some(())?;
        let text = format!("Commits wait for {}, but no walsender is synchronous.", setting.setting);
        let finding = Finding::problem(Kind::CommitsHang, "synchronous_standby_names", text)
            .outlook("Every commit that writes hangs until one of them is streaming.")
            .shown_by([&setting.evidence].into_iter().chain(senders.iter().map(|it| &it.evidence)))
            .confirm(&self.called(PRIMARY, Some(index)), queries::SENDERS);
        let lift = "ALTER SYSTEM SET synchronous_standby_names = '';\nSELECT pg_reload_conf();";
        Some(finding.or_else(
            "To let commits through",
            lift,
            "Commits are then guaranteed only on this server, and a failover may lose them.",
        ))
    }

    fn traps(&self, index: usize, server: &Server) -> Vec<Finding> {
        let has_feedback = server.setting("hot_standby_feedback") == Some("on");
        let delay_s = server.number("recovery_min_apply_delay").unwrap_or_default() / 1e3;
        let rate = |counter| self.reading.rate(index, counter, "").map_or(0.0, |rate| rate.per_s * rate.over_s);
        let is_zero = |name| server.number(name) == Some(0.0);
        let note_or_problem = |is_problem| if is_problem { Severity::Problem } else { Severity::Note };
        let traps = [
            (
                server.setting("autovacuum") == Some("off"),
                Severity::Note,
                "autovacuum",
                "With autovacuum off, dead rows stay until somebody runs VACUUM.".to_owned(),
            ),
            (
                has_feedback && delay_s > 0.0,
                note_or_problem(delay_s >= LONG_DELAY_S),
                "recovery_min_apply_delay",
                format!(
                    "With hot_standby_feedback on, this delayed standby holds back the primary's xmin horizon by \
                    {} at all times.",
                    show_duration(delay_s)
                ),
            ),
            (
                has_feedback && is_zero("wal_receiver_status_interval"),
                Severity::Problem,
                "wal_receiver_status_interval",
                "With wal_receiver_status_interval at 0, a standby never updates its first feedback, which holds back \
                 the primary's xmin horizon indefinitely."
                    .to_owned(),
            ),
            (
                is_zero("wal_sender_timeout"),
                Severity::Note,
                "wal_sender_timeout",
                "With wal_sender_timeout at 0, a worker that is behind confirms nothing until it has caught up, and \
                 its slot keeps that WAL."
                    .to_owned(),
            ),
            (
                is_zero("max_sync_workers_per_subscription"),
                note_or_problem(self.links.iter().any(Link::has_tables_to_copy)),
                "max_sync_workers_per_subscription",
                "With max_sync_workers_per_subscription at 0, no table is ever copied.".to_owned(),
            ),
            (
                rate(Counter::RequestedCheckpoints) >= 2.0,
                Severity::Note,
                "max_wal_size",
                "Several checkpoints were requested ahead of schedule between the samples. If max_wal_size caused \
                 them, raising it would reduce the WAL written."
                    .to_owned(),
            ),
        ];
        let finding = |(_, severity, name, text): (bool, Severity, &str, String)| {
            let finding = Finding::new(severity, Kind::SettingTrap, name, text)
                .shown_by(server.settings.get(name).map(|it| &it.evidence));
            finding.confirm(&self.called(SAME_SERVER, Some(index)), queries::setting(name))
        };
        traps.into_iter().filter(|(applies, ..)| *applies).map(finding).collect()
    }

    /// Tables whose rows apply must scan for, and tables that the publisher cannot update.
    fn identities(&self) -> Vec<Finding> {
        let (mut findings, mut seen) = (Vec::new(), BTreeSet::new());
        let is_keyless = |it: &crate::reading::TableSample| {
            it.relreplident.as_deref() == Some("n")
                || it.relreplident.as_deref() == Some("d") && it.key_columns.as_ref().is_some_and(Vec::is_empty)
        };
        let odd: Vec<_> = self
            .tables
            .iter()
            .enumerate()
            .flat_map(|(server, tables)| tables.iter().map(move |(name, facts)| (server, *name, facts)))
            .filter(|(.., facts)| facts.identity_full || facts.sample.is_some_and(is_keyless))
            .take(MOST_EXAMINED)
            .collect();
        let mut keyless = BTreeSet::new();
        for link in &self.links {
            let Some(subscription) = link.subscription else { continue };
            let updates = |it: &&Publication| it.publish.contains(&"update") || it.publish.contains(&"delete");
            for publication in subscription
                .publications
                .iter()
                .take(MOST_TABLES)
                .filter_map(|name| self.reading.publication_for(subscription, name))
                .filter(updates)
            {
                for &(_, table, facts) in odd.iter().filter(|(server, table, _)| {
                    *server == publication.server && self.reading.carries(publication, table)
                }) {
                    let copy = self.tables[subscription.server]
                        .get(table)
                        .filter(|it| it.indexes == Some(0.0) && it.rows >= Some(SLOW_SCAN_ROWS));
                    if !facts.identity_full {
                        keyless.insert(short_table(table));
                    } else if let Some(copy) = copy.filter(|_| seen.len() < MOST_TABLES && seen.insert(table)) {
                        let is_used =
                            facts.per_s.is_some_and(|rows| rows.updates + rows.deletes > 0.0) && !link.is_caught_up();
                        let (name, rows) = (short_table(table), show_whole(copy.rows.unwrap_or_default()));
                        let text = format!(
                            "Table {name} has REPLICA IDENTITY FULL, and no index on the subscriber. Each update or \
                             delete scans its {rows} rows."
                        );
                        let finding = Finding::new(
                            if is_used { Severity::Problem } else { Severity::Note },
                            Kind::UnindexedIdentity,
                            name,
                            text,
                        )
                        .outlook("A burst of updates to it holds up the whole subscription.")
                        .figure("rows", copy.rows)
                        .shown_by([facts.sample, copy.sample].into_iter().flatten().map(|it| &it.evidence))
                        .confirm(
                            &self.called(SUBSCRIBER, Some(subscription.server)),
                            format!(
                                "SELECT indexdef FROM pg_indexes WHERE tablename = {};",
                                crate::export::literal(table.rsplit('.').next().unwrap_or(table))
                            ),
                        );
                        let index = format!(
                            "CREATE INDEX CONCURRENTLY ON {} ({});",
                            queries::table(table),
                            identifier("a_selective_column")
                        );
                        findings.push(finding.or_else(
                            "From PostgreSQL 16, apply can use any B-tree index",
                            &index,
                            "The index takes disk space, and slows each change a little.",
                        ));
                    }
                }
            }
        }
        findings.extend((!keyless.is_empty()).then(|| {
            let names = list(&keyless);
            let text = format!(
                "These published tables have no replica identity: {names}. The publisher refuses UPDATE \
                and DELETE on them, unless it publishes only inserts."
            );
            Finding::new(Severity::Note, Kind::NoReplicaIdentity, &names, text)
                .confirm(PUBLISHER, "SELECT pubname, pubupdate, pubdelete FROM pg_publication;")
        }));
        findings
    }
}

fn failover_wait(slot: &str, why: &str) -> Finding {
    let text = format!("Failover slots wait for slot {slot}, {why}. It is listed in synchronized_standby_slots.");
    Finding::problem(Kind::FailoverSlotsWait, slot, text)
        .outlook("Their consumers get no changes, and the WAL that they keep grows, until that standby streams.")
        .confirm(PRIMARY, queries::SLOTS)
        .or_else(
            "To unblock them, list only the slots of standbys that are streaming",
            "ALTER SYSTEM SET synchronized_standby_slots = 'SLOTS';\nSELECT pg_reload_conf();",
            "After a failover to a standby that is not listed, a consumer may have commits that the new primary lacks.",
        )
}

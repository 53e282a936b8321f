//! Standbys and disks as a cluster manager lists them, and what a log says of a server as a whole.

use std::collections::BTreeMap;

use pghorizon_scenario::units::show_size;

use super::finding::{PRIMARY, PUBLISHER, SAME_SERVER};
use super::lag::{BEHIND_BYTES, PERHAPS_BEHIND_BYTES};
use super::{Case, Finding, Kind, Severity, queries};
use crate::reading::{Logged, Member, Role};
use crate::words::{MB, counted, list};

/// `pg_wal` is this many times `max_wal_size` only where something keeps WAL.
const WAL_OVERGROWN: f64 = 4.0;
const DEFAULT_MAX_WAL_BYTES: f64 = 1024.0 * MB;
const NEARLY_FULL_PCT: f64 = 85.0;
const RECEIVER: &str = "SELECT status, received_tli, written_lsn, flushed_lsn FROM pg_stat_wal_receiver;";

/// A log message that is a finding by itself.
struct Sign {
    is_one: fn(&Logged) -> bool,
    kind: Kind,
    what: &'static str,
    outlook: &'static str,
    run_on: &'static str,
    sql: &'static str,
}

impl Case<'_> {
    pub(super) fn judge_cluster(&mut self) {
        let latest: BTreeMap<_, &Member> =
            self.reading.members.iter().map(|it| ((&it.cluster, &it.name), it)).collect();
        let leaders: BTreeMap<_, &Member> =
            latest.values().filter(|it| it.is_leader == Some(true)).map(|it| (&it.cluster, *it)).collect();
        let some_stream = latest.values().any(|it| it.state.as_deref() == Some("streaming"));
        let mut following = Vec::new();
        for member in latest.into_values() {
            let standby = (member.is_leader == Some(false))
                .then(|| standby(member, leaders.get(&member.cluster).copied(), some_stream))
                .flatten();
            following.extend(
                (standby.is_none() && member.is_leader == Some(false) && member.lag_bytes.is_some())
                    .then_some(&member.name),
            );
            self.findings.extend(standby.into_iter().chain(self.disk(member)));
        }
        let verb = if following.len() == 1 { "follows" } else { "follow" };
        self.passes.extend((!following.is_empty()).then(|| format!("{} {verb} the leader", list(following))));
        self.findings.extend(self.of_log());
    }

    fn disk(&self, member: &Member) -> Option<Finding> {
        let max_wal_bytes = self.number(None, Role::Publisher, "max_wal_size").map(|megabytes| megabytes * MB);
        let wal_bytes =
            member.wal_bytes.filter(|&bytes| bytes > WAL_OVERGROWN * max_wal_bytes.unwrap_or(DEFAULT_MAX_WAL_BYTES))?;
        let is_full = member.disk_used_pct >= Some(NEARLY_FULL_PCT);
        let is_plain = is_full || max_wal_bytes.is_some() || member.data_bytes.is_some_and(|bytes| wal_bytes > bytes);
        let data =
            member.data_bytes.map_or(String::new(), |bytes| format!(" compared with {} of data", show_size(bytes)));
        let full = member.disk_used_pct.map_or(String::new(), |pct| format!(", and its disk is {pct}% full"));
        let hearsay = self.reading.says_slots_are_inactive.as_ref();
        let cause = match (self.findings.iter().find(|it| it.figures.contains_key("retained_wal_bytes")), hearsay) {
            (Some(finding), _) => format!("{} keeps WAL", finding.subject),
            (None, Some(_)) => "The text says that slots are inactive, and such slots keep all WAL".to_owned(),
            (None, None) => "A slot, a failing archive_command or a large max_wal_size may keep it".to_owned(),
        };
        let limit = self.setting(None, Role::Publisher, "max_slot_wal_keep_size");
        let unlimited =
            if limit.is_some_and(|it| it.setting == "-1") { " max_slot_wal_keep_size sets no limit." } else { "" };
        let text =
            format!("On {}, pg_wal holds {}{data}{full}. {cause}.{unlimited}", member.name, show_size(wal_bytes));
        let finding = Finding::new(
            if is_plain { Severity::Problem } else { Severity::Unknown },
            Kind::WalFillsDisk,
            &member.name,
            text,
        )
        .outlook("When the disk is full, the server stops.")
        .figure("wal_bytes", Some(wal_bytes))
        .figure("data_bytes", member.data_bytes)
        .figure("disk_used_pct", member.disk_used_pct)
        .shown_by([Some(&member.evidence), hearsay, limit.map(|it| &it.evidence)].into_iter().flatten())
        .confirm(PRIMARY, queries::SLOTS);
        Some(finding.or_else(
            "To cap what slots keep, at a size that the disk has room for",
            "ALTER SYSTEM SET max_slot_wal_keep_size = 'SIZE';\nSELECT pg_reload_conf();",
            "A slot that keeps more than the cap is lost at the next checkpoint, and its subscriber or standby then \
             needs a new copy of the data.",
        ))
    }

    fn of_log(&self) -> Vec<Finding> {
        let signs = [
            Sign {
                is_one: |it| *it == Logged::DiskFull,
                kind: Kind::WalFillsDisk,
                what: "The disk that holds pg_wal has filled",
                outlook: "The server stops, and may not start until there is room. Never delete files from pg_wal.",
                run_on: SAME_SERVER,
                sql: queries::SLOTS,
            },
            Sign {
                is_one: |it| *it == Logged::WalRemoved,
                kind: Kind::StandbyLost,
                what: "A standby or other client has asked for WAL that has already been removed",
                outlook: "Unless an archive has that WAL, it needs a new base backup.",
                run_on: PRIMARY,
                sql: queries::SLOTS,
            },
            Sign {
                is_one: |it| *it == Logged::SenderTimedOut,
                kind: Kind::SenderTimeout,
                what: "A walsender has disconnected a subscriber or standby that did not reply within \
                    wal_sender_timeout",
                outlook: "If it is blocked, or busy with one large transaction, it starts again each time and may \
                    never get past that point.",
                run_on: PUBLISHER,
                sql: queries::SENDERS,
            },
            Sign {
                is_one: |it| *it == Logged::RecoveryConflict,
                kind: Kind::RecoveryConflict,
                what: "A standby has cancelled a query that held up replay",
                outlook: "Long queries there go on failing. hot_standby_feedback prevents most of these cancellations, \
                    at the cost of dead rows on the primary.",
                run_on: "that standby",
                sql: "SELECT * FROM pg_stat_database_conflicts;",
            },
            Sign {
                is_one: |it| matches!(it, Logged::PublicationSkipped { .. }),
                kind: Kind::MissingPublication,
                what: "A walsender has skipped a publication that did not exist at that point in the WAL",
                outlook: "Its subscription looks healthy, but does not get those changes.",
                run_on: PUBLISHER,
                sql: "SELECT pubname FROM pg_publication;",
            },
        ];
        let finding = |Sign { is_one, kind, what, outlook, run_on, sql }| {
            let entries = self.logged(is_one);
            let severity = match kind {
                Kind::MissingPublication => Severity::Problem,
                Kind::SenderTimeout | Kind::RecoveryConflict if entries.len() == 1 => {
                    self.severity_of_log().max(Severity::Unknown)
                }
                _ => self.severity_of_log(),
            };
            let times = if entries.len() > 1 { format!(", {}", counted(entries.len(), "time")) } else { String::new() };
            let finding = Finding::new(severity, kind, "the log", format!("{what}{times}.")).outlook(outlook);
            Some(
                finding
                    .figure("errors", Some(entries.len() as f64))
                    .shown_by(&entries.last()?.evidence)
                    .confirm(run_on, sql),
            )
        };
        signs.into_iter().filter_map(finding).collect()
    }
}

/// Patroni may show a standby that streams as `running` too, so that word alone says nothing.
fn standby(member: &Member, leader: Option<&Member>, some_stream: bool) -> Option<Finding> {
    let (name, state) = (&member.name, member.state.as_deref().unwrap_or("running"));
    let timelines = member
        .timeline
        .zip(leader.and_then(|it| it.timeline))
        .filter(|(own, leaders)| own != leaders && state != "streaming");
    let is_away = state != "streaming" && (some_stream || !["running", "ok", "healthy", "true"].contains(&state));
    let lag_bytes = member.lag_bytes.unwrap_or_default();
    let behind = if lag_bytes > 0.0 { format!(" It is {} behind.", show_size(lag_bytes)) } else { String::new() };
    let finding = match timelines {
        Some((own, leaders)) => {
            let text = format!(
                "Standby {name} is not following the leader: it is not streaming, and is on timeline {own} while the \
                 leader is on {leaders}.{behind}"
            );
            Finding::problem(Kind::StandbyLost, name, text)
                .outlook("It will not catch up by itself, and must be reinitialised. Do not fail over to it.")
        }
        None if is_away => Finding::problem(
            Kind::StandbyLost,
            name,
            format!("Standby {name} is not streaming: its state is {state}.{behind}"),
        )
        .outlook("Its slot, if it has one, keeps WAL on the leader."),
        None if lag_bytes >= PERHAPS_BEHIND_BYTES => {
            let severity = if lag_bytes >= BEHIND_BYTES { Severity::Problem } else { Severity::Unknown };
            let finding = Finding::new(
                severity,
                Kind::Behind,
                name,
                format!("Standby {name} is {} behind.", show_size(lag_bytes)),
            );
            finding.outlook("It stays behind, unless it replays faster than the WAL is written.")
        }
        None => return None,
    };
    let finding = finding
        .figure("behind_bytes", member.lag_bytes)
        .figure("timeline", member.timeline)
        .figure("leader_timeline", leader.and_then(|it| it.timeline));
    let finding = finding.shown_by([&member.evidence].into_iter().chain(leader.map(|it| &it.evidence)));
    Some(if finding.kind == Kind::Behind {
        finding.confirm(PRIMARY, queries::SENDERS)
    } else {
        finding.confirm(name, RECEIVER)
    })
}

//! Subscriptions whose apply is failing, blocked or disabled.

use pghorizon_scenario::units::show_duration;

use super::finding::{PUBLISHER, SUBSCRIBER};
use super::links::UNNAMED;
use super::{Case, Finding, Kind, Link, Severity, queries};
use crate::reading::{ErrorCount, Failure, LockWait, LogEntry, Logged};
use crate::words::{counted, list, short_table};

/// A worker that has logged no error for this long since its start has got past it.
const RECOVERED_S: f64 = 60.0;
/// A shorter wait may be for a row that a client is changing.
const BLOCKED_S: f64 = 2.0;

/// What the log and the error counts say of a subscription's apply worker, or of its copies.
pub(super) struct Failures<'a> {
    /// The latest failure, preferring one that gives a cause.
    pub entry: Option<&'a LogEntry>,
    pub tries: Vec<&'a LogEntry>,
    pub count: Option<f64>,
    /// By how much the count rose between samples, and in how long.
    pub rise: Option<(f64, Option<f64>)>,
}

impl<'a> Failures<'a> {
    pub(super) fn of(link: &Link<'a>, tries: Vec<&'a LogEntry>, count: fn(&ErrorCount) -> Option<f64>) -> Self {
        let is_exit = |entry: &&LogEntry| matches!(entry.event, Logged::Failed { cause: Failure::Exit, .. });
        let tries =
            if tries.iter().all(is_exit) { tries } else { tries.into_iter().filter(|it| !is_exit(it)).collect() };
        let counts: Vec<(f64, Option<f64>)> = link.errors.iter().filter_map(|it| Some((count(it)?, it.at_s))).collect();
        let rise = match counts[..] {
            [(first, first_s), .., (last, last_s)] => {
                Some((last - first, last_s.zip(first_s).map(|(last_s, first_s)| last_s - first_s)))
            }
            _ => None,
        };
        Self { entry: tries.last().copied(), tries, count: counts.last().map(|(count, _)| *count), rise }
    }

    pub(super) fn is_rising(&self) -> bool {
        self.rise.is_some_and(|(errors, _)| errors > 0.0)
    }

    pub(super) fn cause(&self) -> Option<&'a Failure> {
        if let Logged::Failed { cause, .. } = &self.entry?.event { Some(cause) } else { None }
    }

    pub(super) fn period_s(&self) -> Option<f64> {
        let times_s: Vec<f64> = self.tries.iter().rev().take(10).filter_map(|entry| entry.at_s).collect();
        let logged =
            (times_s.len() > 1).then(|| (times_s[0] - times_s[times_s.len() - 1]) / (times_s.len() - 1) as f64);
        logged
            .or_else(|| {
                self.rise.filter(|(errors, _)| *errors > 1.0).and_then(|(errors, over_s)| Some(over_s? / errors))
            })
            .filter(|it| *it > 0.0)
    }

    /// The words that follow "fails" in a sentence: how often, and why.
    pub(super) fn in_words(&self, link: &Link) -> String {
        let every = self.period_s().map_or(String::new(), |period_s| format!(" every {}", show_duration(period_s)));
        let table =
            self.entry.and_then(|it| it.table.as_deref()).filter(|_| self.entry.is_some_and(|it| !it.is_of_copy));
        let table = table.map_or(String::new(), |table| format!(" in {}", short_table(table)));
        let cause = match self.cause() {
            Some(Failure::DuplicateKey { conflict, key, index }) => {
                let key =
                    key.as_ref().map(|(columns, values)| format!(", where ({columns})=({values}) exists already"));
                let index = index.as_ref().map(|index| format!(", in index {index}"));
                format!(
                    " on {}{table}{}",
                    conflict.as_deref().unwrap_or("a duplicate key"),
                    key.or(index).unwrap_or_default()
                )
            }
            Some(Failure::Timeout { setting }) => format!(", because {setting} cancels each attempt"),
            Some(Failure::SlotLost) => ", because its slot is lost".to_owned(),
            Some(Failure::SlotMissing) => ", because its slot does not exist on the publisher".to_owned(),
            Some(Failure::Connection) => ", because it has no connection to the publisher".to_owned(),
            Some(Failure::Other { message }) => format!("{table}: {}", message.trim_end_matches('.')),
            Some(Failure::Exit) | None => {
                let stops = ["insert_exists", "update_exists", "multiple_unique_conflicts"];
                let conflicts = link
                    .errors
                    .last()
                    .into_iter()
                    .flat_map(|it| it.conflicts.keys())
                    .filter(|it| stops.contains(&it.as_str()));
                let on =
                    Some(list(conflicts)).filter(|it| !it.is_empty()).map_or(String::new(), |it| format!(" on {it}"));
                let count = self
                    .count
                    .filter(|it| *it > 0.0)
                    .map_or(String::new(), |it| format!(", {} so far", counted(it as usize, "time")));
                format!("{on}{count}. The subscriber's log has the error: paste that too")
            }
        };
        every + &cause
    }

    pub(super) fn add_to(&self, finding: Finding, link: &Link) -> Finding {
        let counts = [link.errors.first(), link.errors.last()].into_iter().flatten().filter(|_| self.count > Some(0.0));
        finding
            .figure(
                "errors",
                self.count.filter(|it| *it > 0.0).or((!self.tries.is_empty()).then_some(self.tries.len() as f64)),
            )
            .figure("period_s", self.period_s())
            .shown_by(self.entry.into_iter().flat_map(|entry| &entry.evidence).chain(counts.map(|it| &it.evidence)))
    }
}

impl Case<'_> {
    /// Why a subscription applies nothing.
    pub(super) fn stopped_apply(&self, link: &Link) -> Option<Finding> {
        link.is_subscription().then_some(())?;
        let own_log = || link.log.iter().copied().filter(|entry| !entry.is_of_copy);
        let tries = own_log().filter(|entry| matches!(entry.event, Logged::Failed { .. })).collect();
        let failures = Failures::of(link, tries, |it| it.apply_errors);
        let last = own_log()
            .rfind(|it| matches!(it.event, Logged::WorkerStarted | Logged::Disabled { .. } | Logged::Failed { .. }));
        let disabled = own_log().rfind(|it| matches!(it.event, Logged::WorkerStarted | Logged::Disabled { .. }));
        let disabled = disabled.filter(|entry| entry.event != Logged::WorkerStarted);
        let is_disabled = link
            .subscription
            .and_then(|it| it.enabled)
            .map_or(disabled.is_some() && link.is_connected() != Some(true), |it| !it);
        let finding = match self.blocked(link) {
            _ if is_disabled => self.disabled(link, disabled, &failures),
            Some(blocked) => blocked,
            None => self.starved(link).or_else(|| self.failing(link, last, &failures))?,
        };
        let retains = link.subscription.is_some_and(|it| it.retain_dead_tuples == Some(true));
        let dead_rows = if retains {
            " It has retain_dead_tuples on, so the subscriber removes no dead rows meanwhile."
        } else {
            ""
        };
        let outlook = format!("Nothing more is applied. {}{dead_rows}", self.wal_outlook(link));
        let finding = finding.figure("behind_bytes", link.behind_bytes());
        Some(if finding.severity == Severity::Problem { finding.outlook(outlook) } else { finding })
    }

    fn disabled(&self, link: &Link, logged: Option<&LogEntry>, failures: &Failures) -> Finding {
        let by_error = logged.map_or_else(
            || link.subscription.is_some_and(|it| it.disable_on_error == Some(true)) && failures.count > Some(0.0),
            |entry| entry.event == Logged::Disabled { by_error: true },
        );
        let text = match by_error {
            true => format!("{} is disabled, because it failed{}.", link.title(), failures.in_words(link)),
            false => format!("{} is disabled, so its slot keeps WAL on the publisher.", link.title()),
        };
        let evidence =
            link.subscription.map(|it| &it.evidence).into_iter().chain(logged.into_iter().flat_map(|it| &it.evidence));
        let finding = Finding::problem(Kind::SubscriptionDisabled, link.name, text).shown_by(evidence);
        let finding = if by_error { failures.add_to(finding, link) } else { finding };
        let price = match by_error {
            true => "Fix the error first, or the subscription will be disabled again.",
            false => {
                "The subscription will apply every change that it has missed, so first find out why it was disabled."
            }
        };
        finding.fix(
            &self.called(SUBSCRIBER, link.subscriber()),
            queries::alter_subscription(link.name, "ENABLE"),
            price,
        )
    }

    fn blocked(&self, link: &Link) -> Option<Finding> {
        let is_long = |lock: &&LockWait| lock.wait_s.is_none_or(|wait_s| wait_s >= BLOCKED_S);
        let workers = || link.worker().into_iter().chain(link.copies.iter().copied());
        let of_session = |pid: Option<u32>| {
            self.reading.sessions.iter().rfind(|it| pid.is_some() && it.pid == pid && it.lock.is_some())
        };
        let shown = workers()
            .find_map(|it| Some((it, it.lock.as_ref().or_else(|| of_session(it.pid)?.lock.as_ref()).filter(is_long)?)));
        let waits = |it: &&&LogEntry| {
            matches!(
                it.event,
                Logged::LockWait { .. } | Logged::LockAcquired | Logged::WorkerStarted | Logged::Failed { .. }
            )
        };
        let (lock, evidence) = match (shown, link.log.iter().rfind(waits)) {
            (Some((worker, lock)), _) => (lock.clone(), vec![&worker.evidence]),
            (None, Some(LogEntry { event: Logged::LockWait { blocked_by, wait_s }, table, evidence, .. }))
                if !link.is_caught_up() =>
            {
                (
                    LockWait { blocked_by: blocked_by.clone(), wait_s: *wait_s, table: table.clone() },
                    evidence.iter().collect(),
                )
            }
            _ => return None,
        };
        let finding = self.lock_finding(link.name, &link.title(), &lock, link.subscriber()).shown_by(evidence);
        // One glimpse of a worker that is caught up may be of a wait that was over at once.
        Some(if lock.wait_s.is_none() && link.is_caught_up() {
            Finding { severity: Severity::Unknown, ..finding }
        } else {
            finding
        })
    }

    pub(super) fn lock_finding(&self, subject: &str, title: &str, lock: &LockWait, server: Option<usize>) -> Finding {
        let waited = lock.wait_s.map_or("waits".to_owned(), |wait_s| format!("has waited {}", show_duration(wait_s)));
        let on = lock.table.as_ref().map_or(String::new(), |table| format!(" on {}", short_table(table)));
        // A prepared transaction has no pid, and is shown as 0.
        let blocker = lock.blocked_by.iter().copied().find(|&pid| pid > 0);
        let session = self
            .reading
            .sessions
            .iter()
            .rfind(|it| blocker.is_some() && it.pid == blocker && server.is_none_or(|own| own == it.server));
        let state =
            session.and_then(|it| it.state.as_ref()).map_or(String::new(), |state| format!(", which is {state}"));
        let behind = blocker.map_or(String::new(), |pid| format!(", behind backend {pid}{state}"));
        let finding =
            Finding::problem(Kind::ApplyBlocked, subject, format!("{title} {waited} for a lock{on}{behind}."))
                .figure("wait_s", lock.wait_s)
                .figure("pid", blocker.map(f64::from))
                .shown_by(session.map(|it| &it.evidence));
        let run_on = self.called(SUBSCRIBER, server);
        match blocker {
            Some(pid) => finding.fix(
                &run_on,
                queries::terminate(pid, "pid IN (SELECT unnest(pg_blocking_pids(pid)) FROM pg_stat_subscription)"),
                "That session is ended, and its open transaction is rolled back.",
            ),
            None => finding.confirm(&run_on, queries::workers(UNNAMED)),
        }
    }

    /// `last` is the latest log entry in which its worker starts, fails or is disabled.
    fn failing(&self, link: &Link, last: Option<&LogEntry>, failures: &Failures) -> Option<Finding> {
        let (title, run_on) = (link.title(), self.called(SUBSCRIBER, link.subscriber()));
        let is_enabled = link.subscription.is_some_and(|it| it.enabled == Some(true));
        let is_down = link.is_connected() == Some(false) && (link.worker().is_some() || is_enabled);
        let restart = last.filter(|entry| entry.event == Logged::WorkerStarted);
        let quiet_s = restart.and_then(|start| Some(self.reading.log.last()?.at_s? - start.at_s?));
        let is_moving =
            link.is_connected() == Some(true) && (link.is_caught_up() || link.flow.confirmed_bytes_per_s > Some(0.0));
        let stands_again = restart.is_some() && (link.is_connected() == Some(true) || quiet_s >= Some(RECOVERED_S));
        let is_passing = matches!(failures.cause(), Some(Failure::Connection | Failure::Timeout { .. }))
            && failures.tries.len() == 1;
        let finding = |severity, text| Finding::new(severity, Kind::ApplyFailing, link.name, text);
        let finding = match failures.entry {
            _ if is_moving && link.is_caught_up()
                || !failures.is_rising() && !is_down && (is_moving || stands_again) =>
            {
                let text = format!("{title} has failed{}, and has resumed since.", failures.in_words(link));
                failures.entry.map(|_| finding(Severity::Note, text))?
            }
            Some(_) if restart.is_some() && is_passing && !is_down => finding(
                Severity::Unknown,
                format!(
                    "{title} failed once{}. The paste does not show whether it has resumed.",
                    failures.in_words(link)
                ),
            ),
            _ if failures.entry.is_some()
                || failures.is_rising()
                || is_down && failures.count > Some(0.0) && failures.rise.is_none() =>
            {
                finding(Severity::Problem, format!("{title} fails{}.", failures.in_words(link)))
            }
            _ if is_down => {
                let (state, cause) = match is_enabled {
                    true => ("is enabled, but has", "keeps failing, or cannot start"),
                    false => ("has", "is disabled, keeps failing or cannot start"),
                };
                let text = format!(
                    "{title} {state} no worker connected. It {cause}. The subscriber's log says which: paste that too."
                );
                finding(Severity::Problem, text).shown_by(
                    [link.subscription.map(|it| &it.evidence), link.worker().or(link.slot()).map(|it| &it.evidence)]
                        .into_iter()
                        .flatten(),
                )
            }
            _ if failures.count > Some(0.0) && failures.rise.is_none() => finding(
                Severity::Unknown,
                format!(
                    "{title} has failed{}. The paste does not show whether it is still failing.",
                    failures.in_words(link)
                ),
            ),
            _ => return None,
        };
        Some(self.with_remedy(
            failures.add_to(finding, link).confirm(&run_on, queries::workers(link.name)),
            link,
            failures,
        ))
    }

    fn with_remedy(&self, mut finding: Finding, link: &Link, failures: &Failures) -> Finding {
        let Some(LogEntry { event: Logged::Failed { cause, finish_lsn }, table, .. }) =
            failures.entry.filter(|_| finding.severity == Severity::Problem)
        else {
            return finding;
        };
        if let Some(lsn) = finish_lsn {
            finding.text += &format!(" The failing transaction's finish LSN is {lsn}.");
        }
        let run_on = finding.run_on.clone();
        let set_aside = |key| queries::set_aside(table.as_deref()?, key, finish_lsn.as_deref()?);
        finding = match cause {
            Failure::DuplicateKey { key: Some(key), .. } => match set_aside(key) {
                Some((sql, aside)) => finding.fix(
                    &run_on,
                    sql,
                    &format!(
                        "The subscriber's own row moves to {aside}, and the publisher's takes its place. Rows that \
                         referred to it are left as they are. This needs a superuser."
                    ),
                ),
                None => finding,
            },
            Failure::SlotMissing => finding.confirm(PUBLISHER, queries::SLOTS),
            _ => finding,
        };
        match finish_lsn.as_ref().filter(|_| link.name != UNNAMED) {
            Some(lsn) => finding.or_else(
                "Or, as a last resort",
                &queries::alter_subscription(link.name, &format!("SKIP (lsn = '{lsn}')")),
                "SKIP loses every change of that transaction on the subscriber.",
            ),
            None => finding,
        }
    }

    /// What is wrong with a subscription that does not stop it.
    pub(super) fn subscription_notes(&self, link: &Link) -> Vec<Finding> {
        let (title, run_on) = (link.title(), self.called(SUBSCRIBER, link.subscriber()));
        let logged =
            link.log.iter().rfind(|it| matches!(it.event, Logged::RetentionStopped | Logged::RetentionResumed));
        let logged = logged.filter(|entry| entry.event == Logged::RetentionStopped);
        let shown = link
            .subscription
            .and_then(|it| Some((it.retention_active?, it.retain_dead_tuples.unwrap_or(logged.is_some()))));
        let stopped = shown.map_or(logged.is_some(), |(is_active, retains)| retains && !is_active).then(|| {
            let text = format!(
                "{title} has stopped retaining dead tuples, since apply did not catch up within \
                max_retention_duration."
            );
            Finding::problem(Kind::RetentionStopped, link.name, text)
                .outlook(
                    "Until it catches up, an update of a deleted row is reported as update_missing, not \
                    update_deleted.",
                )
                .shown_by(
                    logged.into_iter().flat_map(|it| &it.evidence).chain(link.subscription.map(|it| &it.evidence)),
                )
                .confirm(
                    &run_on,
                    "SELECT subname, subretaindeadtuples, submaxretention, subretentionactive FROM \
                    pg_subscription;",
                )
        });
        let logged = link
            .log
            .iter()
            .filter_map(|it| if let Logged::Conflict { conflict } = &it.event { Some(conflict) } else { None });
        let listed = link.errors.last().into_iter().flat_map(|it| it.conflicts.keys());
        let lossy: std::collections::BTreeSet<&String> =
            logged.chain(listed).filter(|it| it.starts_with("update_") && *it != "update_exists").collect();
        let conflicts = (!lossy.is_empty()).then(|| {
            let text = format!(
                "{title} has had conflicts that do not stop it: {}. The two servers' rows may differ.",
                list(lossy)
            );
            Finding::new(Severity::Note, Kind::Conflicts, link.name, text)
                .shown_by(link.errors.last().map(|it| &it.evidence))
                .confirm(&run_on, "SELECT * FROM pg_stat_subscription_stats;")
        });
        stopped.into_iter().chain(conflicts).collect()
    }
}

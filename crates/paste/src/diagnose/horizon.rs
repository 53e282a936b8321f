//! What holds back the xmin horizon (`ComputeXidHorizons`), and what only seems to.

use std::collections::{BTreeMap, BTreeSet};

use pghorizon_scenario::units::{show_duration, show_size, show_whole};

use super::finding::SAME_SERVER;
use super::links::is_current;
use super::{Case, Finding, Kind, Link, Severity, queries};
use crate::export::literal;
use crate::reading::{Age, CONFLICT_SLOT, Counter, Evidence, FeedSample, Reading, Session};
use crate::words::{at_least, list};

/// An xmin of this age is a problem, however short the time: it is a minute of a very busy server.
pub(super) const OLD_XIDS: f64 = 1e6;
/// Where nothing says how long an xmin of this age has stood, it may have been hours.
const DOUBTFUL_XIDS: f64 = 1e4;
/// With fewer newer xids than this, there are few dead rows to keep.
const FEW_XIDS: f64 = 100.0;
/// A writer also pins every logical slot, so it matters sooner than a snapshot does.
const OLD_WRITER_S: f64 = 60.0;
const OLD_SNAPSHOT_S: f64 = 120.0;
/// No application pauses for this long within a transaction on purpose.
const LONG_IDLE_S: f64 = 3.0;
const MOST_HOLDERS: usize = 5;

/// Something that has an xid or an xmin.
pub(crate) struct Hold<'a> {
    holder: Holder<'a>,
    pub server: usize,
    xid: Option<f64>,
    pub age: Option<Age>,
    /// A lower bound on how long it has had that xid or xmin.
    pub held_s: Option<f64>,
    /// Whether the paste shows when it began, or how fast xids are used.
    is_timed: bool,
    pub is_problem: bool,
    evidence: &'a Evidence,
}

#[derive(Clone, Copy)]
enum Holder<'a> {
    Session(&'a Session),
    /// A slot or a walsender.
    Feed(&'a FeedSample),
}

impl Hold<'_> {
    pub(crate) fn has_written(&self) -> bool {
        matches!(self.holder, Holder::Session(session) if session.xid.is_some())
    }

    pub(crate) fn is_conflict_slot(&self) -> bool {
        matches!(self.holder, Holder::Feed(feed) if feed.name == CONFLICT_SLOT)
    }

    /// Whether a logical slot waits for its commit.
    pub(crate) fn pins(&self, slot: &FeedSample) -> bool {
        matches!(self.holder, Holder::Session(session) if session.xid.is_some() && session.xid == slot.catalog_xmin)
    }

    pub(crate) fn subject(&self) -> String {
        match self.holder {
            Holder::Session(session) => session_subject(session),
            Holder::Feed(feed) => feed.name.clone(),
        }
    }

    /// As the subject of a sentence.
    pub(crate) fn title(&self) -> String {
        match self.holder {
            Holder::Session(session) => session_title(session),
            Holder::Feed(_) if self.is_conflict_slot() => format!("Slot {CONFLICT_SLOT}"),
            Holder::Feed(feed) if feed.view == crate::reading::SLOTS => {
                format!("Standby feedback through slot {}", feed.name)
            }
            Holder::Feed(feed) => format!("Feedback from standby {}", feed.name),
        }
    }

    pub(super) fn has_xid(&self, xid: Option<f64>) -> bool {
        xid.is_some() && self.xid == xid
    }
}

fn session_subject(session: &Session) -> String {
    session.gid.clone().or(session.pid.map(|pid| pid.to_string())).unwrap_or_else(|| "a session".to_owned())
}

fn session_title(session: &Session) -> String {
    let application = session.application.as_ref().map_or(String::new(), |name| format!(" ({name})"));
    match (&session.gid, session.pid) {
        (Some(gid), _) => format!("Prepared transaction {gid}"),
        (None, Some(pid)) => format!("Backend {pid}{application}"),
        (None, None) if session.state.as_deref() == Some("prepared") => "A prepared transaction".to_owned(),
        (None, None) => format!("A backend{application}"),
    }
}

fn is_idle(session: &Session) -> bool {
    session.state.as_ref().is_some_and(|state| state.starts_with("idle in transaction"))
}

/// Each session's first sample and its last, unless it has ended since.
pub(super) fn sessions(reading: &Reading) -> Vec<(&Session, &Session)> {
    let mut ends: BTreeMap<_, (&Session, &Session)> = BTreeMap::new();
    for (index, session) in reading.sessions.iter().enumerate() {
        let key = (
            session.server,
            session.pid,
            &session.gid,
            (session.pid.is_none() && session.gid.is_none()).then_some(index),
        );
        let (first, last) = ends.entry(key).or_insert((session, session));
        if session.at_s.is_some() && session.at_s < first.at_s { *first = session } else { *last = session }
    }
    let last_s: BTreeMap<usize, Option<f64>> =
        reading.sessions.iter().filter(|it| it.gid.is_none()).map(|it| (it.server, it.at_s)).collect();
    let is_gone = |it: &Session| {
        it.gid.is_none() && it.at_s.zip(last_s[&it.server]).is_some_and(|(at_s, last_s)| last_s - at_s >= LONG_IDLE_S)
    };
    ends.into_values().filter(|(_, last)| is_current(reading, last.server, last.at_s) && !is_gone(last)).collect()
}

impl<'a> Case<'a> {
    /// Oldest first.
    pub(super) fn find_holds(&self) -> Vec<Hold<'a>> {
        let workers: BTreeSet<u32> = self.reading.copies.iter().filter_map(|copy| copy.pid).collect();
        let is_holder = |it: &Session| {
            (it.oldest_xid().is_some() || it.age.is_some())
                && !it.is_vacuum
                && it.pid.is_none_or(|pid| !workers.contains(&pid))
        };
        let sessions = self.sessions.iter().filter(|(_, last)| is_holder(last));
        let mut holds: Vec<Hold> = sessions.map(|(first, last)| self.of_session(first, last)).collect();
        holds.extend(self.links.iter().filter_map(|link| self.of_link(link)));
        let cutoffs: BTreeSet<u64> =
            self.unremovable.iter().filter_map(|(_, last)| Some(last.cutoff_xid? as u64)).collect();
        for hold in holds.iter_mut().filter(|hold| hold.xid.is_some_and(|xid| cutoffs.contains(&(xid as u64)))) {
            // A short query has the xmin of whatever was open as it began.
            let is_short = |it: &Session| it.xid.is_none() && it.open_s.is_some_and(|open_s| open_s < OLD_WRITER_S);
            let is_borrowed = matches!(hold.holder, Holder::Session(session) if is_short(session));
            hold.is_problem |= !is_borrowed;
        }
        let rank = |hold: &Hold| [hold.age.map(|age| age.xids), hold.held_s].map(|it| it.unwrap_or_default());
        holds.sort_by(|a, b| {
            rank(b)
                .partial_cmp(&rank(a))
                .unwrap_or(std::cmp::Ordering::Equal)
                .then(b.has_written().cmp(&a.has_written()))
        });
        holds.retain(|hold| {
            hold.is_problem
                || matches!(hold.holder, Holder::Session(it) if is_idle(it) && it.open_s >= Some(LONG_IDLE_S))
                || hold.held_s.is_none() && hold.age.is_none_or(|it| it.is_lower_bound)
                || !hold.is_timed && hold.age.is_some_and(|it| it.xids >= DOUBTFUL_XIDS)
        });
        holds
    }

    fn of_session(&self, first: &'a Session, last: &'a Session) -> Hold<'a> {
        let stands = first.xid.is_some() && first.xid == last.xid || first.xmin.is_some() && first.xmin == last.xmin;
        let seen_s =
            first.at_s.zip(last.at_s).map(|(first_s, last_s)| last_s - first_s).filter(|&it| stands && it > 0.0);
        // Each statement of a long transaction at READ COMMITTED takes a new snapshot.
        let is_fresh =
            last.xid.is_none() && (!stands || last.age.is_some_and(|age| !age.is_lower_bound && age.xids < FEW_XIDS));
        let held_s = last.open_s.or(seen_s).filter(|_| !is_fresh);
        let old_s = if last.xid.is_some() { OLD_WRITER_S } else { OLD_SNAPSHOT_S };
        let is_overtaken = last.age.is_some_and(|age| age.xids >= FEW_XIDS);
        let is_forgotten = seen_s >= Some(LONG_IDLE_S)
            && last.xid.is_some()
            && last.state.as_deref() != Some("active")
            && is_overtaken;
        let is_old = last.age.is_some_and(|age| age.xids >= OLD_XIDS)
            && (last.xid.is_some() || last.open_s.is_none_or(|it| it >= OLD_WRITER_S));
        Hold {
            holder: Holder::Session(last),
            server: last.server,
            xid: last.oldest_xid(),
            age: last.age,
            held_s: held_s.or(is_fresh.then_some(0.0)),
            is_timed: last.open_s.is_some(),
            is_problem: held_s >= Some(old_s) || is_forgotten || is_old,
            evidence: &last.evidence,
        }
    }

    fn of_link(&self, link: &Link<'a>) -> Option<Hold<'a>> {
        let has_xmin = |samples: &&Vec<&FeedSample>| {
            samples.last().is_some_and(|last| last.xmin.is_some() || last.xmin_age.is_some())
        };
        let samples = [&link.slots, &link.senders].into_iter().find(has_xmin)?;
        let (first, last) = (samples[0], *samples.last()?);
        let seen_s = first.at_s.zip(last.at_s).map(|(first_s, last_s)| last_s - first_s).filter(|&it| it > 0.0);
        let stood_s = seen_s.filter(|_| first.xmin.is_some() && first.xmin == last.xmin);
        let grown = first.xmin_age.zip(last.xmin_age).map(|(first, last)| last.xids - first.xids);
        let moved = first.xmin.zip(last.xmin).map(|(first, last)| crate::reading::xids_between(first, last));
        let by_ages = seen_s.zip(grown.zip(moved)).map(|(seen_s, (grown, moved))| (grown + moved) / seen_s);
        let xids_per_s = self
            .reading
            .rate(last.server, Counter::Transactions, "")
            .map(|rate| rate.per_s)
            .or(by_ages)
            .filter(|it| *it > 0.0);
        let age = last.xmin_age.filter(|age| age.xids >= FEW_XIDS);
        let held_s = age
            .zip(xids_per_s)
            .map(|(age, per_s)| age.xids / per_s)
            .into_iter()
            .chain(stood_s.filter(|_| age.is_some()))
            .reduce(f64::max);
        let is_problem = held_s >= Some(OLD_SNAPSHOT_S)
            || age.is_some() && stood_s >= Some(OLD_WRITER_S)
            || held_s.is_none() && age.is_some_and(|age| age.xids >= OLD_XIDS);
        let held_s = held_s.or(last.xmin_age.filter(|age| !age.is_lower_bound && !is_problem).map(|_| 0.0));
        Some(Hold {
            holder: Holder::Feed(last),
            server: last.server,
            xid: last.xmin,
            age: last.xmin_age,
            held_s,
            is_timed: xids_per_s.is_some(),
            is_problem,
            evidence: &last.evidence,
        })
    }

    pub(super) fn judge_horizons(&mut self) {
        let mut seen = BTreeMap::new();
        let mut findings = Vec::new();
        for hold in self.holds.iter().filter(|hold| hold.is_problem) {
            let older: &mut usize = seen.entry(hold.server).or_default();
            findings.extend((*older < MOST_HOLDERS).then(|| self.holder(hold, *older == 0)));
            *older += 1;
        }
        let sessions = &self.sessions;
        let is_old = |it: &&Session| {
            it.open_s >= Some(OLD_WRITER_S)
                && it.oldest_xid().is_none()
                && it.age.is_none()
                && it.state.as_deref() != Some("idle")
        };
        let idle = sessions
            .iter()
            .map(|(_, last)| *last)
            .filter(is_old)
            .filter(|it| !it.is_vacuum && it.backend_type.as_deref().is_none_or(|it| it == "client backend"));
        findings.extend(idle.take(MOST_HOLDERS).map(seeming_holder));
        findings.extend(self.doubtful_holders());
        let waits = sessions.iter().map(|(_, last)| *last).filter(|it| {
            it.backend_type.as_ref().is_some_and(|it| it.starts_with("logical replication") && !it.contains("parallel"))
        });
        if self.findings.iter().all(|it| it.kind != Kind::ApplyBlocked) {
            let blocked = waits.filter_map(|it| Some((it, it.lock.as_ref()?))).take(MOST_HOLDERS);
            findings.extend(blocked.map(|(it, lock)| {
                let title = format!("The replication worker {}", session_subject(it));
                self.lock_finding(&session_subject(it), &title, lock, Some(it.server)).shown_by([&it.evidence])
            }));
        }
        let is_shown =
            sessions.iter().any(|(_, it)| it.shows_xids) || self.reading.servers.iter().any(|it| it.shows_sessions);
        self.passes
            .extend((is_shown && self.holds.is_empty()).then(|| "no session holds back the xmin horizon".to_owned()));
        self.findings.extend(findings);
    }

    fn holder(&self, hold: &Hold, is_oldest: bool) -> Finding {
        let cutoff_age =
            self.reading.vacuums.iter().rfind(|it| hold.has_xid(it.cutoff_xid)).and_then(|it| it.cutoff_age_xids);
        let age = cutoff_age.map(|xids| Age { xids, is_lower_bound: false }).or(hold.age).filter(|age| age.xids > 0.0);
        let what = hold
            .xid
            .map_or("its xmin".to_owned(), |xid| format!("{} {xid}", if hold.has_written() { "xid" } else { "xmin" }));
        let time = hold
            .held_s
            .filter(|it| *it > 0.0)
            .map_or(String::new(), |seconds| format!(" for {}", show_duration(seconds)));
        let old = age.map_or(String::new(), |age| {
            format!(", which is {}{} xids old", at_least(age.is_lower_bound), show_whole(age.xids))
        });
        let place =
            if is_oldest { "holds back the xmin horizon" } else { "is next in line to hold back the xmin horizon" };
        let pinned: Vec<&FeedSample> =
            self.links.iter().filter_map(Link::slot).filter(|slot| hold.pins(slot)).collect();
        let kept_bytes = pinned.iter().filter_map(|slot| slot.kept_bytes()).reduce(f64::max);
        let pins = kept_bytes.map(|bytes| {
            format!(
                " It also holds back the restart_lsn of {}, so {} of WAL is kept.",
                list(pinned.iter().map(|it| format!("slot {}", it.name))),
                show_size(bytes)
            )
        });
        let text = format!("{} {place}: it has had {what}{time}{old}.{}", hold.title(), pins.unwrap_or_default());
        let finding = Finding::problem(Kind::HorizonHolder, &hold.subject(), text)
            .outlook(
                "VACUUM cannot remove rows that were updated or deleted since then, so tables grow and queries \
                slow down.",
            )
            .figure("xid", hold.xid)
            .figure("xmin_age_xids", age.map(|age| age.xids))
            .figure("held_s", hold.held_s.filter(|it| *it > 0.0))
            .figure("retained_wal_bytes", kept_bytes.filter(|_| is_oldest))
            .shown_by([hold.evidence]);
        let run_on = self.called(SAME_SERVER, Some(hold.server));
        match hold.holder {
            Holder::Session(session) => {
                end_session(finding.figure("pid", session.pid.map(f64::from)), session, &run_on)
            }
            Holder::Feed(feed) => end_feedback(finding, feed, &run_on),
        }
    }

    /// Those that may be old, or may become so.
    fn doubtful_holders(&self) -> Option<Finding> {
        let doubtful: Vec<&Hold> = self.holds.iter().filter(|hold| !hold.is_problem).collect();
        (!doubtful.is_empty() && doubtful.len() == self.holds.len()).then_some(())?;
        let subjects = list(doubtful.iter().map(|hold| hold.subject()));
        let text = format!(
            "The paste does not show whether the xmin horizon has been held back for long. These have an xid or an \
             xmin that may be old: {subjects}."
        );
        let finding = Finding::new(Severity::Unknown, Kind::HorizonHolder, &subjects, text)
            .shown_by(doubtful.iter().map(|hold| hold.evidence));
        Some(finding.confirm(SAME_SERVER, queries::HOLDERS))
    }
}

/// An old transaction with no xid or xmin in the paste.
fn seeming_holder(session: &Session) -> Finding {
    let (title, open) = (session_title(session), show_duration(session.open_s.unwrap_or_default()));
    let (severity, kind, verdict) = match session.shows_xids {
        true => (
            Severity::Note,
            Kind::HarmlessSession,
            "but has neither an xid nor an xmin. It does not hold back the xmin horizon, and ending it would free no \
             dead rows",
        ),
        false => (
            Severity::Unknown,
            Kind::HorizonHolder,
            "and holds back the xmin horizon if it has a backend_xid or a backend_xmin. The paste does not show those \
             columns",
        ),
    };
    Finding::new(
        severity,
        kind,
        &session_subject(session),
        format!("{title} has been in a transaction for {open}, {verdict}."),
    )
    .figure("open_s", session.open_s)
    .shown_by([&session.evidence])
    .confirm(SAME_SERVER, queries::HOLDERS)
}

fn end_session(finding: Finding, session: &Session, run_on: &str) -> Finding {
    let is_client = session.backend_type.as_deref().is_none_or(|kind| kind == "client backend");
    let still = session.xid.map(|xid| ("backend_xid", xid)).or(session.xmin.map(|xid| ("backend_xmin", xid)));
    match (&session.gid, session.pid.zip(still)) {
        (Some(gid), _) => finding
            .confirm(run_on, "SELECT gid, transaction, prepared, owner, database FROM pg_prepared_xacts;")
            .or_else(
                "Ask its transaction manager which of these is right, and run that one in its database",
                &format!("COMMIT PREPARED {0};\nROLLBACK PREPARED {0};", literal(gid)),
                "The wrong choice leaves this server inconsistent with the others in that transaction.",
            ),
        (None, Some((pid, (column, xid)))) if is_client => {
            let price = match session.xid {
                Some(_) => "The session is ended, and what it has written but not committed is rolled back.",
                None => "The session is ended, and its query or dump must be run again.",
            };
            finding.fix(
                run_on,
                queries::terminate(pid, &format!("{column}::text = '{xid}' AND backend_type = 'client backend'")),
                price,
            )
        }
        _ => finding.confirm(run_on, queries::HOLDERS),
    }
}

fn end_feedback(mut finding: Finding, feed: &FeedSample, run_on: &str) -> Finding {
    if feed.name == CONFLICT_SLOT {
        finding.text += " A subscription with retain_dead_tuples is behind or has no worker.";
        return finding.confirm(
            run_on,
            "SELECT subname, subenabled, subretaindeadtuples, submaxretention, \
            subretentionactive FROM pg_subscription;",
        );
    } else if feed.active == Some(false) {
        let price = "A dropped slot cannot be restored: a standby that comes back may need a new base backup.";
        return finding.confirm(run_on, queries::slot(&feed.name)).or_else(
            "If its standby is gone for good",
            &queries::drop_slot(&feed.name),
            price,
        );
    }
    finding.text +=
        " On that standby, look for a long query, or for an inactive slot such as one left behind by a switchover.";
    finding.confirm("that standby", queries::HOLDERS)
}

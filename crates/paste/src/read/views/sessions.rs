//! `pg_stat_activity` and `pg_prepared_xacts`. The text of a query is never kept.

use super::Sample;
use crate::read::columns::Column;
use crate::read::row::{Amount, Row};
use crate::read::{Reader, values};
use crate::reading::{LockWait, Session};

impl Reader {
    pub(super) fn read_session(&mut self, row: &Row, sample: &Sample) -> Option<()> {
        use Column::{BackendType, Gid, OpenFor, Pid, State, WaitType, XactStart, Xid, XidAge, Xmin, XminAge};
        let is_session = row.view == Some("pg_stat_activity") && row.has_any(&[Pid, State])
            || row.has_any(&[Gid, Xid, XidAge, XactStart, BackendType, WaitType])
            || row.has(Pid) && row.has_any(&[Xmin, XminAge, State])
            || row.has(State) && row.has(OpenFor);
        is_session.then_some(())?;
        let (xid, xmin) = (row.count(Xid), row.count(Xmin));
        let (mut open_s, mut stated_age) = (row.seconds(OpenFor), row.count(XminAge).or(row.count(XidAge)));
        for field in row.all(Column::Age) {
            match row.amount(field) {
                Some(Amount::Seconds(seconds)) => open_s = open_s.or(Some(seconds)),
                Some(Amount::Bare(xids)) => stated_age = stated_age.or(Some(xids)),
                _ => {}
            }
        }
        // With no clock, the latest time in the result is the earliest that it can be.
        let now_s = sample.at_s.into_iter().chain(sample.newest_time_s).reduce(f64::max);
        let since_s = if row.has(XactStart) { row.time_s(XactStart) } else { row.time_s(Column::LaterStart) };
        let backend_type = row.string(BackendType);
        let query = row.peek(Column::Query).unwrap_or_default().to_ascii_lowercase();
        let session = Session {
            server: sample.server,
            at_s: sample.at_s,
            pid: row.pid(),
            gid: row.string(Gid),
            database: row.string(Column::Database),
            application: row.string(Column::Application),
            state: row.string(State),
            // A transaction can begin after the `now()` of the query that sees it.
            open_s: open_s.or(now_s.zip(since_s).map(|(now_s, since_s)| now_s - since_s)).map(|it| it.max(0.0)),
            xid,
            xmin,
            age: sample.age(stated_age, xmin.or(xid)),
            lock: lock_wait(row),
            is_vacuum: row.flag(Column::IsVacuum) == Some(true)
                || backend_type.as_deref() == Some("autovacuum worker")
                || (query.starts_with("autovacuum:") || query.starts_with("vacuum")) && !query.contains("full"),
            backend_type,
            shows_xids: row.has(Gid) || row.has_any(&[Xid, XidAge]) && row.has_any(&[Xmin, XminAge]),
            evidence: self.evidence(row.evidence()),
        };
        self.reading.sessions.push(session);
        Some(())
    }
}

pub(super) fn lock_wait(row: &Row) -> Option<LockWait> {
    let pids = row.text(Column::BlockedBy).map(values::list).unwrap_or_default();
    let wait = LockWait {
        blocked_by: pids.iter().filter_map(|pid| pid.parse().ok()).collect(),
        wait_s: row.seconds(Column::LockWait),
        table: row.string(Column::LockedTable),
    };
    (row.text(Column::WaitType) == Some("Lock") || !pids.is_empty()).then_some(wait)
}

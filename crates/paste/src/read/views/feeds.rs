//! Slots, walsenders and a subscription's workers.

use super::Sample;
use super::positions::Positions;
use super::sessions::lock_wait;
use crate::read::Reader;
use crate::read::columns::{Column, Lsn};
use crate::read::row::Row;
use crate::reading::{Counter, FeedSample, SENDERS, SLOTS, WORKERS, copy_slot_oids};

const SENDER_STATES: [&str; 5] = ["startup", "catchup", "streaming", "backup", "stopping"];

impl Reader {
    pub(super) fn read_slot_or_sender(&mut self, row: &Row, sample: &Sample) -> Option<()> {
        use Column::{
            Active, Application, At, Client, Name, Pid, ReplayLag, Slot, SlotType, State, SyncState, WalStatus,
        };
        let counts_from = |lsns: &[Lsn]| {
            let is_one = |column| matches!(column, At(lsn) | Column::Between(_, lsn) if lsns.contains(&lsn));
            row.fields().iter().any(|field| field.column().is_some_and(is_one))
        };
        let is_slot = row.has_any(&[SlotType, Active, WalStatus]) || counts_from(&[Lsn::Confirmed, Lsn::Restart]);
        let is_sender = row.view == Some(SENDERS)
            || row.has_any(&[SyncState, ReplayLag])
            || counts_from(&[Lsn::Sent, Lsn::Replay])
            || row.peek(State).is_some_and(|state| SENDER_STATES.contains(&state));
        let (view, name) = if row.has(Slot) && (is_slot || !is_sender) {
            (SLOTS, row.string(Slot)?)
        } else if is_sender {
            let name = [Application, Name, Client].into_iter().find_map(|column| row.string(column));
            (SENDERS, name.or_else(|| Some(format!("pid {}", row.text(Pid)?))).unwrap_or_else(|| "unnamed".to_owned()))
        } else {
            let name = (row.view == Some(SLOTS) || is_slot && !row.has(Active)).then(|| row.string(Name))?;
            (SLOTS, name.unwrap_or_else(|| "unnamed".to_owned()))
        };
        // A spreadsheet's total is no slot.
        if name != "Total" {
            self.add_feed(FeedSample { view, name, ..feed(row, sample) }, row, sample);
        }
        Some(())
    }

    pub(super) fn read_worker(&mut self, row: &Row, sample: &Sample) -> Option<()> {
        let is_worker = row.has_any(&[Column::Pid, Column::WorkerType, Column::At(Lsn::Write), Column::At(Lsn::Flush)]);
        let name = row.string(Column::Subscription).filter(|_| is_worker)?;
        self.note_oid(row, &name);
        // A parallel worker comes and goes, and waits for locks as a matter of course.
        let kind = row.text(Column::WorkerType);
        if row.text(Column::LeaderPid).is_some()
            || kind.is_some_and(|kind| kind.starts_with("parallel") || kind.starts_with("sequence"))
        {
            return Some(());
        }
        let table = row
            .table(Column::CopiedTable)
            .or(kind.filter(|kind| kind.starts_with("table")).map(|_| "a table".to_owned()));
        let active =
            [Column::Pid, Column::At(Lsn::Write)].into_iter().find(|&it| row.has(it)).map(|it| row.text(it).is_some());
        let worker = FeedSample {
            view: WORKERS,
            name,
            logical: Some(true),
            active,
            table,
            lock: lock_wait(row),
            ..feed(row, sample)
        };
        self.add_feed(worker, row, sample);
        Some(())
    }

    fn add_feed(&mut self, mut feed: FeedSample, row: &Row, sample: &Sample) {
        let positions = Positions::of(row, &mut feed);
        let is_copy = feed.table.is_some() || copy_slot_oids(&feed.name).is_some();
        // A worker's positions are in its publisher's WAL, which its own server knows nothing of.
        let head = (feed.view != WORKERS && !positions.has_head()).then(|| self.heads.take());
        positions.measure(&mut feed, head.and_then(|head| head.max(sample.newest_lsn)));
        let lacks_head = head == Some(None) && sample.newest_lsn.is_some();
        feed.is_lower_bound |= lacks_head;
        if feed.view == WORKERS {
            (feed.behind_bytes, feed.stage_bytes) = Default::default();
        }
        feed.evidence = self.evidence(row.evidence());
        if is_copy {
            return self.reading.copies.push(feed);
        }
        let namesakes = self.namesakes.entry((feed.view, feed.name.clone())).or_default();
        feed.namesakes = std::mem::replace(namesakes, *namesakes + 1);
        if feed.view == SLOTS {
            self.reading.servers[feed.server].slots.insert(feed.name.clone());
        }
        // A slot's position is the one that counts, where its walsender has the same name.
        if feed.namesakes == 0 && (feed.view == SLOTS || !self.reading.servers[feed.server].slots.contains(&feed.name))
        {
            self.counters.add(
                feed.server,
                Counter::AppliedBytes,
                &feed.name,
                feed.at_s,
                feed.position.map(|lsn| lsn as f64),
            );
        }
        let current = positions.at(Lsn::Current).or(head.flatten()).filter(|_| feed.view != WORKERS);
        self.counters.add(feed.server, Counter::WalBytes, "", feed.at_s, current.map(|lsn| lsn as f64));
        if lacks_head {
            self.heads.note_lack(self.reading.feeds.len(), positions);
        }
        self.reading.feeds.push(feed);
    }
}

/// All but its view, its name and its positions.
fn feed(row: &Row, sample: &Sample) -> FeedSample {
    let lower = |column| row.text(column).map(str::to_ascii_lowercase);
    let (xmin, catalog_xmin) = (row.count(Column::Xmin), row.count(Column::CatalogXmin));
    let decodes = [Column::Plugin, Column::At(Lsn::Confirmed)].map(|column| row.text(column).is_some()).contains(&true)
        | (row.has(Column::Slot) && row.text(Column::Database).is_some());
    let is_logical_type = |text: &str| ["physical", "logical"].iter().position(|it| it.eq_ignore_ascii_case(text));
    let inactive_since_s = || Some(sample.at_s? - row.time_s(Column::InactiveSince)?);
    let conflict = row.flag(Column::Conflicting).filter(|&conflicts| conflicts).map(|_| "rows_removed".to_owned());
    // These say nothing more once the rest is read.
    _ = (row.text(Column::Temporary), row.text(Column::InactiveSince));
    FeedSample {
        server: sample.server,
        at_s: sample.at_s.or_else(|| row.time_s(Column::ReplyTime)),
        logical: row.get(Column::SlotType, is_logical_type).map(|index| index == 1).or(decodes.then_some(true)),
        active: row
            .flag(Column::Active)
            .or((row.has(Column::Slot) && row.has(Column::Pid)).then(|| row.pid().is_some())),
        xmin,
        catalog_xmin,
        wal_status: lower(Column::WalStatus),
        safe_wal_bytes: row.bytes(Column::SafeWal),
        xmin_age: sample.age(row.count(Column::XminAge).or_else(|| row.count(Column::Age)), xmin),
        catalog_xmin_age: sample.age(row.count(Column::CatalogXminAge), catalog_xmin),
        inactive_s: row.seconds(Column::InactiveFor).or_else(inactive_since_s).filter(|seconds| *seconds >= 0.0),
        invalidation_reason: lower(Column::Invalidation).or(conflict),
        failover: row.flag(Column::Failover),
        synced: row.flag(Column::Synced),
        pid: row.pid(),
        state: lower(Column::State),
        sync_state: lower(Column::SyncState),
        shows_xmin: row.has(Column::Xmin),
        is_unused: row.has(Column::At(Lsn::Restart)) && row.text(Column::At(Lsn::Restart)).is_none(),
        ..FeedSample::default()
    }
}

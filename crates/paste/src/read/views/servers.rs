//! What a row says of a server as a whole: its settings, its counters, and its place in a cluster.

use super::Sample;
use crate::read::columns::{Column, Lsn};
use crate::read::row::{Amount, Row};
use crate::read::{Reader, values};
use crate::reading::{Counter, Member, Standby};

const COUNTERS: [(Column, Counter); 6] = [
    (Column::NextXid, Counter::Transactions),
    (Column::PageImages, Counter::PageImages),
    (Column::TimedCheckpoints, Counter::TimedCheckpoints),
    (Column::RequestedCheckpoints, Counter::RequestedCheckpoints),
    (Column::PageReads, Counter::PageReads),
    (Column::PageHits, Counter::PageHits),
];

impl Reader {
    /// Returns whether the row says anything about its server. `is_of_view` means that another reader has used the row.
    pub(super) fn read_server_row(&mut self, row: &Row, sample: &Sample, is_of_view: bool) -> bool {
        let mut is_known = self.read_settings(row, sample);
        for (column, counter) in COUNTERS {
            self.counters.add(sample.server, counter, "", sample.at_s, row.count(column));
            is_known |= row.has(column);
        }
        if is_of_view {
            return is_known;
        }
        let lsn = row.get(Column::At(Lsn::Current), values::lsn);
        self.counters.add(sample.server, Counter::WalBytes, "", sample.at_s, lsn.map(|lsn| lsn as f64));
        let version = row.get(Column::Version, values::major_version);
        let server = &mut self.reading.servers[sample.server];
        server.version = version.or(server.version);
        if row.has(Column::Fields) && row.has(Column::ClusterName) {
            (server.is_identified, server.name) = (true, row.string(Column::ClusterName));
            server.collected_at_s = sample.at_s.into_iter().chain(server.collected_at_s).reduce(f64::max);
            server.database = row.string(Column::Database);
            server.shows_sessions = row.has(Column::SeesAll);
            let slot = Some(row.text(Column::PrimarySlot).is_some());
            server.standby = (row.flag(Column::InRecovery) == Some(true)).then_some(Standby { of: None, slot });
            if !row.has(Column::SeesAll) {
                self.warn(
                    "This is from an older collecting query, so sessions, workers, errors and the sizes of TOAST and \
                     indexes are unknown, and tables may be far larger than they seem. The current query collects \
                     them.",
                );
            } else if row.flag(Column::SeesAll) == Some(false) {
                self.warn(
                    "This user is not in pg_monitor, so the states and ages of other users' sessions are hidden.",
                );
            }
        } else if let Some(lsn) = lsn {
            self.heads.offer(lsn, &mut self.reading.feeds);
        }
        if row.has(Column::Time) && !row.has(Column::Fields) && row.fields().len() <= 2 {
            sample.at_s.into_iter().for_each(|at_s| self.clock.set(at_s));
            is_known = true;
        }
        is_known || lsn.is_some() || version.is_some()
    }

    /// A name and a value, as `pg_settings` has them, or columns that are named for settings, as `SHOW` gives.
    fn read_settings(&mut self, row: &Row, sample: &Sample) -> bool {
        let named = row.all(Column::Setting).filter(|field| !field.is_used());
        let mut settings: Vec<(&str, &str)> = named.map(|field| (&*field.heading, field.raw())).collect();
        if let (Some(name), Some(value)) = (row.all(Column::Name).next(), row.all(Column::Value).next()) {
            settings.push((name.raw(), value.raw()));
            // A known setting's bare number is in that unit already.
            row.text(Column::Unit);
        }
        for (name, value) in &settings {
            self.read_setting(sample.server, name, value);
        }
        !settings.is_empty()
    }

    pub(super) fn read_member(&mut self, row: &Row) -> Option<()> {
        let is_named = row.has_any(&[Column::Member, Column::Name]);
        let is_member = is_named && row.has_any(&[Column::Role, Column::Timeline, Column::DiskUsed]);
        (is_member || row.has(Column::WalBytes) && !row.has_any(&[Column::Slot, Column::Application])).then_some(())?;
        let role = row.text(Column::Role).map(str::to_ascii_lowercase);
        // Patroni's command counts in megabytes, and its API in bytes.
        let bare_bytes = if row.fields().iter().any(|field| &*field.heading == "member") { 1_048_576.0 } else { 1.0 };
        let lags = row.fields().iter().filter(|field| {
            matches!(field.column(), Some(Column::Lag | Column::ReplayLag | Column::Between(..)))
                && field.raw() != "unknown"
        });
        let lags_bytes = lags.filter_map(|field| match row.amount(field)? {
            Amount::Bytes(bytes) => Some(bytes),
            Amount::Bare(number) => Some(number * bare_bytes),
            Amount::Seconds(_) => None,
        });
        let name = row.string(Column::Name).or_else(|| row.string(Column::Member));
        let member = Member {
            cluster: row.string(Column::Cluster).or(self.cluster.clone()),
            name: name.or((!is_named).then(|| "the server".to_owned()))?,
            is_leader: role.map(|role| ["leader", "primary", "master"].iter().any(|word| role.contains(word))),
            state: row.text(Column::State).map(|state| state.trim_start_matches(['*', ' ']).to_ascii_lowercase()),
            timeline: row.count(Column::Timeline),
            lag_bytes: lags_bytes.reduce(f64::max),
            wal_bytes: row.bytes(Column::WalBytes),
            data_bytes: row.bytes(Column::DataBytes),
            disk_used_pct: row.get(Column::DiskUsed, |text| values::number(text.strip_suffix('%')?.trim())),
            evidence: self.evidence(row.evidence()),
        };
        self.reading.members.push(member);
        Some(())
    }
}

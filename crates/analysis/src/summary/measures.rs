//! The table of what a summary holds for each workload, subscription, node and standby.

use pghorizon_scenario::Section;
use pghorizon_sim::output::{Kind, Occurrence, Subject, SubscriptionReading};

use self::Better::{Less, More, Neither};
use super::Figure::{self, Number};
use super::Unit::{self, Bytes, Count, Flag, Percent, Seconds, Tps};
use crate::Report;
use crate::moment::Moment;

const WAL_SEGMENT_BYTES: f64 = 16.0 * 1024.0 * 1024.0;

/// Which way a value should move, and the least move that anybody would notice.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Better {
    /// Of a time, later. What never happens is later than any time.
    More(f64),
    Less(f64),
    /// It only describes the run, or says again what another value does.
    Neither,
}

pub(crate) struct Row {
    pub section: Section,
    pub key: &'static str,
    pub label: &'static str,
    pub unit: Unit,
    pub better: Better,
    pub meaning: &'static str,
    /// For the part with a given index.
    pub read: fn(&Report, usize) -> Figure,
}

macro_rules! measures {
    ($($section:ident { $($name:ident = $key:literal { $($column:ident: $value:expr),* })* })*) => {
        /// One kind of value in a summary.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Measure {
            $($($name,)*)*
        }

        impl Measure {
            pub(crate) const ALL: &[Self] = &[$($(Self::$name,)*)*];

            pub(crate) fn row(self) -> &'static Row {
                match self {
                    $($(Self::$name => &Row { section: Section::$section, key: $key, $($column: $value),* },)*)*
                }
            }
        }
    };
}

measures! {
    Workload {
        MeanTps = "mean_tps" { label: "Mean throughput", unit: Tps, better: More(0.01),
            meaning: "Transactions per second over the whole run.",
            read: |r, i| Number(r.run.totals.txns[i] / r.model().duration_s) }
        BaselineMeanTps = "baseline_mean_tps" { label: "Retention-off throughput", unit: Tps, better: Neither,
            meaning: "Mean TPS in the same scenario with retain_dead_tuples off.",
            read: |r, i| Number(baseline_txns(r, i) / r.model().duration_s) }
        Loss = "loss_pct" { label: "Throughput loss", unit: Percent, better: Neither,
            meaning: "The share of its retention-off throughput that it loses to retention; 0 if it gains.",
            read: |r, i| Number(100.0 * shortfall(r.run.totals.txns[i], baseline_txns(r, i))) }
        Txns = "txns" { label: "Transactions", unit: Count, better: Neither,
            meaning: "Transactions in the whole run.",
            read: |r, i| Number(r.run.totals.txns[i]) }
    }
    Subscription {
        KeepsUp = "keeps_up" { label: "Keeping up", unit: Flag, better: Neither,
            meaning: "1 if it ends the run applying, with no backlog.",
            read: |r, i| Number(f64::from(Moment::last(r).is_caught_up(i))) }
        FinalLagTxns = "final_lag_txns" { label: "Final backlog", unit: Count, better: Neither,
            meaning: "Publisher transactions not applied at the end.",
            read: |r, i| Number(last(r, i).lag_txns) }
        FinalLagBytes = "final_lag_bytes" { label: "Final WAL lag", unit: Bytes, better: Less(WAL_SEGMENT_BYTES),
            meaning: "Publisher WAL not applied at the end.",
            read: |r, i| Number(last(r, i).lag_bytes) }
        FinalLag = "final_lag_s" { label: "Final lag", unit: Seconds, better: Less(1.0),
            meaning: "The age of the oldest change not applied at the end.",
            read: |r, i| Number(last(r, i).lag_s) }
        PeakLagTxns = "peak_lag_txns" { label: "Peak backlog", unit: Count, better: Neither,
            meaning: "The most transactions that were waiting to be applied at once.",
            read: |r, i| Number(r.run.totals.peak_lag_txns[i]) }
        PeakLag = "peak_lag_s" { label: "Peak lag", unit: Seconds, better: Less(1.0),
            meaning: "The longest that a change waited to be applied.",
            read: |r, i| Number(r.run.totals.peak_lag_s[i]) }
        FinalCapacity = "final_capacity_tps" { label: "Final capacity", unit: Tps, better: Neither,
            meaning: "Publisher transactions that it could apply per second at the end.",
            read: |r, i| Number(last(r, i).capacity_tps) }
        Commits = "commits" { label: "Local commits", unit: Count, better: Neither,
            meaning: "Commits on the subscriber, summed over a split.",
            read: |r, i| Number(r.run.totals.commits[i]) }
        CaughtUp = "caught_up_s" { label: "Catch-up time", unit: Seconds, better: Less(1.0),
            meaning: "When it cleared its last backlog; 0 if it never had one.",
            read: |r, i| time(r.run.totals.caught_up_s[i].or(Moment::last(r).is_caught_up(i).then_some(0.0))) }
        Stops = "stops" { label: "Retention stops", unit: Count, better: Neither,
            meaning: "How often retention stopped, summed over a split.",
            read: |r, i| Number(times(r, Kind::RetentionStopped, |o| o.subscription() == Some(i)).count() as f64) }
        Stop = "stop_s" { label: "First retention stop", unit: Seconds, better: More(1.0),
            meaning: "When retention first stopped in this run.",
            read: |r, i| time(times(r, Kind::RetentionStopped, |o| o.subscription() == Some(i)).next()) }
        StopRange = "stop_range_s" { label: "Retention stop range", unit: Seconds, better: Neither,
            meaning: "The earliest and latest time at which retention could first stop, depending on chance timing.",
            read: |r, i| r.stop_range_s(i).map_or(Figure::Never, Figure::Range) }
        Resume = "resume_s" { label: "First retention resume", unit: Seconds, better: Neither,
            meaning: "When retention first resumed.",
            read: |r, i| time(times(r, Kind::RetentionResumed, |o| o.subscription() == Some(i)).next()) }
        Sync = "sync_s" { label: "Initial sync time", unit: Seconds, better: Less(0.01),
            meaning: "When the last table of its initial copy was ready.",
            read: |r, i| time(times(r, Kind::SyncFinished, |o| o.subscription() == Some(i)).last()
                .filter(|_| last(r, i).tables_pending == 0.0)) }
        SlotLost = "slot_lost_s" { label: "Slot loss time", unit: Seconds, better: More(1.0),
            meaning: "When a checkpoint invalidated its slot.",
            read: |r, i| slot_loss(r, |o| o.subscription() == Some(i)) }
        ApplyErrors = "apply_errors" { label: "Apply errors", unit: Count, better: Neither,
            meaning: "Errors that ended an apply worker.",
            read: |r, i| Number(last(r, i).apply_errors) }
        Skipped = "skipped_txns" { label: "Skipped transactions", unit: Count, better: Neither,
            meaning: "Transactions that SKIP left out, with all of their changes.",
            read: |r, i| Number(times(r, Kind::Skipped, |o| o.subscription() == Some(i)).count() as f64) }
    }
    Node {
        PeakHorizonAge = "peak_horizon_age_s" { label: "Peak xmin horizon age", unit: Seconds, better: Less(1.0),
            meaning: "The furthest back that its xmin horizon was held.",
            read: |r, i| Number(r.run.totals.peak_horizon_age_s[i]) }
        FinalHorizonAge = "final_horizon_age_s" { label: "Final xmin horizon age", unit: Seconds, better: Neither,
            meaning: "How far back its xmin horizon is held at the end.",
            read: |r, i| Number(Moment::last(r).node(i).horizon_age_s) }
        PeakDeadVersions = "peak_dead_versions" { label: "Peak dead rows", unit: Count, better: Neither,
            meaning: "The most rows that were dead but not yet removable.",
            read: |r, i| Number(r.run.totals.peak_dead_versions[i]) }
        PeakRetainedWal = "peak_retained_wal_bytes" { label: "Peak retained WAL", unit: Bytes, better: Less(WAL_SEGMENT_BYTES),
            meaning: "The most WAL that its slots kept.",
            read: |r, i| Number(r.run.totals.peak_retained_wal_bytes[i]) }
        FinalTableBytes = "final_table_bytes" { label: "Final table size", unit: Bytes, better: Neither,
            meaning: "The size of all its tables at the end.",
            read: |r, i| Number(Moment::last(r).node(i).table_bytes) }
        DiskFull = "disk_full_s" { label: "Disk-full time", unit: Seconds, better: More(1.0),
            meaning: "When its disk filled.",
            read: |r, i| time(times(r, Kind::DiskFull, |o| o.subject == Subject::Node(i)).next()) }
        FinalXidAge = "final_xid_age" { label: "Final xid age", unit: Count, better: Less(1e6),
            meaning: "Xids assigned since its oldest xmin or catalog_xmin, at the end.",
            read: |r, i| Number(Moment::last(r).node(i).xid_age) }
        XidsOut = "xids_out_s" { label: "Wraparound stop time", unit: Seconds, better: More(1.0),
            meaning: "When it ran out of xids, and writes stopped.",
            read: |r, i| time(times(r, Kind::XidsRanOut, |o| o.subject == Subject::Node(i)).next()) }
    }
    Standby {
        FinalReplayLag = "final_replay_lag_s" { label: "Final replay lag", unit: Seconds, better: Less(1.0),
            meaning: "How far replay is behind at the end.",
            read: |r, i| Number(Moment::last(r).standby(i).replay_lag_s) }
        CancelledQueries = "cancelled_queries" { label: "Cancelled queries", unit: Count, better: Less(0.0),
            meaning: "Queries that replay cancelled.",
            read: |r, i| Number(times(r, Kind::QueryCancelled, |o| o.subject == Subject::Standby(i)).count() as f64) }
        StandbySlotLost = "slot_lost_s" { label: "Slot loss time", unit: Seconds, better: More(1.0),
            meaning: "When a checkpoint invalidated its slot.",
            read: |r, i| slot_loss(r, |o| o.subject == Subject::Standby(i)) }
    }
}

/// The fraction by which `actual` falls short of `possible`.
pub(crate) fn shortfall(actual: f64, possible: f64) -> f64 {
    if possible > actual { 1.0 - actual / possible } else { 0.0 }
}

fn baseline_txns(report: &Report, workload: usize) -> f64 {
    report.baseline.as_ref().unwrap_or(&report.run).totals.txns[workload]
}

fn last(report: &Report, subscription: usize) -> &SubscriptionReading {
    Moment::last(report).subscription(subscription)
}

fn times(report: &Report, kind: Kind, concerns: impl Fn(&Occurrence) -> bool) -> impl Iterator<Item = f64> {
    report.run.occurrences.iter().filter(move |o| o.kind == kind && concerns(o)).map(|o| o.t_s)
}

fn slot_loss(report: &Report, concerns: impl Fn(&Occurrence) -> bool) -> Figure {
    time(report.run.occurrences.iter().find(|o| matches!(o.kind, Kind::SlotLost(_)) && concerns(o)).map(|o| o.t_s))
}

fn time(t_s: Option<f64>) -> Figure {
    t_s.map_or(Figure::Never, Number)
}

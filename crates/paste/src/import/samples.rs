//! What the samples measured: each server's WAL, and each subscription's and standby's backlog and throughput.

use pghorizon_scenario::{Section, limits};
use pghorizon_sim::Model;
use pghorizon_sim::model::{Server, Workload};

use super::feeds::Feed;
use super::{Edit, Importer, rounded};
use crate::diagnose::{Kind, LONG_WINDOW_S, Link};
use crate::reading::{Counter, RemarkKind, Role, SLOTS};
use crate::words::list;

const HOUR_S: f64 = 3600.0;
/// A server with no clients writes less WAL than this.
const IDLE_BYTES_PER_S: f64 = 16.0 * 1024.0;

impl Importer<'_> {
    /// Makes each publisher write just the WAL that was measured.
    pub(super) fn apply_wal_rates(&mut self) {
        for (server, _) in self.reading.servers.iter().enumerate().filter(|(_, it)| it.standby.is_none()) {
            let own = self.case.links.iter().filter(|link| link.publisher() == Some(server));
            let confirmed =
                || own.filter_map(|link| link.flow.confirmed_bytes_per_s).reduce(f64::max).filter(|it| *it > 0.0);
            let written = self.reading.rate(server, Counter::WalBytes, "").map(|rate| rate.per_s);
            let Some(per_s) = written.or_else(confirmed) else { continue };
            let node = self.node_of(server, Role::Publisher);
            let scenario = self.scenario();
            let model = scenario.model();
            let is_counted = self.tables[server].values().any(|facts| facts.per_s.is_some())
                || !self.tables[server].is_empty() && self.reading.rate(server, Counter::Transactions, "").is_some();
            let counted_per_s: f64 = writers(model, &node).map(|it| wal_bytes_per_s(model, it)).sum();
            if model.subscriptions.iter().any(|it| model.nodes[it.to].name == node) && is_counted {
                // Its WAL includes what its own subscriptions apply, so it is no measure of its workloads.
            } else if is_counted && counted_per_s > 0.0 {
                for writer in writers(model, &node) {
                    let Some(tps) = writer.settings.rate_tps else { continue };
                    let bytes = wal_bytes_per_s(model, writer) / tps * per_s / counted_per_s;
                    self.apply(
                        Edit::of(Section::Workload, &writer.name)
                            .set("measured_wal", format!("{}B", bytes.round().max(1.0))),
                    );
                }
            } else if !is_counted || per_s > IDLE_BYTES_PER_S {
                self.load_by_wal(
                    &node,
                    writers(model, &node).map(|it| it.name.clone()).collect(),
                    per_s,
                    written.is_none(),
                );
            }
        }
    }

    /// Where no table was counted, WAL is the measure of a publisher's load.
    fn load_by_wal(&mut self, node: &str, mut writers: Vec<String>, per_s: f64, is_guess: bool) {
        if writers.is_empty() {
            writers.push(self.add_pgbench(node));
        }
        for writer in &writers {
            self.unloaded.remove(writer);
            self.apply(
                Edit::of(Section::Workload, writer).set("wal_per_hour", size(per_s * HOUR_S / writers.len() as f64)),
            );
            self.mark(Section::Workload, writer, "rate", is_guess);
        }
        let guess = if is_guess { ", and to be written as fast as its slots are confirmed" } else { "" };
        self.assume(format!("All the WAL of server {node} is assumed to come from workload {}{guess}.", list(writers)));
    }

    pub(super) fn apply_samples(&mut self, feeds: &[Feed]) {
        feeds.iter().for_each(|feed| self.apply_to_feed(feed));
        let links = self.case.links.iter().filter(|link| link.needs_reader() && link.publisher().is_some());
        if self.places.standbys.is_empty() {
            let standbys = links.clone().filter(|link| link.is_standby()).take(limits::STANDBYS.max + 1);
            standbys.enumerate().for_each(|(index, link)| self.apply_to_standby(index, link));
        }
        let is_fed = |link: &Link| feeds.iter().flat_map(Feed::links).any(|own| std::ptr::eq(own, link));
        let others = list(links.filter(|link| !link.is_standby() && !is_fed(link)).map(|link| link.name));
        if !others.is_empty() {
            self.remark(
                RemarkKind::Ignored,
                format!("Slots and walsenders that belong to no pasted subscription: {others}."),
            );
        }
    }

    fn apply_to_feed(&mut self, feed: &Feed) {
        let name = &feed.name;
        // A slot that nobody reads keeps all from its `restart_lsn`, and the model's backlog is all that a slot keeps.
        let backlog_bytes = |link: &Link| match link.slot().filter(|_| link.is_connected() == Some(false)) {
            Some(slot) => slot.retained_bytes.map(|bytes| bytes as f64).or(link.behind_bytes()),
            None => link.behind_bytes(),
        };
        let measured = feed.links().filter_map(|link| Some((link, backlog_bytes(link)?)));
        let Some((slowest, bytes)) = measured.max_by(|a, b| a.1.total_cmp(&b.1)) else { return };
        let (flow, parts, mut edit) = (slowest.flow, feed.parts.len() as f64, Edit::of(Section::Subscription, name));
        let is_caught_up = feed.links().all(Link::is_caught_up);
        edit.set("backlog", format!("{}B", if is_caught_up { 0.0 } else { bytes }));
        let is_applying = !is_caught_up && bytes > 0.0 && slowest.is_connected() != Some(false);
        let is_exact =
            match (flow.applied_tps.filter(|it| *it > 0.0), flow.confirmed_bytes_per_s.filter(|it| *it > 0.0)) {
                (Some(tps), _) if is_applying && flow.applied_share > Some(0.01) => {
                    edit.set("apply_tps", rounded(tps / parts));
                    Some(feed.parts[0].subscription.retain_dead_tuples != Some(true))
                }
                (_, Some(per_s)) if is_applying => {
                    edit.set("apply_wal_per_hour", size((per_s * HOUR_S / parts).max(1024.0)));
                    Some(flow.over_s >= Some(LONG_WINDOW_S))
                }
                _ => None,
            };
        self.apply(&edit);
        let is_lower_bound =
            !is_caught_up && bytes > 0.0 && slowest.samples().last().is_some_and(|it| it.is_lower_bound);
        self.mark(Section::Subscription, name, "backlog", is_lower_bound);
        if let Some(is_exact) = is_exact {
            self.mark(Section::Subscription, name, "apply_tps", !is_exact);
            let doubt = if flow.applied_tps.is_none() && !is_exact {
                " That is approximate, because its slot advances in jumps. Samples from the subscriber would make it \
                 exact."
            } else {
                ""
            };
            self.assume(format!(
                "Subscription {name} is behind, so its measured throughput is assumed to be the most \
                that apply can do.{doubt}"
            ));
        }
        self.note_modelled(feed.links(), &[Kind::FallingBehind, Kind::Behind], is_exact.is_some());
    }

    fn apply_to_standby(&mut self, index: usize, link: &Link) {
        let Some(sample) = link.slot().or(link.sender()) else { return };
        if sample.is_logical().is_none() {
            self.assume(format!(
                "The paste does not say whether {} is a standby or a subscriber. From its name, it is assumed to be a \
                 standby.",
                link.name
            ));
        }
        let of = self.node_of(sample.server, Role::Publisher);
        // The model measures a backlog and an xmin's age in the primary's transactions, so the primary needs a load.
        if writers(self.scenario().model(), &of).next().is_none() {
            self.add_pgbench(&of);
        }
        let name = self.standby_at(index, Some(&sample.name), Some(of));
        let backlog = link.behind_bytes().filter(|&bytes| bytes > 0.0 && !link.is_caught_up());
        let mut edit = Edit::of(Section::Standby, &name);
        edit.set_some("slot", (sample.view == SLOTS).then_some(true)).set_some("connected", sample.active);
        edit.set_some("backlog", backlog.map(|bytes| format!("{bytes}B")));
        self.apply(edit.set_some("settings.hot_standby_feedback", sample.xmin.map(|_| true)));
    }
}

/// The workloads that change rows on a node.
pub(super) fn writers<'a>(model: &'a Model, node: &'a str) -> impl Iterator<Item = &'a Workload> {
    model.workloads.iter().filter(move |it| {
        matches!(it.server, Server::Node(index) if model.nodes[index].name == node)
            && model.table_sets[it.table_set].changes() > 0.0
            && it.settings.rate_tps != Some(0.0)
    })
}

/// At its rate; 0 for one that has none.
pub(super) fn wal_bytes_per_s(model: &Model, workload: &Workload) -> f64 {
    let (set, settings) =
        (&model.table_sets[workload.table_set], &model.nodes[model.primary(workload.server)].settings);
    workload
        .settings
        .rate_tps
        .map_or(0.0, |tps| tps * set.stated_wal_bytes.unwrap_or_else(|| set.wal_bytes_at_tps(tps, settings)))
}

/// To four digits, in a unit that reads well.
pub(super) fn size(bytes: f64) -> String {
    let units = [("TB", 40), ("GB", 30), ("MB", 20)].map(|(name, power)| (name, (1_u64 << power) as f64));
    let (unit, unit_bytes) = units.into_iter().find(|&(_, unit_bytes)| bytes >= unit_bytes).unwrap_or(("kB", 1024.0));
    format!("{}{unit}", rounded(bytes / unit_bytes))
}

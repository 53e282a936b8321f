//! Slots, senders and workers, as each subscription's backlog and pace.

use std::collections::{BTreeMap, BTreeSet};

use pghorizon_scenario::path::Path;
use pghorizon_scenario::{Section, limits};
use pghorizon_sim::model::Server;

use super::feeds::Feed;
use super::servers::Role;
use super::{Edit, Importer, rounded};
use crate::reading::{Counter, FeedSample, RemarkKind};
use crate::words::list;

const HOUR_S: f64 = 3600.0;
/// A slot is confirmed about this often, so one that is less far behind is keeping up.
const FEEDBACK_S: f64 = 10.0;

impl Importer<'_> {
    pub(super) fn apply_samples(&mut self, feeds: &[Feed]) {
        let reading = self.reading;
        self.apply_wal_rates();
        let mut names: BTreeMap<&str, &str> = BTreeMap::new();
        for (feed, part) in feeds.iter().flat_map(|feed| feed.parts.iter().map(move |part| (feed, &part.subscription)))
        {
            names.extend(
                [&part.name].into_iter().chain(&part.slot_name).map(|name| (name.as_str(), feed.name.as_str())),
            );
        }
        // A publication's name need not be its slot's.
        let only = feeds
            .first()
            .filter(|_| feeds.len() == 1 && reading.subscriptions.is_empty())
            .map(|feed| feed.name.as_str());
        let (mut by_feed, mut standbys, mut others) =
            (BTreeMap::<&str, Vec<&FeedSample>>::new(), BTreeMap::new(), BTreeSet::new());
        for sample in reading.feeds.iter().filter(|sample| sample.name != "pg_conflict_detection") {
            match names.get(sample.name.as_str()).copied().or(only) {
                _ if sample.is_standby() => _ = standbys.insert(&sample.name, sample),
                Some(feed) => by_feed.entry(feed).or_default().push(sample),
                None => _ = others.insert(&sample.name),
            }
        }
        by_feed.into_iter().for_each(|(feed, samples)| self.apply_to_feed(feed, &samples));
        if self.places.standbys.is_empty() {
            standbys
                .into_values()
                .take(limits::STANDBYS.max + 1)
                .enumerate()
                .for_each(|(index, it)| self.apply_to_standby(index, it));
        }
        if !others.is_empty() {
            self.remark(RemarkKind::Ignored, format!("Slots and senders of no pasted subscription: {}.", list(others)));
        }
    }

    fn rate(&self, server: usize, counter: Counter, of: &str) -> Option<f64> {
        let rates = &self.reading.rates;
        let index = rates.binary_search_by(|it| (it.server, it.counter, it.of.as_str()).cmp(&(server, counter, of)));
        index.ok().map(|index| rates[index].per_s)
    }

    fn has_table_rates(&self, server: usize) -> bool {
        self.reading.rates.iter().any(|rate| rate.server == server && rate.counter == Counter::Updates)
    }

    /// Where no table was counted, WAL is the measure of a publisher's load.
    fn apply_wal_rates(&mut self) {
        for rate in self.reading.rates.iter().filter(|rate| rate.counter == Counter::WalBytes) {
            if self.has_table_rates(rate.server) || self.reading.servers[rate.server].standby.is_some() {
                continue;
            }
            let node = self.node_of(rate.server, Role::Publisher);
            let model = self.scenario.model();
            let writes = |set: usize| model.table_sets[set].changes() > 0.0;
            let on_node = model
                .workloads
                .iter()
                .filter(|it| matches!(it.server, Server::Node(index) if model.nodes[index].name == node));
            let mut writers: Vec<String> =
                on_node.filter(|it| writes(it.table_set)).map(|it| it.name.clone()).collect();
            if writers.is_empty() {
                writers.push(self.add_pgbench(&node));
            }
            for writer in &writers {
                self.unloaded.remove(writer);
                let per_hour = size(rate.per_s * HOUR_S / writers.len() as f64);
                self.apply(Edit::of(Section::Workload, writer).set("wal_per_hour", &per_hour));
            }
            self.assume(format!(
                "All the WAL of {node} is row changes of {}, with no full-page images.",
                list(writers)
            ));
        }
    }

    fn apply_to_feed(&mut self, name: &str, samples: &[&FeedSample]) {
        let latest_s = samples.iter().filter_map(|sample| sample.at_s).reduce(f64::max);
        let is_latest =
            |sample: &&FeedSample| sample.at_s.zip(latest_s).is_none_or(|(at_s, latest_s)| latest_s - at_s < 0.5);
        let measured = samples.iter().copied().filter(|sample| sample.behind_bytes.is_some());
        let slowest = measured
            .clone()
            .filter(is_latest)
            .max_by_key(|sample| sample.behind_bytes)
            .or(measured.clone().next_back());
        let mut edit = Edit::of(Section::Subscription, name);
        let is_enabled = self.reading.subscriptions.iter().any(|it| it.enabled == Some(true));
        if samples.iter().copied().filter(is_latest).all(|sample| sample.active == Some(false))
            && samples.iter().any(is_latest)
        {
            edit.set("enabled", false);
            let doubt = if is_enabled { ", though its worker may be failing instead" } else { "" };
            self.assume(format!("Subscription {name} is not active, so it is taken as disabled{doubt}."));
        }
        if let Some(slowest) = slowest {
            let wal_per_s = self.rate(slowest.server, Counter::WalBytes, "");
            let own = measured.filter(|sample| sample.name == slowest.name);
            let least_behind = own.filter_map(|sample| sample.behind_bytes).min().unwrap_or_default() as f64;
            let scale = self.wal_scale(name, slowest.server);
            let applied_per_s =
                self.rate(slowest.server, Counter::AppliedBytes, &slowest.name).filter(|&per_s| per_s > 0.0);
            let keeps_up = wal_per_s.is_some_and(|per_s| least_behind <= FEEDBACK_S * per_s)
                && applied_per_s >= wal_per_s.map(|it| it * 0.9);
            edit.set(
                "backlog",
                if keeps_up { 0.0 } else { (slowest.behind_bytes.unwrap_or_default() as f64 * scale).round() },
            );
            let split = self
                .scenario
                .get(&Path::of(Section::Subscription, name).field("split"))
                .and_then(|it| it.number())
                .unwrap_or(1.0);
            match applied_per_s {
                Some(per_s) if !keeps_up => {
                    edit.set("apply_wal_per_hour", size((per_s * HOUR_S * scale / split).max(1024.0)));
                    self.assume(format!(
                        "Subscription {name} is behind, so the pace that it was seen at is taken as \
                     all that apply can do."
                    ));
                }
                Some(_) => self.assume(format!(
                    "Subscription {name} keeps up, so its top pace is not known, and comes from the machine profile."
                )),
                None => {}
            }
        }
        self.apply(&edit);
    }

    /// Modelled WAL over real WAL, which also holds the entries of indexes that a paste does not show. Backlog and pace are scaled by
    /// it, so that they stand for the right number of transactions.
    fn wal_scale(&mut self, feed: &str, server: usize) -> f64 {
        let model = self.scenario.model();
        let real =
            self.rate(server, Counter::WalBytes, "").filter(|&per_s| per_s > 0.0 && self.has_table_rates(server));
        let (Some(real), Some(feed)) = (real, model.subscriptions.iter().find(|it| it.name == feed)) else {
            return 1.0;
        };
        let on_publisher = model.workloads.iter().filter(|it| it.server == Server::Node(feed.from));
        let modelled: f64 = on_publisher
            .filter_map(|it| Some((it.settings.rate_tps?, &model.table_sets[it.table_set])))
            .map(|(tps, set)| {
                tps * set
                    .stated_wal_bytes
                    .unwrap_or_else(|| set.wal_bytes_at_tps(tps, &model.nodes[feed.from].settings))
            })
            .sum();
        if modelled == 0.0 {
            return 1.0;
        }
        self.assume(format!(
            "The model writes {} of the real WAL for the same changes, so bytes of backlog and pace are scaled by \
             that.",
            crate::words::percent(modelled / real)
        ));
        modelled / real
    }

    fn apply_to_standby(&mut self, index: usize, sample: &FeedSample) {
        let of = self.node_of(sample.server, Role::Publisher);
        let name = self.standby_at(index, Some(&sample.name), Some(of));
        let mut edit = Edit::of(Section::Standby, &name);
        edit.set_some("slot", (sample.view == "pg_replication_slots").then_some(true))
            .set_some("connected", sample.active);
        self.apply(edit.set_some("settings.hot_standby_feedback", sample.xmin.map(|_| true)));
    }
}

/// To four digits, in a unit that reads well.
fn size(bytes: f64) -> String {
    let units = [("TB", 40), ("GB", 30), ("MB", 20)].map(|(name, power)| (name, (1_u64 << power) as f64));
    let (unit, unit_bytes) = units.into_iter().find(|&(_, unit_bytes)| bytes >= unit_bytes).unwrap_or(("kB", 1024.0));
    format!("{}{unit}", rounded(bytes / unit_bytes))
}

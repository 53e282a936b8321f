//! Starts the run where the servers are: with the failing worker, the lock, the old transaction and the copy.

use pghorizon_scenario::{Section, limits, quote};

use super::feeds::Feed;
use super::samples::{size, wal_bytes_per_s, writers};
use super::{Edit, Importer};
use crate::diagnose::{Kind, Link, Severity};
use crate::reading::{Failure, Logged, RemarkKind, Role};

/// How the names of these events begin, so that a later import can replace them.
const FOUND: &str = "found";
/// Nothing says when a fault will end, so it lasts as long as any run can.
const LONGEST_S: f64 = limits::DURATION_DAYS.max as f64 * 86_400.0;
/// Each event costs a reading of the whole scenario.
const MOST_EVENTS: usize = 20;

impl Importer<'_> {
    pub(super) fn apply_faults(&mut self, feeds: &[Feed]) {
        if self.case.links.iter().any(|link| link.publisher().is_some()) {
            let scenario = self.scenario();
            let old = scenario.names(Section::Event).into_iter().filter(|name| name.starts_with(FOUND));
            for name in old.take(MOST_EVENTS) {
                let path = pghorizon_scenario::path::join(&["event", name]);
                self.scenario = self.scenario.without(&path).unwrap_or_else(|_| self.scenario.clone());
            }
        }
        for feed in feeds {
            self.stop_feed(feed);
            self.start_copy(feed);
        }
        self.open_transactions();
    }

    fn stop_feed(&mut self, feed: &Feed) {
        let name = &feed.name;
        let mut found = feed.links().flat_map(|link| link.problems.iter().map(move |kind| (link, *kind)));
        let stops = [
            Kind::LostSlot,
            Kind::SubscriptionDisabled,
            Kind::ApplyFailing,
            Kind::Shortage,
            Kind::ApplyBlocked,
            Kind::ApplyStalled,
            Kind::InactiveSlot,
        ];
        let Some((link, kind)) = stops.into_iter().find_map(|stop| found.clone().find(|(_, kind)| *kind == stop))
        else {
            return;
        };
        let cause = link.log.iter().rev().find_map(|it| match &it.event {
            Logged::Failed { cause, .. } if *cause != Failure::Exit && !it.is_of_copy => Some(cause),
            _ => None,
        });
        let is_named = cause.is_some() || link.errors.last().is_some_and(|it| it.apply_errors > Some(0.0));
        let (subscription, forever) = (quote(name), LONGEST_S.to_string());
        let is_modelled = match kind {
            Kind::ApplyFailing if cause == Some(&Failure::Connection) => {
                self.add_event(&[("outage.subscription", &subscription), ("outage.for", &forever)])
            }
            Kind::ApplyFailing => {
                if !is_named {
                    self.assume(format!(
                        "Subscription {name} has no worker, so it is assumed to fail on one transaction."
                    ));
                }
                self.add_event(&[("apply_error.subscription", &subscription)])
            }
            Kind::ApplyBlocked | Kind::ApplyStalled => {
                if kind == Kind::ApplyStalled {
                    self.assume(format!("Subscription {name} is stalled, so it is assumed to be waiting for a lock."));
                }
                self.add_event(&[("lock.subscription", &subscription), ("lock.for", &forever)])
            }
            // `enabled` applies to a whole split, so all of its subscriptions must be disconnected.
            Kind::SubscriptionDisabled | Kind::InactiveSlot
                if feed.links().all(|it| it.is_connected() != Some(true)) =>
            {
                if kind == Kind::InactiveSlot {
                    self.assume(format!(
                        "Nothing reads slot {}, so subscription {name} is modelled as disabled.",
                        link.slot_name()
                    ));
                }
                self.apply(Edit::of(Section::Subscription, name).set("enabled", false));
                true
            }
            _ => false,
        };
        let has_one_fault = feed.parts.len() == 1 || found.all(|(other, _)| std::ptr::eq(other, link));
        self.note_modelled([link], &[kind, Kind::InactiveSlot], is_modelled && has_one_fault);
    }

    fn start_copy(&mut self, feed: &Feed) {
        let mut edit = Edit::of(Section::Subscription, &feed.name);
        if feed.links().any(Link::has_tables_to_copy) {
            edit.set("copy_data", true).set("backlog", 0);
            self.assume(format!(
                "Subscription {} has tables to copy, so its copy is modelled from the start.",
                feed.name
            ));
        }
        let times_s = feed.links().flat_map(Link::copy_times_s).max_by(|a, b| a.1.total_cmp(&b.1));
        let rate = times_s.and_then(|(table, time_s)| Some(self.case.size_of(table)? / time_s));
        self.apply(edit.set_some("copy_rate", rate.filter(|it| *it >= 1.0).map(|per_s| size(per_s * 60.0) + "/min")));
    }

    /// The oldest writer on each node, and the oldest snapshot or feedback.
    fn open_transactions(&mut self) {
        let (case, mut opened) = (self.case, Vec::new());
        let pinned = case.links.iter().filter(|link| link.problems.contains(&Kind::PinnedSlot));
        let pinned: Vec<_> = pinned.filter_map(|link| Some((link, link.slot()?))).take(MOST_EVENTS).collect();
        let holds = case.holds.iter().filter(|hold| hold.is_problem && !hold.is_conflict_slot()).take(MOST_EVENTS);
        for hold in holds.filter(|hold| self.reading.servers[hold.server].standby.is_none()) {
            let server = pinned.iter().find(|(_, slot)| hold.pins(slot)).map_or(hold.server, |(_, slot)| slot.server);
            let (node, (tps, _)) = self.load_of(server);
            let age_s = hold.held_s.filter(|it| *it > 0.0).or(hold.age.map(|age| age.xids / tps));
            self.open(&mut opened, node, hold.has_written(), age_s.unwrap_or_default());
            self.modelled.insert((Kind::HorizonHolder, hold.subject()));
        }
        for (link, slot) in pinned {
            let (node, (_, bytes_per_s)) = self.load_of(slot.server);
            let kept_bytes = slot.retained_bytes.or(slot.pinned_bytes).unwrap_or_default() as f64;
            if self.open(&mut opened, node.clone(), true, kept_bytes / bytes_per_s) {
                self.assume(format!(
                    "An open transaction on server {node} is assumed to hold back the restart_lsn of slot {}. In the \
                     model it holds back every slot.",
                    slot.name
                ));
            }
            self.note_modelled([link], &[Kind::PinnedSlot], true);
        }
        let decays = self.reading.runs.iter().filter_map(crate::diagnose::Decay::of).any(|decay| decay.is_of_horizon);
        if let Some(workload) =
            self.curves.first().map(|curve| curve.workload.clone()).filter(|_| decays && self.target.into.is_none())
        {
            let node = self.scenario().spelled(&pghorizon_scenario::path::join(&["workload", &workload, "node"]));
            let node = node.unwrap_or_default().trim_matches('"').to_owned();
            if self.open(&mut opened, node.clone(), false, 0.0) {
                self.assume(format!(
                    "A snapshot on server {node} is assumed to hold back the xmin horizon during the pgbench run."
                ));
            }
        }
    }

    /// A server's node, with the transactions and the WAL that it writes a second.
    fn load_of(&mut self, server: usize) -> (String, (f64, f64)) {
        let (node, scenario) = (self.node_of(server, Role::Publisher), self.scenario());
        let loads = writers(scenario.model(), &node)
            .map(|it| (it.settings.rate_tps.unwrap_or_default(), wal_bytes_per_s(scenario.model(), it)));
        let load = loads.fold((0.0, 0.0), |sum, load| (sum.0 + load.0, sum.1 + load.1));
        (node, load)
    }

    /// Whether it is the first of its kind on that node.
    fn open(&mut self, opened: &mut Vec<(String, bool)>, node: String, has_written: bool, age_s: f64) -> bool {
        let verb = if has_written { "open_transaction" } else { "hold_snapshot" };
        let age_s = if age_s.is_finite() { age_s.round().min(LONGEST_S) } else { 0.0 };
        let values = [("node", quote(&node)), ("for", LONGEST_S.to_string()), ("age", age_s.to_string())];
        let values = values.map(|(key, value)| (format!("{verb}.{key}"), value));
        let is_first = !opened.contains(&(node.clone(), has_written));
        opened.push((node, has_written));
        is_first && self.add_event(&values.each_ref().map(|(key, value)| (key.as_str(), value)))
    }

    /// Whether the scenario took it.
    fn add_event(&mut self, values: &[(&str, &String)]) -> bool {
        let scenario = self.scenario();
        let count = scenario.names(Section::Event).into_iter().filter(|name| name.starts_with(FOUND)).count();
        let name = format!("{FOUND}_{}", count + 1);
        match (count < MOST_EVENTS).then(|| scenario.add_event(0.0, &[&[("name", &name)], values].concat())) {
            Some(Ok(scenario)) => self.scenario = scenario,
            Some(Err(problems)) => {
                self.remark(RemarkKind::Refused, format!("An event cannot be added to the scenario: {}", problems[0]));
                return false;
            }
            None => return false,
        }
        true
    }

    pub(super) fn note_modelled<'a, 'b: 'a>(
        &mut self,
        links: impl IntoIterator<Item = &'a Link<'b>>,
        kinds: &[Kind],
        is_modelled: bool,
    ) {
        for link in links.into_iter().filter(|_| is_modelled) {
            self.modelled.extend(
                kinds.iter().flat_map(|&kind| [link.name, link.slot_name()].map(|name| (kind, name.to_owned()))),
            );
        }
    }

    /// Marks `health` as assumed if the scenario leaves out a finding, so that no run of it is reported as healthy.
    pub(super) fn mark_health_and_machine(&mut self, feeds: &[Feed]) {
        let is_sampled =
            !self.reading.feeds.is_empty() || self.reading.servers.iter().any(|it| it.collected_at_s.is_some());
        let is_left_out = |it: &&crate::Finding| {
            it.severity < Severity::Note
                && !self.modelled.contains(&(it.kind, it.subject.clone()))
                && (it.kind != Kind::Unsettled || is_sampled)
        };
        let is_in_doubt = self.case.findings.iter().any(|it| is_left_out(&it));
        if is_in_doubt || is_sampled {
            self.mark(Section::Run, "", "health", is_in_doubt);
        }
        let scenario = self.scenario();
        let is_modelled = |feed: &&Feed| {
            scenario.model().subscriptions.iter().any(|it| it.name == feed.name && it.settings.measured_apply.is_none())
        };
        let modelled = crate::words::list(feeds.iter().filter(is_modelled).map(|feed| &feed.name));
        if !modelled.is_empty() && self.target.into.is_none() {
            self.mark(Section::Run, "", "machine", true);
            self.assume(format!(
                "The paste does not show the highest apply throughput of {modelled}, so it is estimated from the \
                 machine profile."
            ));
        }
    }
}

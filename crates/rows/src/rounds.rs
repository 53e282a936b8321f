//! Time: drives each worker's retention rounds, and the launcher that keeps the slot.

use pghorizon_sim::retention::{Outcome, Phase, Retention, Rules};

use crate::{Event, Node, Pause, Subscription, World};

/// The default `wal_receiver_status_interval`.
const STATUS_INTERVAL_S: f64 = 10.0;
/// While nobody writes, rounds soon only repeat themselves. A wait gives up after this many wake-ups.
const MAX_WAKE_UPS: usize = 200;

impl World {
    pub(crate) fn sleep(&mut self, duration_s: f64) {
        let end_s = self.now_s + duration_s;
        self.run_until(end_s, |_| false);
        self.now_s = end_s;
        self.wake_workers();
    }

    /// Returns whether `is_done` came true by `end_s`.
    pub(crate) fn run_until(&mut self, end_s: f64, is_done: impl Fn(&Self) -> bool) -> bool {
        for _ in 0..MAX_WAKE_UPS {
            self.wake_workers();
            if is_done(self) {
                return true;
            }
            let subscriptions = Node::ALL.iter().flat_map(|&node| self.server(node).subscriptions());
            match subscriptions.flat_map(|subscription| self.alarms_s(subscription)).flatten().reduce(f64::min) {
                Some(next_s) if next_s <= end_s => self.now_s = next_s.max(self.now_s),
                _ => break,
            }
        }
        false
    }

    fn alarms_s(&self, subscription: &Subscription) -> [Option<f64>; 2] {
        let round_s = subscription.rounds.as_ref().and_then(|rounds| match rounds.phase() {
            Phase::Pick => Some(rounds.next_pick_s()),
            _ => rounds.deadline_s(self.rules()),
        });
        [round_s, subscription.flush_at_s]
    }

    fn rules(&self) -> Rules {
        let limit_s = f64::from(self.settings.max_retention_duration_ms) / 1000.0;
        Rules { limit_s, status_interval_s: STATUS_INTERVAL_S, first_draft: false }
    }

    fn wake_workers(&mut self) {
        for &node in Node::ALL {
            self.launch_workers(node);
            for part in 0..self.server(node).subscriptions.len() {
                self.advance_round(node, part);
            }
            self.launch_workers(node);
        }
    }

    fn advance_round(&mut self, node: Node, part: usize) {
        let (now_s, rules, step) = (self.now_s, self.rules(), self.steps_done);
        let (server, source) = self.server_and_source(node);
        let oldest_running = server.oldest_running();
        let subscription = &mut server.subscriptions[part];
        subscription.flush_at_s.take_if(|at_s| *at_s <= now_s);
        if subscription.flush_at_s.is_none() {
            subscription.flushed = subscription.applied;
        }
        let Some(rounds) = &mut subscription.rounds else { return };
        rounds.pick(now_s, oldest_running, rules);
        let outcome = rounds
            .read_reply(now_s, source.wal.len() as f64, rules)
            .or_else(|| rounds.check_flush(now_s, subscription.flushed as f64, rules));
        let is_active = match outcome {
            Some(Outcome::Stopped) => false,
            Some(Outcome::Resumed) => true,
            _ => return,
        };
        subscription.retention_active = is_active;
        if is_active {
            subscription.rounds = None;
        }
        server.commit_other_work(step);
        self.note(node, Event::Retention { part, is_active });
    }

    /// `ApplyLauncherMain`.
    pub(crate) fn launch_workers(&mut self, node: Node) {
        let now_s = self.now_s;
        let server = self.server_mut(node);
        let active = || server.subscriptions.iter().filter(|subscription| subscription.retention_active);
        // One without a worker has no horizon, which sorts first and leaves xmin where it is.
        server.slot_xmin = active()
            .map(Subscription::horizon)
            .min()
            .map(|oldest| oldest.or(server.slot_xmin).unwrap_or(server.oldest_running()));
        for subscription in &mut server.subscriptions {
            // A failing worker exits before it reads the publisher's reply, so it has no rounds.
            if subscription.retain_dead_tuples && subscription.pause != Some(Pause::Disable) && !subscription.is_stuck()
            {
                let horizon = server.slot_xmin.filter(|_| subscription.retention_active);
                subscription.rounds.get_or_insert_with(|| Retention::start(now_s, horizon));
            }
        }
    }
}

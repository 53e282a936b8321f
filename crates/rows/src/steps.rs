//! What each step does, and why it cannot when it cannot.

use std::ops::Range;

use crate::wal::Record;
use crate::{Action, Change, Event, Node, Pause, Session, Step, Subscription, World, Write};

type Done = Result<(), String>;

impl World {
    pub(crate) fn act(&mut self, step: &Step) -> Done {
        let (node, number) = (step.node, self.steps_done);
        let server = self.server_mut(node);
        match &step.action {
            Action::Write(write) => self.write(node, std::slice::from_ref(write)),
            Action::Transaction(writes) => self.write(node, writes),
            Action::Truncate => {
                server.table.versions.clear();
                server.next_xid += 1;
                server.log(Record { step: number, is_local: true, changes: vec![(0, Change::Truncate)] });
            }
            // Detection falls back to scanning the table, and finds the same versions.
            Action::Reindex => server.commit_other_work(number),
            // Freezing keeps the raw xmin, by which commit times are looked up.
            Action::Vacuum { freeze: _ } => {
                let (removed, dead_but_kept) = server.table.vacuum(server.horizon().0);
                server.log_other_work(number);
                self.note(node, Event::Vacuumed { removed, dead_but_kept });
            }
            Action::OpenTransaction(kind) => {
                require(server.session.is_none(), "the other session already has a transaction open")?;
                server.session = Some((*kind, server.next_xid));
                server.next_xid += u32::from(*kind == Session::Write);
            }
            Action::CloseTransaction => {
                require(server.session.take().is_some(), "no transaction is open on this node")?;
            }
            Action::Sleep { ms } => self.sleep(f64::from(*ms) / 1000.0),
            Action::PauseApply(how) => self.pause(step, *how)?,
            Action::ResumeApply => self.resume(step)?,
            Action::SetRetainDeadTuples(value) => self.set_retain_dead_tuples(step, *value)?,
            Action::SkipFailedTransaction => {
                let part = self.parts(step)?.find(|&part| self.server(node).subscriptions[part].is_stuck());
                let part = part.ok_or("apply is not stuck on an error, so there is nothing to skip")?;
                self.server_mut(node).subscriptions[part].skips_next = true;
            }
            Action::Deliver => self.deliver(step)?,
            Action::WaitCaughtUp => self.wait_caught_up(step)?,
            Action::WaitXminAdvanced | Action::WaitRetentionResumed => self.wait_xmin_advanced(step)?,
            Action::StopRetention => self.stop_retention(step)?,
        }
        Ok(())
    }

    fn write(&mut self, node: Node, writes: &[Write]) {
        let (now_s, number) = (self.now_s, self.steps_done);
        match self.server_mut(node).commit(writes, now_s, number) {
            Err(refusal) => self.note(node, Event::Refused(refusal)),
            Ok(0) => self.note(node, Event::NoRows),
            Ok(_) => self.note_unsent_keys(node),
        }
    }

    fn note_unsent_keys(&mut self, node: Node) {
        let readers = self.server(node.other()).subscriptions();
        let changes = self.server(node).wal.last().into_iter().flat_map(|record| &record.changes);
        let keys = changes.filter_map(|(_, change)| match change {
            Change::Update { row, .. } => Some(row.id),
            _ => change.id(),
        });
        let unsent: Vec<_> = keys.filter(|&id| !readers.is_empty() && !readers.iter().any(|s| s.takes(id))).collect();
        unsent.into_iter().for_each(|id| self.note(node, Event::NotSent { id }));
    }

    /// The subscriptions that a step is about.
    fn parts(&self, step: &Step) -> Result<Range<usize>, String> {
        match (self.server(step.node).subscriptions.len(), step.part) {
            (0, _) => Err("the publisher applies nothing unless the topology is two_way".into()),
            (count, None) => Ok(0..count),
            (count, Some(part)) if part < count => Ok(part..part + 1),
            (count, Some(part)) => {
                let has = match count {
                    1 => "only one, so use 0 or leave \"part\" out".to_owned(),
                    _ => format!("{count}, so use 0 to {}", count - 1),
                };
                let node = step.node.name();
                Err(format!("there is no part {part}; \"part\" counts subscriptions from 0, and the {node} has {has}"))
            }
        }
    }

    fn subscriptions(&mut self, step: &Step) -> Result<&mut [Subscription], String> {
        let parts = self.parts(step)?;
        Ok(&mut self.server_mut(step.node).subscriptions[parts])
    }

    fn pause(&mut self, step: &Step, how: Pause) -> Done {
        for subscription in self.subscriptions(step)? {
            require(subscription.pause.is_none(), "apply is already paused")?;
            subscription.pause = Some(how);
            if how == Pause::Disable {
                subscription.rounds = None;
            }
        }
        Ok(())
    }

    fn resume(&mut self, step: &Step) -> Done {
        let resumed = self.subscriptions(step)?.iter_mut().filter_map(|subscription| subscription.pause.take());
        require(resumed.count() > 0, "apply is not paused")
    }

    fn set_retain_dead_tuples(&mut self, step: &Step, value: bool) -> Done {
        for subscription in self.subscriptions(step)? {
            require(
                subscription.pause == Some(Pause::Disable),
                "cannot set option \"retain_dead_tuples\" for enabled subscription; disable it first",
            )?;
            if subscription.retain_dead_tuples != value {
                (subscription.retain_dead_tuples, subscription.retention_active) = (value, value);
            }
        }
        Ok(())
    }

    /// Lets the oldest transaction that is held back arrive.
    fn deliver(&mut self, step: &Step) -> Done {
        let parts = self.parts(step)?;
        let (server, source) = self.server_and_source(step.node);
        let subscriptions = &mut server.subscriptions[parts];
        let cause = subscriptions.iter().find_map(obstacle).unwrap_or("no change is in flight");
        let (position, subscription) = subscriptions
            .iter_mut()
            .filter(|subscription| obstacle(subscription).is_none())
            .map(|subscription| (subscription.next_transaction(&source.wal, subscription.arrived), subscription))
            .filter(|(position, _)| *position < source.wal.len())
            .min_by_key(|(position, _)| *position)
            .ok_or(cause)?;
        subscription.arrived = subscription.next_transaction(&source.wal, position + 1);
        Ok(())
    }

    fn wait_caught_up(&mut self, step: &Step) -> Done {
        let parts = self.parts(step)?;
        let (server, source) = self.server_and_source(step.node);
        for subscription in &mut server.subscriptions[parts] {
            if subscription.pause.is_none() {
                subscription.arrived = source.wal.len();
            } else {
                let is_idle = subscription.next_transaction(&source.wal, subscription.applied) == source.wal.len();
                require(is_idle, "apply is paused with changes in flight, so it would never catch up")?;
            }
        }
        self.replicate();
        let is_stuck = self.subscriptions(step)?.iter().any(Subscription::is_stuck);
        self.note(step.node, Event::Waited { is_stuck });
        Ok(())
    }

    fn wait_xmin_advanced(&mut self, step: &Step) -> Done {
        let node = step.node;
        let retains = self.subscriptions(step)?.iter().any(Subscription::retains_dead_tuples);
        require(retains, "retain_dead_tuples is off, so there is no slot to wait for")?;
        let is_done = |world: &Self| {
            let server = world.server(node);
            server.slot_is_current() && !server.subscriptions.iter().any(Subscription::has_stopped_retaining)
        };
        if self.run_until(f64::INFINITY, is_done) {
            return Ok(());
        }
        let server = self.server(node);
        let writer =
            (server.open_transaction() == Some(Session::Write)).then_some("an older transaction is still open");
        let cause = server.subscriptions.iter().find_map(obstacle).or(writer).unwrap_or("apply is held back");
        Err(format!("xmin would never advance: {cause}"))
    }

    fn stop_retention(&mut self, step: &Step) -> Done {
        let (node, parts, number) = (step.node, self.parts(step)?, self.steps_done);
        require(self.settings.max_retention_duration_ms > 0, "max_retention_duration is 0, so retention never stops")?;
        for subscription in self.subscriptions(step)? {
            require(subscription.retain_dead_tuples, "retain_dead_tuples is off")?;
            require(subscription.pause == Some(Pause::Stall), "retention runs out only while apply is stalled")?;
            require(!subscription.is_stuck(), "a worker that keeps failing never checks the limit")?;
        }
        // A retention round needs a new xid on this node and unsent WAL on the other. Any server in use soon has both.
        self.server_mut(node).commit_other_work(number);
        self.server_mut(node.other()).log_other_work(number);
        let is_done =
            |world: &Self| world.server(node).subscriptions[parts.clone()].iter().all(|s| s.has_stopped_retaining());
        require(self.run_until(f64::INFINITY, is_done), "the limit is not checked while an older transaction is open")
    }
}

/// Why a worker cannot go on.
fn obstacle(subscription: &Subscription) -> Option<&'static str> {
    if subscription.pause == Some(Pause::Disable) {
        Some("the subscription is disabled")
    } else {
        subscription.is_stuck().then_some("apply is stuck on an error")
    }
}

fn require(holds: bool, cause: &str) -> Done {
    if holds { Ok(()) } else { Err(cause.into()) }
}

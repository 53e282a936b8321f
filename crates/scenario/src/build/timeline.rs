//! Plays the events in order, and turns each into the model's actions.

use pghorizon_sim::model::{Action, Event, Link};

use super::{Builder, settings};
use crate::Section::{self, Node, Standby, Subscription, Workload};
use crate::draft::{Draft, Part};
use crate::fields::{Isolation, Key, Verb, event, run, standby, subscription, workload};

/// The model has no use for this setting, so it would not see that a change takes the server down.
pub(crate) const UNSEEN_RESTART: Key<bool> = crate::fields::settings::TRACK_COMMIT_TIMESTAMP;

/// A part as the events so far have left it.
struct Changed {
    id: (Section, usize),
    part: Part,
    /// The clients that a workload's `measured_tps` refers to.
    measured_with: u32,
}

/// A horizon cannot go back, so only what a node has open as the run starts can be older than its event.
pub(crate) fn can_have_age(draft: &Draft, event: &Part, age: Key<f64>) -> bool {
    let is_on_standby = draft.part(Standby, event.text(event::HOLD_SNAPSHOT_NODE)).is_some();
    event.get(event::AT) == 0.0 && !(is_on_standby && age.name == event::HOLD_SNAPSHOT_AGE.name)
}

/// The connections to and from a node.
pub(crate) fn links_of(draft: &Draft, node: &str) -> impl Iterator<Item = Link> {
    let (subscriptions, standbys) = (draft.subscriptions.iter().enumerate(), draft.standbys.iter().enumerate());
    let logical = subscriptions
        .filter(move |(_, part)| part.text(subscription::FROM) == node || part.text(subscription::TO) == node);
    let physical = standbys.filter(move |(_, part)| part.text(standby::OF) == node);
    logical.map(|(index, _)| Link::Subscription(index)).chain(physical.map(|(index, _)| Link::Standby(index)))
}

impl Builder<'_> {
    pub(super) fn events(&self) -> Vec<Event> {
        let mut changed = Vec::new();
        let mut events = Vec::new();
        let end_s = self.draft.run.get(run::DURATION);
        for event in self.draft.events_in_time_order().into_iter().take_while(|event| event.get(event::AT) <= end_s) {
            let mut actions = self.changes(event, &mut changed);
            // The drop comes last, so that the event's other actions still find the subscription.
            let (drops, others): (Vec<_>, Vec<_>) = event.verbs().partition(|verb| *verb == Verb::Drop);
            actions.extend(others.into_iter().chain(drops).map(|verb| self.action(event, verb)));
            events.extend(actions.into_iter().map(|action| Event { at_s: event.get(event::AT), action }));
        }
        events
    }

    /// One action for each part that the event's `set` touches.
    fn changes(&self, event: &Part, changed: &mut Vec<Changed>) -> Vec<Action> {
        let mut touched = Vec::new();
        let mut afterwards = Vec::new();
        for change in &event.changes {
            let id = (change.section, self.index(change.section, &change.part));
            let place = changed.iter().position(|state| state.id == id).unwrap_or_else(|| {
                let part = self.draft.parts(id.0)[id.1].clone();
                changed.push(Changed {
                    id,
                    measured_with: if id.0 == Workload { self.first_clients(&part) } else { 0 },
                    part,
                });
                changed.len() - 1
            });
            let state = &mut changed[place];
            let key = change.entry.field.key;
            if key == UNSEEN_RESTART.name && *state.part.value(UNSEEN_RESTART) != change.entry.value {
                afterwards.extend(links_of(self.draft, &change.part).map(|link| Action::Outage { link, for_s: 0.0 }));
            }
            if id.0 == Subscription && key == subscription::ENABLED.name && change.entry.value.is_true() {
                afterwards.push(Action::Enable(id.1));
            }
            state.part.put(change.entry.clone());
            if key == workload::MEASURED_TPS.name {
                state.measured_with = 0;
            }
            if !touched.contains(&place) {
                touched.push(place);
            }
        }
        let mut actions = Vec::new();
        for place in touched {
            let Changed { id: (section, index), ref part, ref mut measured_with } = changed[place];
            actions.push(match section {
                Node => Action::SetNode(index, Box::new(self.node_settings(part))),
                Standby => Action::SetStandby(index, settings::standby(part)),
                Subscription => Action::SetSubscription(index, self.subscription_settings(index, part)),
                Workload => {
                    if *measured_with == 0 {
                        *measured_with = part.get(workload::CLIENTS);
                    }
                    Action::SetWorkload(index, self.workload_settings(index, part, (*measured_with).max(1)))
                }
                // `read::changeable` refuses these.
                Section::Run | Section::Machine | Section::Table | Section::Event => continue,
            });
        }
        actions.extend(afterwards);
        actions
    }

    fn action(&self, event: &Part, verb: Verb) -> Action {
        let index = |section, key| self.index(section, event.text(key));
        let age_s = |key| if can_have_age(self.draft, event, key) { event.get(key) } else { 0.0 };
        match verb {
            Verb::HoldSnapshot => Action::HoldSnapshot {
                server: self.server(event.text(event::HOLD_SNAPSHOT_NODE)),
                for_s: event.get(event::HOLD_SNAPSHOT_FOR),
                age_s: age_s(event::HOLD_SNAPSHOT_AGE),
            },
            Verb::OpenTransaction => Action::OpenTransaction {
                node: index(Node, event::OPEN_TRANSACTION_NODE),
                for_s: event.get(event::OPEN_TRANSACTION_FOR),
                age_s: age_s(event::OPEN_TRANSACTION_AGE),
            },
            Verb::IdleTransaction => Action::IdleTransaction {
                node: index(Node, event::IDLE_TRANSACTION_NODE),
                for_s: event.get(event::IDLE_TRANSACTION_FOR),
                has_snapshot: event.get(event::IDLE_TRANSACTION_ISOLATION) != Isolation::ReadCommitted,
                wrote: event.get(event::IDLE_TRANSACTION_WROTE),
            },
            Verb::ApplyError => Action::ApplyError {
                subscription: index(Subscription, event::APPLY_ERROR_SUBSCRIPTION),
                for_s: event.get(event::APPLY_ERROR_FOR),
            },
            Verb::Skip => Action::Skip(index(Subscription, event::SKIP_SUBSCRIPTION)),
            Verb::Lock => Action::Lock {
                subscription: index(Subscription, event::LOCK_SUBSCRIPTION),
                for_s: event.get(event::LOCK_FOR),
            },
            Verb::BigTransaction => Action::BigTransaction {
                workload: index(Workload, event::BIG_TRANSACTION_WORKLOAD),
                rows: event.get(event::BIG_TRANSACTION_ROWS),
                for_s: event.get(event::BIG_TRANSACTION_FOR),
            },
            Verb::Crash => Action::Crash {
                subscription: index(Subscription, event::CRASH_SUBSCRIPTION),
                for_s: event.get(event::CRASH_FOR),
            },
            Verb::Outage => Action::Outage {
                link: match event.states(event::OUTAGE_STANDBY) {
                    true => Link::Standby(index(Standby, event::OUTAGE_STANDBY)),
                    false => Link::Subscription(index(Subscription, event::OUTAGE_SUBSCRIPTION)),
                },
                for_s: event.get(event::OUTAGE_FOR),
            },
            Verb::Vacuum => Action::Vacuum { node: index(Node, event::VACUUM_NODE) },
            Verb::Drop => Action::DropSubscription(index(Subscription, event::DROP_SUBSCRIPTION)),
        }
    }
}

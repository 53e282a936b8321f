//! Plays the events in order, and turns each into the model's actions.

use pghorizon_sim::model::{Action, Event, Link};

use super::{Builder, settings};
use crate::Section::{self, Node, Standby, Subscription, Workload};
use crate::draft::{Draft, Part};

/// The model has no use for this setting, so it would not see that a change takes the server down.
pub(crate) const UNSEEN_RESTART: &str = "settings.track_commit_timestamp";

/// A part as the events so far have left it.
struct Changed {
    id: (Section, usize),
    part: Part,
    /// The clients that a workload's `measured_tps` refers to.
    measured_with: u32,
}

/// Ties keep the file's order.
pub(crate) fn in_time_order(events: &[Part]) -> Vec<&Part> {
    let mut ordered: Vec<&Part> = Vec::with_capacity(events.len());
    for event in events {
        let at_s = event.number("at");
        ordered.insert(ordered.partition_point(|earlier| earlier.number("at") <= at_s), event);
    }
    ordered
}

/// The connections to and from a node.
pub(crate) fn links_of(draft: &Draft, node: &str) -> impl Iterator<Item = Link> {
    let (subscriptions, standbys) = (draft.subscriptions.iter().enumerate(), draft.standbys.iter().enumerate());
    let logical = subscriptions.filter(move |(_, part)| part.text("from") == node || part.text("to") == node);
    let physical = standbys.filter(move |(_, part)| part.text("of") == node);
    logical.map(|(index, _)| Link::Subscription(index)).chain(physical.map(|(index, _)| Link::Standby(index)))
}

impl Builder<'_> {
    pub(super) fn events(&self) -> Vec<Event> {
        let mut changed = Vec::new();
        let mut events = Vec::new();
        let end_s = self.draft.run.number("duration");
        for event in in_time_order(&self.draft.events).into_iter().take_while(|event| event.number("at") <= end_s) {
            let mut actions = self.changes(event, &mut changed);
            // The drop comes last, so that the event's other actions still find the subscription.
            let groups = event.groups.iter().filter(|group| **group != "drop");
            let drop = event.groups.iter().filter(|group| **group == "drop");
            actions.extend(groups.chain(drop).filter_map(|group| self.action(event, group)));
            events.extend(actions.into_iter().map(|action| Event { at_s: event.number("at"), action }));
        }
        events
    }

    /// One action for each part that the event's `set` touches.
    fn changes(&self, event: &Part, changed: &mut Vec<Changed>) -> Vec<Action> {
        let mut touched = Vec::new();
        let mut restarts = Vec::new();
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
            if key == UNSEEN_RESTART && *state.part.value(key) != change.entry.value {
                restarts.extend(links_of(self.draft, &change.part).map(|link| Action::Outage { link, for_s: 0.0 }));
            }
            state.part.put(change.entry.clone());
            if key == "measured_tps" {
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
                Node => Action::SetNode(index, self.node_settings(part)),
                Standby => Action::SetStandby(index, settings::standby(part)),
                Subscription => Action::SetSubscription(index, self.subscription_settings(index, part)),
                _ => {
                    if *measured_with == 0 {
                        *measured_with = part.count("clients");
                    }
                    Action::SetWorkload(index, self.workload_settings(index, part, (*measured_with).max(1)))
                }
            });
        }
        actions.extend(restarts);
        actions
    }

    fn action(&self, event: &Part, group: &str) -> Option<Action> {
        let index = |section, key| self.index(section, event.text(key));
        Some(match group {
            "hold_snapshot" => Action::HoldSnapshot {
                server: self.server(event.text("hold_snapshot.node")),
                for_s: event.number("hold_snapshot.for"),
            },
            "open_transaction" => Action::OpenTransaction {
                node: index(Node, "open_transaction.node"),
                for_s: event.number("open_transaction.for"),
            },
            "big_transaction" => Action::BigTransaction {
                workload: index(Workload, "big_transaction.workload"),
                rows: event.number("big_transaction.rows"),
                for_s: event.optional("big_transaction.for"),
            },
            "crash" => Action::Crash {
                subscription: index(Subscription, "crash.subscription"),
                for_s: event.number("crash.for"),
            },
            "outage" => Action::Outage {
                link: match event.states("outage.standby") {
                    true => Link::Standby(index(Standby, "outage.standby")),
                    false => Link::Subscription(index(Subscription, "outage.subscription")),
                },
                for_s: event.number("outage.for"),
            },
            "vacuum" => Action::Vacuum { node: index(Node, "vacuum.node") },
            "drop" => Action::DropSubscription(index(Subscription, "drop.subscription")),
            _ => return None,
        })
    }
}

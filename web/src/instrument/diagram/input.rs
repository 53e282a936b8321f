//! Turns pointer and key events into gestures. A subscription is drawn by two choices or by one drag.

use std::cell::RefCell;
use std::rc::Rc;

use pghorizon_analysis::Report;
use pghorizon_sim::model::Server;
use web_sys::Element;
use yew::prelude::*;

use super::{Gesture, Target};
use crate::ui::Shared;

pub struct Input {
    pub report: Shared<Report>,
    pub targets: Vec<Target>,
    pub source: UseStateHandle<Option<usize>>,
    /// The node whose port the mouse button went down on.
    pub grabbed: Rc<RefCell<Option<usize>>>,
    pub emit: Callback<Gesture>,
}

impl Input {
    fn target(&self, event: &Event) -> Option<Target> {
        let card = event.target_dyn_into::<Element>()?.closest("[data-card]").ok()??;
        self.targets.get(card.get_attribute("data-card")?.parse::<usize>().ok()?).copied()
    }

    /// The node that a target is or lies in.
    fn node(&self, target: Option<Target>) -> Option<usize> {
        match target? {
            Target::Node(node) | Target::Port(node) => Some(node),
            Target::Workload(workload) => match self.report.model().workloads[workload].server {
                Server::Node(node) => Some(node),
                Server::Standby(_) => None,
            },
            Target::Standby(_) | Target::Subscription(_) => None,
        }
    }

    /// Whether the event ended a subscription that was being drawn.
    fn connect(&self, from: Option<usize>, event: &Event) -> bool {
        let Some((from, to)) = from.zip(self.node(self.target(event))).filter(|(from, to)| from != to) else {
            return false;
        };
        let nodes = &self.report.model().nodes;
        self.source.set(None);
        self.emit.emit(Gesture::Connect(nodes[from].name.clone(), nodes[to].name.clone()));
        true
    }

    pub fn grab(&self, event: &Event) {
        let port = self.target(event).filter(|target| matches!(target, Target::Port(_)));
        self.grabbed.replace(self.node(port));
    }

    pub fn release(&self, event: &Event) {
        self.connect(self.grabbed.take(), event);
    }

    pub fn choose(&self, event: &Event) {
        match self.target(event) {
            _ if self.connect(*self.source, event) => {}
            Some(Target::Port(node)) => self.source.set(Some(node)),
            _ if self.source.is_some() => self.source.set(None),
            target => self.emit.emit(Gesture::Select(target.map(|target| target.part(self.report.model())))),
        }
    }

    pub fn press(&self, event: &KeyboardEvent) {
        match (event.key().as_str(), self.target(event)) {
            ("Enter" | " ", _) => self.choose(event),
            ("Escape", _) if self.source.is_some() => self.source.set(None),
            ("Escape", _) => self.emit.emit(Gesture::Select(None)),
            ("Delete" | "Backspace", Some(target)) if !matches!(target, Target::Port(_)) => {
                self.emit.emit(Gesture::Remove(target.part(self.report.model())));
            }
            _ => return,
        }
        event.prevent_default();
    }
}

//! The servers and subscriptions that a verdict or a search for remedies is about.

use pghorizon_sim::Model;
use pghorizon_sim::output::Subject;

/// Some subscriptions and nodes, by their indexes in a model.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Scope {
    pub subscriptions: Vec<usize>,
    /// Those whose horizons and clients count. They include the subscriber of each subscription.
    pub nodes: Vec<usize>,
}

impl Scope {
    pub fn whole(model: &Model) -> Self {
        Self { subscriptions: (0..model.subscriptions.len()).collect(), nodes: (0..model.nodes.len()).collect() }
    }

    pub fn of_subscription(model: &Model, index: usize) -> Self {
        Self { subscriptions: vec![index], nodes: vec![model.subscriptions[index].to] }
    }

    /// A node, the subscriptions to and from it, and their subscribers.
    pub fn of_node(model: &Model, node: usize) -> Self {
        let ends = |index: usize| [model.subscriptions[index].from, model.subscriptions[index].to];
        let subscriptions: Vec<_> = (0..model.subscriptions.len()).filter(|&it| ends(it).contains(&node)).collect();
        let is_in = |&other: &usize| other == node || subscriptions.iter().any(|&it| ends(it)[1] == other);
        Self { nodes: (0..model.nodes.len()).filter(is_in).collect(), subscriptions }
    }

    /// Whether a node is one of its own or one of its publishers, whose disk would stop it too.
    pub fn touches(&self, model: &Model, node: usize) -> bool {
        self.nodes.contains(&node) || self.subscriptions.iter().any(|&index| model.subscriptions[index].from == node)
    }

    pub(crate) fn concerns(&self, model: &Model, subject: Subject) -> bool {
        match subject {
            Subject::Node(node) => self.touches(model, node),
            Subject::Standby(standby) => self.nodes.contains(&model.standbys[standby].of),
            Subject::Part { subscription, .. } => self.subscriptions.contains(&subscription),
        }
    }
}

//! Which column of the ledger counts what.

use crate::ledger::{TIME, Terms};
use crate::model::{Action, Model, Server, Table};

#[derive(Clone, Debug)]
pub struct Layout {
    pub width: usize,
    pub nodes: Vec<NodeColumns>,
    /// By table set: whether some event runs a big transaction on it.
    pub has_big_transactions: Vec<bool>,
}

#[derive(Clone, Debug)]
pub struct NodeColumns {
    pub wal: usize,
    pub xids: usize,
    /// By table set; `None` where the node does not have it.
    pub sets: Vec<Option<SetColumns>>,
}

#[derive(Clone, Debug)]
pub struct SetColumns {
    /// What the node's own clients have committed, if it has any.
    pub local: Option<Traffic>,
    /// What its subscriptions have applied, if it has any.
    pub received: Option<Traffic>,
    /// Rows of local big transactions that a sender may pass on, which can be before they commit.
    pub streamed_rows: usize,
    pub tables: Vec<TableColumns>,
}

#[derive(Clone, Copy, Debug)]
pub struct Traffic {
    pub txns: usize,
    pub big_rows: usize,
}

#[derive(Clone, Copy, Debug)]
pub struct TableColumns {
    /// Versions that updates and deletes have left behind.
    pub dead: usize,
    pub live: usize,
}

impl Layout {
    pub fn new(model: &Model) -> Self {
        // By node and set: whether it is read or written there, and whether it is received.
        let mut uses = vec![vec![None; model.table_sets.len()]; model.nodes.len()];
        for workload in &model.workloads {
            let (local, _) = uses[model.primary(workload.server)][workload.table_set].get_or_insert((false, false));
            *local |= matches!(workload.server, Server::Node(_));
        }
        for subscription in &model.subscriptions {
            for &set in &subscription.table_sets {
                uses[subscription.from][set].get_or_insert((false, false));
                uses[subscription.to][set].get_or_insert((false, false)).1 = true;
            }
        }

        let mut width = TIME + 1;
        let mut column = || {
            width += 1;
            width - 1
        };
        let mut nodes = Vec::new();
        for uses in uses {
            let sets = uses.iter().zip(&model.table_sets).map(|(used, set)| {
                used.map(|(local, received)| SetColumns {
                    local: local.then(|| Traffic { txns: column(), big_rows: column() }),
                    received: received.then(|| Traffic { txns: column(), big_rows: column() }),
                    streamed_rows: column(),
                    tables: set.tables.iter().map(|_| TableColumns { dead: column(), live: column() }).collect(),
                })
            });
            nodes.push(NodeColumns { sets: sets.collect(), wal: column(), xids: column() });
        }

        let mut has_big_transactions = vec![false; model.table_sets.len()];
        for event in &model.events {
            if let Action::BigTransaction { workload, .. } = event.action {
                has_big_transactions[model.workloads[workload].table_set] = true;
            }
        }
        Self { width, nodes, has_big_transactions }
    }

    /// The columns of a set that the model puts on that node.
    pub fn set(&self, node: usize, set: usize) -> &SetColumns {
        self.nodes[node].sets[set].as_ref().expect("every set in use has columns")
    }
}

impl TableColumns {
    /// Adds what `share` of one transaction's changes do to the table.
    pub fn record(self, effects: &mut Terms, table: &Table, share: f64) {
        effects.push(self.dead, share * (table.updates + table.deletes));
        effects.push(self.live, share * (table.inserts - table.deletes));
    }
}

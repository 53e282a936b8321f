//! What never changes in a run: the machine, the tables, and which column of the ledger counts what.

use super::{Column, TIME, Terms, Wal};
use crate::model::{Action, ById, Machine, Model, NodeId, Server, Table, TableSet};

#[derive(Debug)]
pub(crate) struct Catalog {
    pub machine: Machine,
    pub table_sets: Vec<TableSet>,
    width: usize,
    nodes: ById<NodeId, NodeColumns>,
    /// By table set: whether some event runs a big transaction on it.
    has_big_transactions: Vec<bool>,
}

#[derive(Debug)]
struct NodeColumns {
    wal: Wal,
    is_consumer: bool,
    /// By table set; `None` where the node does not have it.
    sets: Vec<Option<SetColumns>>,
}

#[derive(Debug)]
pub(crate) struct SetColumns {
    /// What the node's own clients have committed, if it has any.
    pub local: Option<Traffic>,
    /// What its subscriptions have applied, if it has any.
    pub received: Option<Traffic>,
    /// Rows of local big transactions that a walsender may pass on, which can be before they commit.
    pub streamed_rows: Column,
    pub tables: Vec<TableColumns>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Traffic {
    pub txns: Column,
    pub big_rows: Column,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct TableColumns {
    /// Versions that updates and deletes have left behind.
    pub dead: Column,
    pub live: Column,
}

impl Catalog {
    pub(crate) fn new(model: &Model) -> Self {
        // By node and set: whether it is written there, and whether it is received.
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

        let mut width = TIME.0 + 1;
        let mut column = || {
            width += 1;
            Column(width - 1)
        };
        let mut nodes = ById::new();
        for (uses, node) in uses.iter().zip(&model.nodes) {
            let sets = uses.iter().zip(&model.table_sets).map(|(used, set)| {
                used.map(|(local, received)| SetColumns {
                    local: local.then(|| Traffic { txns: column(), big_rows: column() }),
                    received: received.then(|| Traffic { txns: column(), big_rows: column() }),
                    streamed_rows: column(),
                    tables: set.tables.iter().map(|_| TableColumns { dead: column(), live: column() }).collect(),
                })
            });
            nodes.push(NodeColumns {
                sets: sets.collect(),
                is_consumer: node.is_consumer,
                wal: Wal { bytes: column(), records: column(), origin_records: column(), xids: column() },
            });
        }

        let mut has_big_transactions = vec![false; model.table_sets.len()];
        for event in &model.events {
            if let Action::BigTransaction { workload, .. } = event.action {
                has_big_transactions[model.workloads[workload].table_set] = true;
            }
        }
        Self {
            machine: model.machine.clone(),
            table_sets: model.table_sets.clone(),
            width,
            nodes,
            has_big_transactions,
        }
    }

    pub(crate) fn width(&self) -> usize {
        self.width
    }

    pub(crate) fn wal(&self, node: NodeId) -> Wal {
        self.nodes[node].wal
    }

    /// As [`Node::is_consumer`](crate::model::Node::is_consumer).
    pub(crate) fn is_consumer(&self, node: NodeId) -> bool {
        self.nodes[node].is_consumer
    }

    /// The columns of a set that the model puts on that node.
    pub(crate) fn columns(&self, node: NodeId, set: usize) -> &SetColumns {
        self.nodes[node].sets[set].as_ref().expect("every set in use has columns")
    }

    /// The table sets that a node has, by their places in the model.
    pub(crate) fn sets_on(&self, node: NodeId) -> impl Iterator<Item = (usize, &SetColumns)> {
        self.nodes[node].sets.iter().enumerate().filter_map(|(set, columns)| Some((set, columns.as_ref()?)))
    }

    pub(crate) fn has_big_transactions(&self, set: usize) -> bool {
        self.has_big_transactions[set]
    }
}

impl TableColumns {
    /// Adds what `times` one transaction's changes do to the table.
    pub(crate) fn record(self, effects: &mut Terms, table: &Table, times: f64) {
        effects.push(self.dead, times * (table.updates + table.deletes));
        effects.push(self.live, times * (table.inserts - table.deletes));
    }
}

//! What a run starts from. Times are seconds and sizes are bytes.
//!
//! Whoever builds a [`Model`] has checked it: indexes are in range, a subscription joins two different nodes, numbers
//! are finite and not negative, and no table set flows in a loop. Programs reach the model through a scenario, so its
//! parts refer to each other by plain indexes; the components of a run turn those into typed ids.

mod ids;
mod machine;
pub(crate) mod pages;
mod settings;
pub(crate) mod tables;

pub(crate) use self::ids::{ById, HostId, PartId};
pub use self::ids::{NodeId, StandbyId, SubscriptionId, WorkloadId};
pub use self::machine::{Constant, Machine};
pub use self::settings::{
    ApplyPace, CommitLevel, Cycle, ExtraRowCost, IndexBuild, Limits, MeasuredLoad, Member, NodeSettings, ParallelApply,
    Patches, Quorum, StandbySettings, Storage, Streaming, SubscriptionSettings, SyncReuse, Timeout, Transport,
    WorkloadSettings,
};
pub use self::tables::{KeyOrder, ReplicaIdentity, Script, TUPLE_HEADER_BYTES, Table, TableSet, TableSplit};

#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    pub duration_s: f64,
    pub machine: Machine,
    pub nodes: Vec<Node>,
    pub standbys: Vec<Standby>,
    pub table_sets: Vec<TableSet>,
    pub workloads: Vec<Workload>,
    pub subscriptions: Vec<Subscription>,
    /// In order of time. Events at one instant happen in the order given.
    pub events: Vec<Event>,
}

/// A primary server.
#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    pub name: String,
    /// Servers with the same number share a machine.
    pub host: usize,
    /// Not PostgreSQL, but a tool that reads a slot. It stores nothing, and confirms only the changes that it gets.
    pub is_consumer: bool,
    pub settings: NodeSettings,
}

/// A physical standby.
#[derive(Clone, Debug, PartialEq)]
pub struct Standby {
    pub name: String,
    pub host: usize,
    /// The node that it follows.
    pub of: usize,
    /// Whether the primary keeps its WAL and feedback in a slot.
    pub slot: bool,
    /// How long before the run it connected, which sets the phase of its feedback.
    pub connected_for_s: f64,
    /// WAL that it has yet to receive when the run starts.
    pub backlog_bytes: f64,
    pub settings: StandbySettings,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Server {
    Node(usize),
    Standby(usize),
}

/// Clients running one kind of transaction in a closed loop.
#[derive(Clone, Debug, PartialEq)]
pub struct Workload {
    pub name: String,
    /// On a standby, a workload only reads.
    pub server: Server,
    /// Workloads may share a set, as the two sides of two-way replication do.
    pub table_set: usize,
    pub settings: WorkloadSettings,
}

/// One subscription, or `split.parts` of them that divide the same tables. The code calls each of those a part.
#[derive(Clone, Debug, PartialEq)]
pub struct Subscription {
    pub name: String,
    pub from: usize,
    pub to: usize,
    /// No set appears twice.
    pub table_sets: Vec<usize>,
    pub split: Split,
    /// The fraction of the rows that pass the publication's row filter.
    pub row_filter: f64,
    /// `origin = none`: changes that the publisher itself received are not passed on.
    pub local_origin_only: bool,
    pub copy_data: bool,
    /// WAL that is already waiting when the run starts.
    pub backlog_bytes: f64,
    pub settings: SubscriptionSettings,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Split {
    /// At least 1.
    pub parts: u32,
    pub by: SplitBy,
    /// The fraction of all changes that goes to the first part before the rest is divided.
    pub skew: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SplitBy {
    /// `key % parts`.
    Remainder,
    /// Equal ranges of the key; new keys all fall in the last.
    Range,
    /// Whole tables, dealt out in turn.
    Table,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Event {
    pub at_s: f64,
    pub action: Action,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    SetNode(usize, Box<NodeSettings>),
    SetStandby(usize, StandbySettings),
    SetWorkload(usize, WorkloadSettings),
    SetSubscription(usize, SubscriptionSettings),
    /// A read-only transaction or long query.
    HoldSnapshot {
        server: Server,
        for_s: f64,
        /// How long it has been open already. Above 0 only on a node, as the run starts.
        age_s: f64,
    },
    /// A transaction that has written, and so holds an xid.
    OpenTransaction {
        node: usize,
        for_s: f64,
        /// How long it has been open already. Above 0 only as the run starts.
        age_s: f64,
    },
    /// A session that is idle in a transaction, until it goes on or a timeout ends it.
    IdleTransaction {
        node: usize,
        for_s: f64,
        /// Whether it keeps one snapshot, as above READ COMMITTED.
        has_snapshot: bool,
        wrote: bool,
    },
    /// One transaction that updates `rows` rows of the largest table of a workload on a node. Without `for_s` it takes
    /// as long as the machine needs.
    BigTransaction {
        workload: usize,
        rows: f64,
        for_s: Option<f64>,
    },
    /// The apply workers die, and keep failing for `for_s`.
    Crash {
        subscription: usize,
        for_s: f64,
    },
    /// The transaction that commits now fails on the subscriber, until its cause is fixed after `for_s`. As the run
    /// starts, that is the first of the backlog.
    ApplyError {
        subscription: usize,
        for_s: Option<f64>,
    },
    /// `ALTER SUBSCRIPTION … SKIP`, for the transaction that fails.
    Skip(usize),
    /// `ALTER SUBSCRIPTION … ENABLE`, which also undoes `disable_on_error`.
    Enable(usize),
    /// A session on the subscriber locks a table that apply needs.
    Lock {
        subscription: usize,
        for_s: f64,
    },
    Outage {
        link: Link,
        for_s: f64,
    },
    Vacuum {
        node: usize,
    },
    DropSubscription(usize),
}

/// A network connection.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Link {
    Subscription(usize),
    Standby(usize),
}

impl Model {
    /// The node itself, or the one that a standby follows.
    pub fn primary(&self, server: Server) -> usize {
        match server {
            Server::Node(node) => node,
            Server::Standby(standby) => self.standbys[standby].of,
        }
    }

    /// How long the oldest transaction on a node has been open when the run starts.
    pub(crate) fn opening_age_s(&self, node: usize, writers_only: bool) -> f64 {
        let age_s = |event: &Event| match event.action {
            Action::OpenTransaction { node: on, age_s, .. } if on == node => age_s,
            Action::HoldSnapshot { server, age_s, .. } if server == Server::Node(node) && !writers_only => age_s,
            _ => 0.0,
        };
        self.events.iter().take_while(|event| event.at_s == 0.0).map(age_s).fold(0.0, f64::max)
    }

    pub(crate) fn host(&self, server: Server) -> HostId {
        HostId(match server {
            Server::Node(node) => self.nodes[node].host,
            Server::Standby(standby) => self.standbys[standby].host,
        })
    }
}

impl Subscription {
    /// Whether it carries a workload's changes, straight from its publisher or relayed by it.
    pub fn is_fed_by(&self, workload: &Workload) -> bool {
        let Server::Node(node) = workload.server else { return false };
        let reaches_publisher = node == self.from || (node != self.to && !self.local_origin_only);
        reaches_publisher && self.table_sets.contains(&workload.table_set)
    }
}

impl Split {
    /// Whether it assigns a whole table to one part, rather than dividing it with row filters.
    pub fn keeps_whole(self, table: &Table) -> bool {
        self.by == SplitBy::Table || table.split_by == TableSplit::Whole
    }

    /// Returns a function to call with each table of a subscription in turn. It gives the part that takes the first of
    /// that table's `count` identical tables; the others go to the following parts. It gives `None` for a filtered
    /// table.
    pub fn dealer(self) -> impl FnMut(&Table) -> Option<u32> {
        let mut next = 0;
        move |table| {
            let after = (next + table.count) % self.parts;
            self.keeps_whole(table).then(|| std::mem::replace(&mut next, after))
        }
    }
}

impl Default for Split {
    fn default() -> Self {
        Self { parts: 1, by: SplitBy::Remainder, skew: 0.0 }
    }
}

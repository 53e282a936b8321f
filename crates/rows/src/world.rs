//! Two servers, a clock, and a journal of what happened.

use crate::server::duplicate_key;
use crate::{
    Change, Conflict, InFlight, InitialLoad, Node, Origin, Outcome, Problem, Row, Server, Settings, Step, Subscription,
    Topology, limits,
};

/// A step is far quicker than a round, so the horizon moves when a history waits, and not by chance.
const STEP_S: f64 = 0.001;
/// Far apart, so that a reader never takes one node's xid for the other's.
const FIRST_XIDS: [u32; 2] = [100, 500];

/// Something that happened on a node during a step.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub step: usize,
    pub node: Node,
    pub event: Event,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    /// A client's write matched no row.
    NoRows,
    /// The node refused a client's write with this error.
    Refused(String),
    /// No row filter matches this key, so nothing was sent for it.
    NotSent {
        id: i32,
    },
    Vacuumed {
        removed: usize,
        dead_but_kept: usize,
    },
    Conflict {
        part: usize,
        conflict: Conflict,
    },
    /// Apply has finished with a change that `step` made.
    Received {
        part: usize,
        step: usize,
        index: usize,
        change: Change,
        outcome: Outcome,
    },
    /// `max_retention_duration` stopped retention, or it resumed.
    Retention {
        part: usize,
        is_active: bool,
    },
    /// A `wait_caught_up` ended.
    Waited {
        is_stuck: bool,
    },
}

/// The state of both nodes after some steps.
#[derive(Clone, Debug)]
pub struct World {
    pub(crate) settings: Settings,
    pub(crate) now_s: f64,
    pub(crate) steps_done: usize,
    servers: [Server; 2],
    journal: Vec<Entry>,
}

impl World {
    pub(crate) fn new(settings: Settings, initial_rows: &[Row]) -> Result<Self, Problem> {
        let [mut publisher, mut subscriber] = FIRST_XIDS.map(Server::new);
        let stamp = publisher.begin(Origin::Local, 0.0, None);
        for (index, row) in initial_rows.iter().enumerate() {
            let refuse = |clashes| Problem::new(duplicate_key(clashes)).at(None, format!("initial row {index}"));
            publisher.table.insert(row.clone(), stamp).map_err(refuse)?;
        }
        for (part, subscription) in Subscription::all(settings).into_iter().enumerate() {
            let origin = match settings.initial_load {
                InitialLoad::Stream => Origin::Subscription(part),
                InitialLoad::Copy => Origin::InitialCopy,
            };
            let xmin = subscriber.begin(origin, 0.0, None);
            let taken = publisher.versions().iter().filter(|version| subscription.takes(version.row.id));
            subscriber.table.versions.extend(taken.map(|version| crate::Version { xmin, ..version.clone() }));
            subscriber.subscriptions.push(subscription);
        }
        if settings.topology == Topology::TwoWay {
            publisher.subscriptions = Subscription::all(settings);
        }
        let mut world = Self { settings, now_s: 0.0, steps_done: 0, servers: [publisher, subscriber], journal: vec![] };
        world.sleep(STEP_S);
        Ok(world)
    }

    /// Takes one step. After an error the world is no longer of use; clone it first to try a step out.
    pub fn step(&mut self, step: &Step) -> Result<(), Problem> {
        let place = format!("step {} ({})", self.steps_done, step.action.op());
        let refuse = |cause: String| Problem::new(cause).at(None, &place);
        if self.steps_done >= limits::STEPS {
            return Err(refuse(format!("a history may have at most {} steps", limits::STEPS)));
        }
        self.act(step).map_err(refuse)?;
        self.replicate();
        self.sleep(STEP_S);
        self.steps_done += 1;
        if self.is_too_large() {
            return Err(refuse(format!("the nodes may commit at most {} row changes", limits::CHANGES)));
        }
        Ok(())
    }

    pub fn settings(&self) -> Settings {
        self.settings
    }

    pub fn server(&self, node: Node) -> &Server {
        &self.servers[node as usize]
    }

    pub fn journal(&self) -> &[Entry] {
        &self.journal
    }

    /// What happened during one step.
    pub fn journal_of(&self, step: usize) -> &[Entry] {
        let [start, end] = [step, step + 1].map(|step| self.journal.partition_point(|entry| entry.step < step));
        &self.journal[start..end]
    }

    /// The number of the last step taken.
    pub fn last_step(&self) -> Option<usize> {
        self.steps_done.checked_sub(1)
    }

    /// Every conflict logged so far, with its node.
    pub fn conflicts(&self) -> impl Iterator<Item = (Node, &Conflict)> {
        self.journal.iter().filter_map(|entry| match &entry.event {
            Event::Conflict { conflict, .. } => Some((entry.node, conflict)),
            _ => None,
        })
    }

    /// What one subscription of `node` has yet to apply, oldest first.
    pub fn in_flight(&self, node: Node, part: usize) -> Vec<InFlight> {
        let wal = &self.server(node.other()).wal;
        self.server(node).subscriptions.get(part).map(|subscription| subscription.in_flight(wal)).unwrap_or_default()
    }

    /// The transactions in flight to a node, over all its subscriptions.
    pub fn count_in_flight(&self, node: Node) -> usize {
        (0..self.server(node).subscriptions.len()).map(|part| self.in_flight(node, part).len()).sum()
    }

    pub fn nodes_equal(&self) -> bool {
        self.server(Node::Publisher).rows() == self.server(Node::Subscriber).rows()
    }

    pub(crate) fn is_too_large(&self) -> bool {
        self.servers.iter().map(|server| server.changes_logged).sum::<usize>() > limits::CHANGES
    }

    pub(crate) fn server_mut(&mut self, node: Node) -> &mut Server {
        &mut self.servers[node as usize]
    }

    /// A node, and the one that it receives from.
    pub(crate) fn server_and_source(&mut self, node: Node) -> (&mut Server, &Server) {
        let [publisher, subscriber] = &mut self.servers;
        match node {
            Node::Publisher => (publisher, subscriber),
            Node::Subscriber => (subscriber, publisher),
        }
    }

    pub(crate) fn note(&mut self, node: Node, event: Event) {
        self.journal.push(Entry { step: self.steps_done, node, event });
    }
}

//! What a history file says.

use crate::names::named;
use crate::{Assignments, Row};

/// The newest version of the file format.
pub const FORMAT: u32 = 1;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct History {
    pub title: String,
    pub about: String,
    pub settings: Settings,
    /// Inserted on the publisher, and replicated, before step 0.
    pub initial_rows: Vec<Row>,
    pub steps: Vec<Step>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    pub topology: Topology,
    pub origin: OriginFilter,
    pub retain_dead_tuples: bool,
    /// 0 is no limit.
    pub max_retention_duration_ms: u32,
    pub track_commit_timestamp: bool,
    pub initial_load: InitialLoad,
    pub delivery: Delivery,
    /// The number of publications, filtered by `id % split`.
    pub split: usize,
    pub split_into: SplitInto,
}

/// PostgreSQL's defaults.
impl Default for Settings {
    fn default() -> Self {
        Self {
            topology: Topology::OneWay,
            origin: OriginFilter::Any,
            retain_dead_tuples: false,
            max_retention_duration_ms: 0,
            track_commit_timestamp: false,
            initial_load: InitialLoad::Stream,
            delivery: Delivery::Automatic,
            split: 1,
            split_into: SplitInto::Subscriptions,
        }
    }
}

named!(Node {
    Publisher = "publisher",
    Subscriber = "subscriber",
});

impl Node {
    pub fn other(self) -> Self {
        match self {
            Self::Publisher => Self::Subscriber,
            Self::Subscriber => Self::Publisher,
        }
    }
}

named!(Topology {
    OneWay = "one_way",
    /// Each node subscribes to the other, with the same options.
    TwoWay = "two_way",
});

named!(OriginFilter {
    Any = "any",
    /// Changes that a node itself received are not sent on.
    None = "none",
});

named!(InitialLoad {
    Stream = "stream",
    Copy = "copy",
});

named!(Delivery {
    Automatic = "automatic",
    /// A transaction stays in flight until a `deliver` or `wait_caught_up` step.
    Manual = "manual",
});

named!(SplitInto {
    Subscriptions = "subscriptions",
    /// One subscription lists all the publications.
    Publications = "publications",
});

named!(Pause {
    /// The worker exits, so xmin and the retention clock stand still.
    Disable = "disable",
    /// The worker runs but the publisher holds its WAL back, so the retention clock runs.
    Stall = "stall",
});

named!(Session {
    /// It holds a snapshot.
    Read = "read",
    /// It holds a transaction id too.
    Write = "write",
});

#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    /// For apply and retention steps, the node that applies.
    pub node: Node,
    /// One subscription of a split; all of them if `None`.
    pub part: Option<usize>,
    pub action: Action,
    /// What to tell the reader after this step.
    pub note: String,
}

impl Step {
    pub fn new(node: Node, action: Action) -> Self {
        Self { node, part: None, action, note: String::new() }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Write(Write),
    Transaction(Vec<Write>),
    Truncate,
    Reindex,
    Vacuum { freeze: bool },
    PauseApply(Pause),
    ResumeApply,
    Deliver,
    WaitCaughtUp,
    WaitXminAdvanced,
    StopRetention,
    WaitRetentionResumed,
    SetRetainDeadTuples(bool),
    OpenTransaction(Session),
    CloseTransaction,
    SkipFailedTransaction,
    Sleep { ms: u32 },
}

#[derive(Clone, Debug, PartialEq)]
pub enum Write {
    Insert(Assignments),
    Update { id: i64, set: Assignments },
    Delete { id: i64 },
}

impl Action {
    /// Its `op` in a file.
    pub fn op(&self) -> &'static str {
        match self {
            Self::Write(write) => write.op(),
            Self::Transaction(_) => "transaction",
            Self::Truncate => "truncate",
            Self::Reindex => "reindex",
            Self::Vacuum { .. } => "vacuum",
            Self::PauseApply(_) => "pause_apply",
            Self::ResumeApply => "resume_apply",
            Self::Deliver => "deliver",
            Self::WaitCaughtUp => "wait_caught_up",
            Self::WaitXminAdvanced => "wait_xmin_advanced",
            Self::StopRetention => "stop_retention",
            Self::WaitRetentionResumed => "wait_retention_resumed",
            Self::SetRetainDeadTuples(_) => "set_retain_dead_tuples",
            Self::OpenTransaction(_) => "open_transaction",
            Self::CloseTransaction => "close_transaction",
            Self::SkipFailedTransaction => "skip_failed_transaction",
            Self::Sleep { .. } => "sleep",
        }
    }
}

impl Write {
    pub(crate) fn op(&self) -> &'static str {
        match self {
            Self::Insert(_) => "insert",
            Self::Update { .. } => "update",
            Self::Delete { .. } => "delete",
        }
    }
}

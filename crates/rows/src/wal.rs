//! What a node writes to its WAL, for its subscribers to read.

use std::fmt;

use crate::Row;

/// A stretch of WAL: a committed transaction, or anything else, which then has no changes.
#[derive(Clone, Debug)]
pub(crate) struct Record {
    /// The step whose write this is, wherever that was made.
    pub step: usize,
    pub is_local: bool,
    /// Each with its position in that step.
    pub changes: Vec<(usize, Change)>,
}

/// What a publisher sends. `id` is the replica identity: the key before the change.
#[derive(Clone, Debug, PartialEq)]
pub enum Change {
    Insert(Row),
    Update {
        id: i32,
        row: Row,
        /// `v` is out of line and unchanged, so it is not sent.
        omits_v: bool,
    },
    Delete {
        id: i32,
    },
    Truncate,
}

impl Change {
    pub(crate) fn op(&self) -> &'static str {
        match self {
            Self::Insert(_) => "insert",
            Self::Update { .. } => "update",
            Self::Delete { .. } => "delete",
            Self::Truncate => "truncate",
        }
    }

    pub(crate) fn id(&self) -> Option<i32> {
        match self {
            Self::Insert(Row { id, .. }) | Self::Update { id, .. } | Self::Delete { id } => Some(*id),
            Self::Truncate => None,
        }
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Insert(row) => write!(f, "INSERT {row}"),
            Self::Update { id, row, omits_v: false } => write!(f, "UPDATE id {id} to {row}"),
            Self::Update { id, row, omits_v: true } => write!(f, "UPDATE id {id} to {row}, keeping v"),
            Self::Delete { id } => write!(f, "DELETE id {id}"),
            Self::Truncate => f.write_str("TRUNCATE"),
        }
    }
}

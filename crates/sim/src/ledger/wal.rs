//! The one writer of WAL. Clients, apply, copies and starting backlogs say what they write, and this says what that
//! adds to a node's WAL and xids.

use super::{Column, Terms};
use crate::model::tables::WAL_COMMIT_BYTES;

/// What something writes.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Records {
    /// The records of changed rows.
    pub row_bytes: f64,
    pub commits: f64,
}

/// One node's WAL.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Wal {
    pub bytes: Column,
    pub xids: Column,
}

impl Wal {
    pub(crate) fn write(self, records: Records, effects: &mut Terms) {
        effects.push(self.bytes, records.row_bytes + records.commits * WAL_COMMIT_BYTES);
        effects.push(self.xids, records.commits);
    }
}

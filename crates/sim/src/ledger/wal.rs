//! The one writer of WAL. Clients, apply, copies and starting backlogs say what they write, and this says what that
//! adds to a node's WAL and xids.

use super::{Column, Terms};
use crate::model::tables::WAL_COMMIT_BYTES;

/// What something writes.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Records {
    /// Changed rows, and the bytes of all that goes with them.
    pub rows: f64,
    pub row_bytes: f64,
    pub commits: f64,
    /// Whether a subscription writes them, which marks them with its origin.
    pub has_origin: bool,
}

/// One node's WAL.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Wal {
    pub bytes: Column,
    /// Changed rows and commits, which are all that a walsender decodes.
    pub records: Column,
    /// Those of them that have an origin.
    pub origin_records: Column,
    pub xids: Column,
}

impl Wal {
    pub(crate) fn write(self, records: Records, effects: &mut Terms) {
        let count = records.rows + records.commits;
        effects.push(self.bytes, records.row_bytes + records.commits * WAL_COMMIT_BYTES);
        effects.push(self.records, count);
        effects.push(self.origin_records, if records.has_origin { count } else { 0.0 });
        effects.push(self.xids, records.commits);
    }
}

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
    /// Whether a subscription writes them, which marks them with its origin.
    pub has_origin: bool,
}

/// One node's WAL.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Wal {
    pub bytes: Column,
    /// The share of those that has an origin.
    pub origin_bytes: Column,
    pub xids: Column,
}

impl Wal {
    pub(crate) fn write(self, records: Records, effects: &mut Terms) {
        let bytes = records.row_bytes + records.commits * WAL_COMMIT_BYTES;
        effects.push(self.bytes, bytes);
        effects.push(self.origin_bytes, if records.has_origin { bytes } else { 0.0 });
        effects.push(self.xids, records.commits);
    }
}

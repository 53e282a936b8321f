//! Tables, and what one transaction does to them.

/// `XLogRecord`, a block reference, the heap's own header and alignment.
const WAL_RECORD_BYTES: f64 = 72.0;
/// `XLogRecord` and `xl_xact_commit`, with the database's id that logical decoding adds.
pub(crate) const WAL_COMMIT_BYTES: f64 = 48.0;
/// The record that prunes a page, and what each dead version adds to it.
const WAL_PRUNE_BYTES: f64 = 56.0;
const WAL_PRUNED_VERSION_BYTES: f64 = 2.0;
/// `xl_btree_insert` with an 8-byte key, and an entry's share of the splits, which log half a page each.
const WAL_ENTRY_BYTES: f64 = 64.0 + 14.0;
/// `xl_heap_lock`, for an update that must leave its page.
const WAL_LOCK_BYTES: f64 = 56.0;
/// What `ReorderBufferChangeSize` counts besides a row and its header.
const BUFFERED_CHANGE_BYTES: f64 = 100.0;
/// `HeapTupleHeaderData` and a line pointer.
pub const TUPLE_HEADER_BYTES: f64 = 28.0;
/// A pgoutput message's framing and column headers.
const MESSAGE_BYTES: f64 = 50.0;
/// The messages that begin and commit a transaction.
pub(crate) const SENT_COMMIT_BYTES: f64 = 2.0 * MESSAGE_BYTES;

// The columns of pgbench's tables (`initCreateTables`). Only accounts fills its `filler`.
const ACCOUNT_BYTES: f64 = 97.0;
const TELLER_BYTES: f64 = 12.0;
const BRANCH_BYTES: f64 = 8.0;
const HISTORY_BYTES: f64 = 24.0;

/// The tables of one workload. They exist on every node that writes or receives them.
#[derive(Clone, Debug, PartialEq)]
pub struct TableSet {
    pub tables: Vec<Table>,
    /// The WAL of one transaction, page images included, where the scenario measures its load or its apply in WAL.
    /// A run then uses this value, which is at least the size of the transaction's records.
    pub stated_wal_bytes: Option<f64>,
}

/// A table, with the rows that one transaction touches in it. Fractions are averages.
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    pub name: String,
    /// This many identical tables, each of `rows` rows, share the changes evenly. At least 1.
    pub count: u32,
    pub rows: f64,
    /// The rows that reads, updates and deletes fall on; `None` is all of them.
    pub hot_rows: Option<f64>,
    /// A row's data, without its header.
    pub row_bytes: f64,
    pub reads: f64,
    pub inserts: f64,
    pub updates: f64,
    pub deletes: f64,
    pub replica_identity: ReplicaIdentity,
    /// The order of the primary key's new values; `None` for a table that has no key.
    pub key_order: Option<KeyOrder>,
    /// B-trees besides the key, on scattered values.
    pub indexes: u32,
    /// Those of `updates` that change an indexed column.
    pub indexed_updates: f64,
    /// In per cent, above zero.
    pub fillfactor: f64,
    /// Whether its updates and deletes take the oldest row, as `FOR UPDATE SKIP LOCKED` does.
    pub is_queue: bool,
    /// An earlier table of the set whose key a split uses for this one too, so that their changes travel together.
    pub split_with: Option<usize>,
    pub split_by: TableSplit,
}

/// What a split can do with a table.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum TableSplit {
    /// Its key is a whole number, which has remainders and ranges.
    #[default]
    Key,
    /// Its key has only a hash.
    Hash,
    /// It cannot be filtered, so one subscription takes all of it.
    Whole,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KeyOrder {
    Serial,
    Random,
}

/// How apply finds the row to change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReplicaIdentity {
    /// A primary key or unique index.
    Key,
    /// `REPLICA IDENTITY FULL`, with an index that the subscriber can use.
    FullIndexed,
    /// `REPLICA IDENTITY FULL` and no usable index: each change scans the table (`RelationFindReplTupleSeq`).
    FullUnindexed,
}

/// pgbench's built-in scripts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Script {
    TpcbLike,
    SimpleUpdate,
    SelectOnly,
}

impl TableSet {
    /// The four tables of `pgbench -i -s scale`, under one of its scripts.
    pub fn pgbench(script: Script, scale: f64) -> Self {
        let (writes, hot_writes) = match script {
            Script::TpcbLike => (1.0, 1.0),
            Script::SimpleUpdate => (1.0, 0.0),
            Script::SelectOnly => (0.0, 0.0),
        };
        let tables = vec![
            Table { reads: 1.0, updates: writes, ..Table::new("accounts", 100_000.0 * scale, ACCOUNT_BYTES) },
            Table { updates: hot_writes, ..Table::new("tellers", 10.0 * scale, TELLER_BYTES) },
            Table { updates: hot_writes, ..Table::new("branches", scale, BRANCH_BYTES) },
            // History has no key of its own; it is filtered by teller.
            Table {
                inserts: writes,
                split_with: Some(1),
                key_order: None,
                ..Table::new("history", 0.0, HISTORY_BYTES)
            },
        ];
        Self::new(tables)
    }

    pub fn new(tables: Vec<Table>) -> Self {
        Self { tables, stated_wal_bytes: None }
    }

    /// Rows that one transaction changes.
    pub fn changes(&self) -> f64 {
        self.tables.iter().map(Table::changes).sum()
    }

    /// The table whose rows each die most often, unless no row ever does.
    pub fn hottest(&self) -> Option<usize> {
        let heat = |index: &usize| {
            let table = &self.tables[*index];
            (table.updates + table.deletes) / table.chains()
        };
        (0..self.tables.len()).filter(|index| heat(index) > 0.0).max_by(|a, b| heat(a).total_cmp(&heat(b)))
    }

    /// The WAL of one transaction: as stated, or else that of its records, with no page images.
    pub fn wal_bytes(&self) -> f64 {
        self.stated_wal_bytes.unwrap_or_else(|| self.record_bytes())
    }

    /// The records of one transaction, if every update that can be HOT is.
    pub(crate) fn record_bytes(&self) -> f64 {
        self.row_wal_bytes() + WAL_COMMIT_BYTES * self.commits()
    }

    /// The same without its commit.
    pub(crate) fn row_wal_bytes(&self) -> f64 {
        self.tables.iter().map(Table::wal_bytes).sum()
    }

    /// What one transaction takes of a walsender's `logical_decoding_work_mem`.
    pub(crate) fn buffered_bytes(&self) -> f64 {
        self.tables.iter().map(Table::buffered_bytes).sum()
    }

    /// The share of transactions that write, and so take an xid and commit.
    pub(crate) fn commits(&self) -> f64 {
        self.changes().min(1.0)
    }

    /// One row of a big transaction, as if it were a transaction: an update of any row of the largest table.
    pub(crate) fn big_row(&self) -> Self {
        let size = |table: &Table| table.rows * f64::from(table.count);
        let largest = (0..self.tables.len()).max_by(|&a, &b| size(&self.tables[a]).total_cmp(&size(&self.tables[b])));
        let tables = self.tables.iter().enumerate().map(|(index, table)| Table {
            hot_rows: None,
            reads: 0.0,
            inserts: 0.0,
            updates: if Some(index) == largest { 1.0 } else { 0.0 },
            deletes: 0.0,
            indexed_updates: 0.0,
            ..table.clone()
        });
        Self::new(tables.collect())
    }
}

impl Table {
    /// A table that no transaction touches.
    pub fn new(name: &str, rows: f64, row_bytes: f64) -> Self {
        Self {
            name: name.to_owned(),
            count: 1,
            rows,
            hot_rows: None,
            row_bytes,
            reads: 0.0,
            inserts: 0.0,
            updates: 0.0,
            deletes: 0.0,
            replica_identity: ReplicaIdentity::Key,
            key_order: Some(KeyOrder::Serial),
            indexes: 0,
            indexed_updates: 0.0,
            fillfactor: 100.0,
            is_queue: false,
            split_with: None,
            split_by: TableSplit::Key,
        }
    }

    /// Rows that one transaction changes.
    pub fn changes(&self) -> f64 {
        self.inserts + self.updates + self.deletes
    }

    /// The rows that lookups fall on, over all of the identical tables.
    pub fn target_rows(&self) -> f64 {
        self.hot_rows.unwrap_or(self.rows).max(1.0) * f64::from(self.count)
    }

    /// The number of chains over which its dead versions are spread: one for each row, or one at the head of each
    /// queue.
    pub(crate) fn chains(&self) -> f64 {
        if self.is_queue { f64::from(self.count) } else { self.target_rows() }
    }

    /// Space that one row version takes in the heap.
    pub fn tuple_bytes(&self) -> f64 {
        self.row_bytes + TUPLE_HEADER_BYTES
    }

    /// The same with its share of the room that `fillfactor` leaves.
    pub fn stored_bytes(&self) -> f64 {
        self.tuple_bytes() * 100.0 / self.fillfactor
    }

    /// The entries of a new row, or of an update that is not HOT.
    pub(crate) fn entries_per_row(&self) -> f64 {
        f64::from(self.indexes + u32::from(self.key_order.is_some()))
    }

    /// The index entries of one transaction, besides the keys of its inserts.
    pub(crate) fn further_entries(&self) -> f64 {
        self.inserts * f64::from(self.indexes) + self.indexed_updates * self.entries_per_row()
    }

    /// What an update adds to WAL when its page has no room for it to be HOT.
    pub(crate) fn moved_wal_bytes(&self) -> f64 {
        WAL_LOCK_BYTES + self.entries_per_row() * WAL_ENTRY_BYTES
    }

    /// The WAL of a copied row. `COPY` logs a page of rows in one record.
    pub(crate) fn copied_wal_bytes(&self) -> f64 {
        self.tuple_bytes() + self.entries_per_row() * WAL_ENTRY_BYTES
    }

    /// A full page is pruned for each dead version, and a nearly empty one only once it has filled.
    fn prune_wal_bytes(&self) -> f64 {
        let room = self.rows_per_page() - self.target_rows() / f64::from(self.count);
        WAL_PRUNE_BYTES / room.max(1.0) + WAL_PRUNED_VERSION_BYTES
    }

    fn old_row_bytes(&self) -> f64 {
        match self.replica_identity {
            ReplicaIdentity::Key => 0.0,
            ReplicaIdentity::FullIndexed | ReplicaIdentity::FullUnindexed => self.tuple_bytes(),
        }
    }

    /// The bytes that a walsender sends for one transaction's changes.
    pub(crate) fn sent_bytes(&self) -> f64 {
        self.changes() * MESSAGE_BYTES
            + (self.inserts + self.updates) * self.row_bytes
            + (self.updates + self.deletes) * self.old_row_bytes()
    }

    fn buffered_bytes(&self) -> f64 {
        self.changes() * BUFFERED_CHANGE_BYTES
            + (self.inserts + self.updates) * self.tuple_bytes()
            + (self.updates + self.deletes) * self.old_row_bytes()
    }

    /// The records of one transaction's changes.
    pub(crate) fn wal_bytes(&self) -> f64 {
        self.changes() * WAL_RECORD_BYTES
            + (self.inserts + self.updates) * self.row_bytes
            + (self.updates + self.deletes) * (self.old_row_bytes() + self.prune_wal_bytes())
            + (self.inserts + self.indexed_updates) * self.entries_per_row() * WAL_ENTRY_BYTES
    }
}

//! Tables, and what one transaction does to them.

// The sizes of WAL records and messages are estimates. No measurement checks them yet.

/// `XLogRecord`, a block reference, the heap's own header and alignment.
const WAL_RECORD_BYTES: f64 = 72.0;
/// `XLogRecord` and `xl_xact_commit`, with the database's id that logical decoding adds.
pub(crate) const WAL_COMMIT_BYTES: f64 = 48.0;
/// A dead version's share of the record that later prunes it.
const WAL_PRUNE_BYTES: f64 = 20.0;
/// `HeapTupleHeaderData` and a line pointer.
const TUPLE_HEADER_BYTES: f64 = 28.0;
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
}

/// A table, with the rows that one transaction touches in it. Fractions are averages.
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    pub name: String,
    /// This many like tables, each of `rows` rows, share the changes evenly. At least 1.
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
    /// An earlier table of the set whose key a split uses for this one too, so that their changes travel together.
    pub split_with: Option<usize>,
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
            Table { inserts: writes, split_with: Some(1), ..Table::new("history", 0.0, HISTORY_BYTES) },
        ];
        Self { tables }
    }

    /// Rows that one transaction changes.
    pub fn changes(&self) -> f64 {
        self.tables.iter().map(Table::changes).sum()
    }

    /// WAL that one transaction writes, leaving out full-page images.
    pub fn wal_bytes(&self) -> f64 {
        self.row_wal_bytes() + WAL_COMMIT_BYTES * self.commits()
    }

    /// The same without its commit.
    pub(crate) fn row_wal_bytes(&self) -> f64 {
        self.tables.iter().map(Table::wal_bytes).sum()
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
            ..table.clone()
        });
        Self { tables: tables.collect() }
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
            split_with: None,
        }
    }

    /// Rows that one transaction changes.
    pub fn changes(&self) -> f64 {
        self.inserts + self.updates + self.deletes
    }

    /// The rows that lookups fall on, over all of the like tables.
    pub fn target_rows(&self) -> f64 {
        self.hot_rows.unwrap_or(self.rows).max(1.0) * f64::from(self.count)
    }

    /// Space that one row version takes in the heap.
    pub fn tuple_bytes(&self) -> f64 {
        self.row_bytes + TUPLE_HEADER_BYTES
    }

    /// WAL that updating one row writes.
    pub fn update_wal_bytes(&self) -> f64 {
        self.delete_wal_bytes() + self.row_bytes
    }

    fn delete_wal_bytes(&self) -> f64 {
        WAL_RECORD_BYTES + WAL_PRUNE_BYTES + self.old_row_bytes()
    }

    fn old_row_bytes(&self) -> f64 {
        match self.replica_identity {
            ReplicaIdentity::Key => 0.0,
            ReplicaIdentity::FullIndexed | ReplicaIdentity::FullUnindexed => self.tuple_bytes(),
        }
    }

    /// What a sender passes on for one transaction's changes.
    pub(crate) fn sent_bytes(&self) -> f64 {
        self.changes() * MESSAGE_BYTES
            + (self.inserts + self.updates) * self.row_bytes
            + (self.updates + self.deletes) * self.old_row_bytes()
    }

    pub(crate) fn wal_bytes(&self) -> f64 {
        self.inserts * (WAL_RECORD_BYTES + self.row_bytes)
            + self.updates * self.update_wal_bytes()
            + self.deletes * self.delete_wal_bytes()
    }
}

//! What a paste said, value by value, before any of it becomes a scenario.

pub(crate) mod keys;
mod logged;
mod samples;

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

pub use self::logged::{Failure, LogEntry, Logged, Vacuum};
pub use self::samples::{
    Age, ErrorCount, FeedSample, FrozenAge, LockWait, Member, SENDERS, SLOTS, Session, SyncState, TableSample,
    TableState, WORKERS,
};
pub(crate) use self::samples::{CONFLICT_SLOT, copy_slot_oids, xids_between};

/// Everything that was understood. Each `server` is an index into `servers`.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Reading {
    pub runs: Vec<PgbenchRun>,
    pub servers: Vec<Server>,
    pub publications: Vec<Publication>,
    pub subscriptions: Vec<Subscription>,
    pub coverage: Vec<Coverage>,
    pub feeds: Vec<FeedSample>,
    /// The slots, walsenders and workers of table copies.
    pub copies: Vec<FeedSample>,
    pub tables: Vec<TableSample>,
    pub table_states: Vec<TableState>,
    pub error_counts: Vec<ErrorCount>,
    pub sessions: Vec<Session>,
    pub frozen_ages: Vec<FrozenAge>,
    pub members: Vec<Member>,
    pub log: Vec<LogEntry>,
    pub vacuums: Vec<Vacuum>,
    pub rates: Vec<Rate>,
    pub remarks: Vec<Remark>,
    /// The name of each subscription, by its OID.
    #[serde(skip)]
    pub(crate) oids: BTreeMap<u32, String>,
    /// Where the text around the results says that slots are inactive.
    #[serde(skip)]
    pub(crate) says_slots_are_inactive: Option<Evidence>,
}

/// A line of the paste, cut down to what was read from it. It holds no password, statement or row of data.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Evidence {
    #[serde(flatten)]
    pub place: Place,
    pub text: String,
}

/// Always equal, so that two readings compare equal however their text was laid out.
impl PartialEq for Evidence {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Remark {
    pub kind: RemarkKind,
    #[serde(flatten)]
    pub place: Place,
    /// Never quotes a string or a line of the paste, either of which could hold a password.
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum RemarkKind {
    /// Understood but not usable, as a statement that a server would refuse.
    Refused,
    Warning,
    Assumed,
    Ignored,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Place {
    /// Only given where several were read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct PgbenchRun {
    /// `tpcb-like`, `simple-update`, `select-only` or `custom`.
    pub script: Option<&'static str>,
    pub scale: Option<f64>,
    pub clients: Option<f64>,
    pub threads: Option<f64>,
    pub duration_s: Option<f64>,
    pub transactions: Option<f64>,
    pub failed: Option<f64>,
    pub skipped: Option<f64>,
    pub latency_ms: Option<f64>,
    /// As printed, without connection time; with no summary, the mean of the whole intervals.
    pub tps: Option<f64>,
    pub tps_including_connections: Option<f64>,
    /// Its TPS is the load that was asked for, not what the server can do.
    pub throttled: bool,
    pub aborted: bool,
    pub intervals: Vec<Interval>,
    #[serde(skip)]
    pub(crate) evidence: Vec<Evidence>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Interval {
    /// When it ended, from the start of the run.
    pub t_s: f64,
    /// The time stamp as printed.
    pub stamp_s: f64,
    pub tps: f64,
    /// The run started some way into it.
    pub partial: bool,
}

/// A server, or a stretch of the paste that seems to come from one.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Server {
    pub name: Option<String>,
    pub version: Option<u32>,
    pub patches: Vec<String>,
    pub standby: Option<Standby>,
    pub settings: BTreeMap<&'static str, Setting>,
    /// By `schema.table`.
    #[serde(skip)]
    pub(crate) tables: BTreeMap<String, Table>,
    /// Whether the paste holds its schema, so that a table outside it does not exist.
    #[serde(skip)]
    pub(crate) creates_tables: bool,
    /// Whether an export's comment named it.
    #[serde(skip)]
    pub(crate) is_exported: bool,
    /// Whether it is known to be none of the other servers.
    #[serde(skip)]
    pub(crate) is_identified: bool,
    /// The workloads that an export named, with their tables.
    #[serde(skip)]
    pub(crate) workloads: Vec<(String, Vec<String>)>,
    /// What the text around its part of the paste calls it.
    #[serde(skip)]
    pub(crate) role: Option<Role>,
    /// Its system identifier, which a standby shares with its primary.
    #[serde(skip)]
    pub(crate) system: Option<String>,
    /// Where and when the collecting query last ran on it.
    #[serde(skip)]
    pub(crate) database: Option<String>,
    #[serde(skip)]
    pub(crate) collected_at_s: Option<f64>,
    /// Whether that query showed its sessions and workers, which the first release's did not.
    #[serde(skip)]
    pub(crate) shows_sessions: bool,
    #[serde(skip)]
    pub(crate) slots: BTreeSet<String>,
    /// The partitioned tables above each partition, nearest first.
    #[serde(skip)]
    pub(crate) ancestors: BTreeMap<String, Vec<String>>,
    /// What the collecting query last defined, and when.
    #[serde(skip)]
    pub(crate) catalog: Option<crate::existing::Catalog>,
    #[serde(skip)]
    pub(crate) defined_at_s: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Role {
    Publisher,
    Subscriber,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Standby {
    pub of: Option<String>,
    pub slot: Option<bool>,
}

/// A value as the server would hold it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Setting {
    /// As `pg_settings` shows it, in `unit`.
    pub setting: String,
    pub unit: Option<&'static str>,
    pub as_read: String,
    #[serde(skip)]
    pub(crate) evidence: Evidence,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Table {
    /// `None` unless a `CREATE TABLE` listed them all.
    pub columns: Option<Vec<String>>,
    /// The columns of its primary key or identity index.
    pub identity: Vec<String>,
    pub identity_full: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Publication {
    pub server: usize,
    pub name: String,
    pub all_tables: bool,
    pub except: Vec<String>,
    pub schemas: Vec<String>,
    /// By `schema.table`, each with its row filter.
    pub tables: BTreeMap<String, Option<Filter>>,
    pub publish: Vec<&'static str>,
    /// The column list of each table that has one.
    pub columns: BTreeMap<String, Vec<String>>,
    /// `publish_via_partition_root`.
    pub via_root: Option<bool>,
    /// Those that the model does not use.
    pub options: BTreeMap<String, String>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Filter {
    pub text: String,
    pub columns: Vec<String>,
    /// The fraction of rows that pass, where the filter alone settles it.
    pub share: Option<f64>,
    #[serde(skip)]
    pub(crate) keys: keys::Keys,
}

/// An option is `None` where only `ALTER SUBSCRIPTION` was pasted and did not name it.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Subscription {
    pub server: usize,
    pub name: String,
    /// All that is kept of its connection string.
    pub host: Option<String>,
    pub publications: Vec<String>,
    pub slot_name: Option<String>,
    /// Also `None` under `connect = false`, which `pg_dump` always writes.
    pub enabled: Option<bool>,
    pub copy_data: Option<bool>,
    pub streaming: Option<&'static str>,
    pub origin: Option<&'static str>,
    pub retain_dead_tuples: Option<bool>,
    pub max_retention_duration_ms: Option<u32>,
    pub synchronous_commit: Option<&'static str>,
    pub disable_on_error: Option<bool>,
    /// Whether it retains dead tuples now, or has stopped at its limit.
    pub retention_active: Option<bool>,
    /// Those that the model does not use.
    pub options: BTreeMap<String, String>,
    /// The server that has its slot, where the paste shows which that is.
    #[serde(skip)]
    pub(crate) publisher: Option<usize>,
    #[serde(skip)]
    pub(crate) evidence: Evidence,
    /// Whether a server would now hold it disabled, `connect = false` included.
    #[serde(skip)]
    pub(crate) is_stopped: bool,
    #[serde(skip)]
    pub(crate) part_of: Option<Whole>,
}

/// The subscription of a scenario from which an export made one or more real subscriptions.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Whole {
    pub name: String,
    pub from: Option<String>,
    pub split_by: Option<&'static str>,
}

/// How the row filters of several publications divide one table.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Coverage {
    pub table: String,
    pub publications: Vec<String>,
    /// The fraction of rows in more than one publication.
    pub overlap: f64,
    /// The fraction of rows in none.
    pub gap: f64,
    pub misses_negative_keys: bool,
}

/// How fast a counter moved between its first and last sample.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Rate {
    pub server: usize,
    pub counter: Counter,
    /// The slot or table; empty for the server's own counters.
    pub of: String,
    pub per_s: f64,
    pub over_s: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Counter {
    WalBytes,
    Transactions,
    AppliedBytes,
    Inserts,
    Updates,
    Deletes,
    Lookups,
    HotUpdates,
    PageImages,
    TimedCheckpoints,
    RequestedCheckpoints,
    /// Of pages that were not in `shared_buffers`, and of those that were.
    PageReads,
    PageHits,
}

impl Reading {
    /// Whether anything in it could go into a scenario.
    pub fn is_usable(&self) -> bool {
        self.runs.iter().any(PgbenchRun::is_usable)
            || self.servers.iter().any(|server| !server.settings.is_empty() || server.name.is_some())
            || !(self.publications.is_empty() && self.subscriptions.is_empty())
            || !(self.feeds.is_empty() && self.tables.is_empty())
    }

    /// Whether it has tables or replication of its own, and so is better off in a new scenario than in another.
    pub fn describes_servers(&self) -> bool {
        self.publications.len() + self.subscriptions.len() + self.tables.len() + self.feeds.len() > 0
    }

    /// Whether it says anything of the state of a server.
    pub(crate) fn shows_state(&self) -> bool {
        let of_views = self.copies.len() + self.table_states.len() + self.error_counts.len() + self.sessions.len();
        of_views + self.frozen_ages.len() + self.members.len() + self.log.len() + self.vacuums.len() > 0
    }

    pub(crate) fn rate(&self, server: usize, counter: Counter, of: &str) -> Option<&Rate> {
        let index =
            self.rates.binary_search_by(|it| (it.server, it.counter, it.of.as_str()).cmp(&(server, counter, of)));
        Some(&self.rates[index.ok()?])
    }

    /// Whether a publication has a table, or a partitioned table above it.
    pub(crate) fn carries(&self, publication: &Publication, table: &str) -> bool {
        let ancestors = self.servers[publication.server].ancestors.get(table).into_iter().flatten();
        publication.covers(table) || ancestors.into_iter().any(|ancestor| publication.covers(ancestor))
    }

    /// The publication that a subscription means by a name: one where its slot is or on the host that it names, else on
    /// another server.
    pub(crate) fn publication_for(&self, subscription: &Subscription, name: &str) -> Option<&Publication> {
        self.publications.iter().filter(|publication| publication.name == name).min_by_key(|publication| {
            let is_named = subscription.host.is_some() && self.servers[publication.server].name == subscription.host;
            (subscription.publisher != Some(publication.server), !is_named, publication.server == subscription.server)
        })
    }
}

impl Server {
    pub(crate) fn setting(&self, name: &str) -> Option<&str> {
        self.settings.get(name).map(|setting| setting.setting.as_str())
    }

    /// In the unit that `pg_settings` gives it in.
    pub(crate) fn number(&self, name: &str) -> Option<f64> {
        self.setting(name)?.parse().ok()
    }
}

impl Publication {
    pub(crate) fn covers(&self, table: &str) -> bool {
        let is_in = |schema: &String| table.strip_prefix(schema.as_str()).is_some_and(|rest| rest.starts_with('.'));
        self.tables.contains_key(table)
            || self.schemas.iter().any(is_in)
            || self.all_tables && !self.except.iter().any(|except| except == table)
    }
}

impl PgbenchRun {
    pub fn is_usable(&self) -> bool {
        !self.aborted && self.tps.is_some_and(|tps| tps > 0.0)
    }
}

impl Remark {
    pub(crate) fn new(kind: RemarkKind, message: impl Into<String>) -> Self {
        Self { kind, place: Place::default(), message: crate::words::printable(&message.into()) }
    }
}

impl std::fmt::Display for Remark {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}{}", self.place, self.message)
    }
}

impl std::fmt::Display for Evidence {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}{}", self.place, self.text)
    }
}

/// What goes before a message about it.
impl std::fmt::Display for Place {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match (&self.file, self.line) {
            (Some(file), Some(line)) => write!(f, "{file}:{line}: "),
            (Some(file), None) => write!(f, "{file}: "),
            (None, Some(line)) => write!(f, "Line {line}: "),
            (None, None) => Ok(()),
        }
    }
}

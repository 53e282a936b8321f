//! The definitions of a database's tables, publications and subscriptions, just as the collecting query gives them.
//! A runbook compares them with the server's own, so each must write back the JSON that it was read from.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::export::identifier;

/// A query for every [`Definition`] but the server's. It needs a relation `locked (relid)` of tables not to wait for.
pub fn definitions_sql() -> String {
    format!("({})\nUNION ALL\n{}", include_str!("tables.sql").trim(), include_str!("replication.sql").trim())
}

/// A schema and a table.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Name(pub String, pub String);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Definition {
    Server(Server),
    Table(Table),
    Publication(Publication),
    Published(Published),
    Subscription(Subscription),
}

/// Which database it is, and how much of each limit its whole server uses.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Server {
    pub system: String,
    pub cluster_name: String,
    pub database: String,
    /// The major one.
    pub version: u32,
    pub slots: Vec<String>,
    pub walsenders: u16,
    pub origins: u16,
    /// Those that are enabled.
    pub subscriptions: u16,
}

/// Partitions that are just like their parent have no definition.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Table {
    pub name: Name,
    #[serde(skip_serializing_if = "is_default")]
    pub parent: Option<Name>,
    /// The type of each column of its replica identity, or of its primary key where the identity is the whole row.
    #[serde(skip_serializing_if = "is_default")]
    pub key: BTreeMap<String, String>,
    /// The columns of each other unique index. An exclusion constraint has none.
    #[serde(skip_serializing_if = "is_default")]
    pub unique: BTreeMap<String, Vec<String>>,
    #[serde(skip_serializing_if = "is_default")]
    pub identity_full: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub partitioned: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub has_like_partitions: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub unlogged: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub foreign_keys: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub has_sequence: bool,
    /// A hash of their names and types.
    #[serde(skip_serializing_if = "is_default")]
    pub columns: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Publication {
    pub name: String,
    pub owner: String,
    /// As the option takes it.
    pub publish: String,
    #[serde(skip_serializing_if = "is_default")]
    pub via_root: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub generated_columns: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub all_tables: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub all_sequences: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub schemas: Vec<String>,
}

/// A table that a publication names.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Published {
    pub publication: String,
    pub table: Name,
    #[serde(skip_serializing_if = "is_default")]
    pub columns: Vec<String>,
    /// Empty where it has one, but a lock kept that from being read.
    #[serde(skip_serializing_if = "is_default")]
    pub filter: Option<String>,
    /// Whether it is named in order to be left out.
    #[serde(skip_serializing_if = "is_default")]
    pub except: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Subscription {
    pub name: String,
    pub owner: String,
    #[serde(skip_serializing_if = "is_default")]
    pub slot: Option<String>,
    pub publications: Vec<String>,
    /// All that its version has, as `CREATE SUBSCRIPTION` takes them.
    pub options: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "is_default")]
    pub disabled: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub is_copying: bool,
    /// Whether a `SKIP` is pending.
    #[serde(skip_serializing_if = "is_default")]
    pub skips: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub has_foreign_server: bool,
    /// What a runbook's comment says of the split that it belongs to.
    #[serde(skip_serializing_if = "is_default")]
    pub part_of: Option<String>,
}

/// One database. Each list is in the order of names.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Catalog {
    pub server: Server,
    #[serde(default)]
    pub tables: BTreeSet<Table>,
    #[serde(default)]
    pub publications: BTreeSet<Publication>,
    #[serde(default)]
    pub published: BTreeSet<Published>,
    #[serde(default)]
    pub subscriptions: BTreeSet<Subscription>,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Name {
    pub fn sql(&self) -> String {
        format!("{}.{}", identifier(&self.0), identifier(&self.1))
    }

    /// As a reading spells it.
    pub(crate) fn dotted(&self) -> String {
        format!("{}.{}", self.0, self.1)
    }
}

/// As its users write it.
impl std::fmt::Display for Name {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(crate::words::short_table(&self.dotted()))
    }
}

impl Table {
    /// Whether a publisher would refuse its UPDATE and DELETE. A parent stands for the partitions that are like it.
    pub fn lacks_identity(&self) -> bool {
        self.key.is_empty() && !self.identity_full && (!self.partitioned || self.has_like_partitions)
    }
}

impl Catalog {
    pub(crate) fn add(&mut self, definition: Definition) {
        match definition {
            Definition::Server(server) => self.server = server,
            Definition::Table(table) => _ = self.tables.insert(table),
            Definition::Publication(publication) => _ = self.publications.insert(publication),
            Definition::Published(published) => _ = self.published.insert(published),
            Definition::Subscription(subscription) => _ = self.subscriptions.insert(subscription),
        }
    }

    /// What [`definitions_sql`] gave.
    pub fn definitions(&self) -> impl Iterator<Item = Definition> {
        (self.tables.iter().cloned().map(Definition::Table))
            .chain(self.publications.iter().cloned().map(Definition::Publication))
            .chain(self.published.iter().cloned().map(Definition::Published))
            .chain(self.subscriptions.iter().cloned().map(Definition::Subscription))
    }

    pub fn table(&self, name: &Name) -> Option<&Table> {
        self.tables.range(Table { name: name.clone(), ..Table::default() }..).next().filter(|it| it.name == *name)
    }

    pub fn publication(&self, name: &str) -> Option<&Publication> {
        self.publications.iter().find(|it| it.name == name)
    }

    pub fn subscription(&self, name: &str) -> Option<&Subscription> {
        self.subscriptions.iter().find(|it| it.name == name)
    }

    pub fn entry(&self, publication: &str, table: &Name) -> Option<&Published> {
        let first = Published { publication: publication.to_owned(), table: table.clone(), ..Published::default() };
        self.published.range(first..).next().filter(|it| it.publication == publication && it.table == *table)
    }

    /// The partitioned tables above a table, nearest first.
    pub fn ancestors<'a>(&'a self, table: &'a Table) -> impl Iterator<Item = &'a Table> {
        /// A record that was edited could hold a circle.
        const DEEPEST: usize = 32;
        let parent = |table: &Table| self.table(table.parent.as_ref()?);
        std::iter::successors(parent(table), move |table| parent(table)).take(DEEPEST)
    }

    /// A table, and those of its partitions that have definitions.
    pub fn family<'a>(&'a self, table: &'a Table) -> impl Iterator<Item = &'a Table> {
        let all = table.partitioned.then_some(&self.tables).into_iter().flatten();
        [table].into_iter().chain(all.filter(|it| self.ancestors(it).any(|above| above.name == table.name)))
    }

    pub(crate) fn published_parents(&self) -> impl Iterator<Item = &Table> {
        self.tables.iter().filter(|table| table.partitioned && self.publications.iter().any(|it| self.names(it, table)))
    }

    /// Whether a publication has a table in its own right, and not only as a partition of another.
    pub fn names(&self, publication: &Publication, table: &Table) -> bool {
        let is_implied =
            publication.all_tables && table.parent.is_none() || publication.schemas.contains(&table.name.0);
        self.entry(&publication.name, &table.name).map_or(is_implied && !table.unlogged, |entry| !entry.except)
    }
}

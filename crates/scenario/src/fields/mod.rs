//! Every path of the format, described once. Reading, the page's inspector, the reference and the schema all use it.
//!
//! Each section has a file of rows, and a typed key for each row.

mod choices;
pub(crate) mod event;
mod key;
pub(crate) mod node;
pub(crate) mod profile;
mod row;
pub(crate) mod run;
mod setting;
pub(crate) mod settings;
mod spelling;
pub(crate) mod standby;
pub(crate) mod subscription;
pub(crate) mod table;
pub(crate) mod workload;

use std::sync::LazyLock;

pub(crate) use self::choices::{Assumed, Isolation, Origin, Patch, Script, UnsetLimits, Verb, WalLevel};
use self::key::keys;
pub(crate) use self::key::{Choice, Key, Names, Text, Typed};
pub(crate) use self::row::OLDEST_VERSION;
pub(crate) use self::setting::OnServer;
pub use self::setting::Setting;
pub use self::settings::released_name;
use crate::Value;
use crate::limits::{self, Limit};
use crate::units::Quantity;

/// The table of a part that holds what an import found on the real server. It has no fields of its own.
pub(crate) const EXISTING: &str = "existing";
/// The machine profiles that come with the product.
pub(crate) const PROFILES: &[&str] = &["xeon-88", "small-vm"];

/// The kind of part that a field belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Section {
    /// The top of the file.
    Run,
    Machine,
    Node,
    Standby,
    Workload,
    /// Within a workload.
    Table,
    Subscription,
    Event,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Bool,
    Number(Quantity),
    Text,
    Choice(&'static [&'static str]),
    /// Any of these, as a list.
    Choices(&'static [&'static str]),
    /// The name of a part of one of these sections.
    Reference(&'static [Section]),
    /// A list of parts' names.
    References(Section),
}

/// Whether an event may change a field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Liveness {
    Live,
    /// The event disables the subscription, changes it and enables it again.
    Disable,
    /// The event restarts the node.
    Restart,
    Fixed,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    pub section: Section,
    /// The path within its part, such as `settings.autovacuum`. A last `*` stands for a table's name.
    pub key: &'static str,
    pub kind: Kind,
    /// As `--set` would spell it. A field with none is either required or absent until set.
    pub default: Option<&'static str>,
    /// Required wherever its group is: `outage.for` is required of an outage only.
    pub required: bool,
    pub liveness: Liveness,
    /// Among the few that the page shows first.
    pub main: bool,
    pub help: &'static str,
    /// A key of the same part that says the same thing another way, and cannot be set as well.
    pub rival: Option<&'static str>,
    pub(crate) default_value: Value,
    /// The version of PostgreSQL that brought it.
    pub(crate) since: u32,
}

/// Every field, section by section.
pub fn fields() -> &'static [Field] {
    static FIELDS: LazyLock<Vec<Field>> = LazyLock::new(|| {
        let sections = [
            (Section::Run, run::fields()),
            (Section::Machine, profile::fields()),
            (Section::Node, node::fields()),
            (Section::Standby, standby::fields()),
            (Section::Workload, workload::fields()),
            (Section::Table, table::fields()),
            (Section::Subscription, subscription::fields()),
            (Section::Event, event::fields()),
        ];
        let place = |(section, own): (Section, Vec<Field>)| {
            let settings = Setting::all().iter().filter_map(move |setting| setting.field(section).cloned());
            own.into_iter().map(move |field| Field { section, ..field }).chain(settings)
        };
        sections.into_iter().flat_map(place).collect()
    });
    &FIELDS
}

impl Section {
    /// The sections whose parts stand at the top of a file under a name.
    pub const PARTS: [Self; 4] = [Self::Node, Self::Standby, Self::Workload, Self::Subscription];

    /// Its key in a file, which is also what one of its parts is called.
    pub fn key(self) -> &'static str {
        match self {
            Self::Run => "run",
            Self::Machine => "machine",
            Self::Node => "node",
            Self::Standby => "standby",
            Self::Workload => "workload",
            Self::Table => "table",
            Self::Subscription => "subscription",
            Self::Event => "event",
        }
    }

    pub fn fields(self) -> &'static [Field] {
        let all = fields();
        &all[all.partition_point(|field| field.section < self)..all.partition_point(|field| field.section <= self)]
    }

    pub fn field(self, key: &str) -> Option<&'static Field> {
        self.fields().iter().find(|field| field.key == key)
    }

    pub(crate) fn limit(self) -> Limit {
        match self {
            Self::Run | Self::Machine | Self::Node => limits::NODES,
            Self::Standby => limits::STANDBYS,
            Self::Workload => limits::WORKLOADS,
            Self::Table => limits::TABLE_KINDS,
            Self::Subscription => limits::SUBSCRIPTIONS,
            Self::Event => limits::EVENTS,
        }
    }

    /// The field that `keys` name within a part, under any of its spellings.
    pub(crate) fn find<S: AsRef<str>>(self, keys: &[S]) -> Option<&'static Field> {
        let (group, name) = match keys {
            [name] => (None, name.as_ref()),
            [group, name] => (Some(group.as_ref()), name.as_ref()),
            _ => return None,
        };
        let name = released_name(name).unwrap_or(name);
        self.fields().iter().find(|field| match (field.key.split_once('.'), group) {
            (None, None) => field.key == name,
            (Some(("settings", own)), Some("settings")) => own.eq_ignore_ascii_case(name),
            (Some((own_group, own)), Some(group)) => own_group == group && (own == name || own == "*"),
            _ => false,
        })
    }

    /// Whether `key` holds several fields, as `settings` does.
    pub(crate) fn has_group(self, key: &str) -> bool {
        self.fields().iter().any(|field| field.group() == Some(key))
    }
}

impl Field {
    /// The last part of its key, which is PostgreSQL's name where it has one.
    pub fn name(&self) -> &'static str {
        self.key.rsplit('.').next().unwrap_or(self.key)
    }

    /// The first part of a key that has two.
    pub fn group(&self) -> Option<&'static str> {
        self.key.split_once('.').map(|(group, _)| group)
    }

    /// Its path with a placeholder for each name: `node.NAME.version`.
    pub fn pattern(&self) -> String {
        let key = self.key.replace('*', "TABLE");
        match self.section {
            Section::Run => key,
            Section::Machine => format!("machine.{key}"),
            Section::Table => format!("workload.NAME.table.TABLE.{key}"),
            section => format!("{}.NAME.{key}", section.key()),
        }
    }

    pub fn quantity(&self) -> Option<&Quantity> {
        if let Kind::Number(quantity) = &self.kind { Some(quantity) } else { None }
    }

    /// Whether it takes `none`, which is the same as leaving it out.
    pub fn is_optional(&self) -> bool {
        self.default.is_none() && !self.required
    }
}

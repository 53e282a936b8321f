//! Every path of the format, described once. Reading, the page's inspector, the reference and the schema all use it.

mod servers;
mod table;

use std::sync::LazyLock;

use pghorizon_sim::Machine;

use crate::Value;
use crate::limits::{self, Limit};
use crate::units::{Dimension, Quantity, Rounding};

pub(crate) use servers::UNMODELLED_SETTINGS;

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
}

/// Every field, section by section.
pub fn fields() -> &'static [Field] {
    static FIELDS: LazyLock<Vec<Field>> = LazyLock::new(|| {
        let sections = [
            (Section::Run, table::run()),
            (Section::Machine, machine()),
            (Section::Node, servers::node()),
            (Section::Standby, servers::standby()),
            (Section::Workload, table::workload()),
            (Section::Table, table::table()),
            (Section::Subscription, table::subscription()),
            (Section::Event, table::event()),
        ];
        let place = |(section, list): (Section, Vec<Field>)| list.into_iter().map(move |f| Field { section, ..f });
        sections.into_iter().flat_map(place).collect()
    });
    &FIELDS
}

fn machine() -> Vec<Field> {
    let constants = Machine::CONSTANTS.iter().map(|constant| {
        // Work that took no time at all would make a rate infinite.
        let min = match constant.name {
            "cores" => 1.0,
            "statement_us" | "apply_row_us" | "decode_byte_ns" | "bulk_row_us" | "dispatch_row_us" => 0.001,
            _ => 0.0,
        };
        let quantity = Quantity::new(Dimension::Count, constant.unit, min, 1e6);
        field(constant.name, Kind::Number(quantity), constant.meaning)
    });
    let base = field("base", Kind::Choice(crate::machine::NAMES), "The profile that gives the constants not set here.");
    [base.default("xeon-88")].into_iter().chain(constants).collect()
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

/// What drafts of the feature called its options, and their released names.
pub(crate) const DRAFT_NAMES: [(&str, &str); 3] = [
    ("detect_update_deleted", "retain_dead_tuples"),
    ("retain_conflict_info", "retain_dead_tuples"),
    ("max_conflict_retention_duration", "max_retention_duration"),
];

pub(crate) fn released_name(draft: &str) -> Option<&'static str> {
    DRAFT_NAMES.iter().find(|names| names.0 == draft).map(|names| names.1)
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

    fn default(self, text: &'static str) -> Self {
        let default_value = self.parse(text).expect("a test reads every default");
        Self { default: Some(text), default_value, ..self }
    }

    fn required(self) -> Self {
        Self { required: true, ..self }
    }

    fn main(self) -> Self {
        Self { main: true, ..self }
    }

    fn live(self) -> Self {
        self.changed_by(Liveness::Live)
    }

    fn changed_by(self, liveness: Liveness) -> Self {
        Self { liveness, ..self }
    }

    fn rival(self, key: &'static str) -> Self {
        Self { rival: Some(key), ..self }
    }
}

fn field(key: &'static str, kind: Kind, help: &'static str) -> Field {
    Field {
        section: Section::Run,
        key,
        kind,
        default: None,
        required: false,
        liveness: Liveness::Fixed,
        main: false,
        help,
        rival: None,
        default_value: Value::None,
    }
}

const INT_MAX: f64 = i32::MAX as f64;
const LONGEST_S: f64 = limits::DURATION_DAYS.max as f64 * 86_400.0;
/// An exabyte.
const MOST_BYTES: f64 = (1u64 << 60) as f64;

fn number(dimension: Dimension, base: &'static str, min: f64, max: f64) -> Kind {
    Kind::Number(Quantity::new(dimension, base, min, max))
}

fn whole(min: f64, max: f64) -> Kind {
    Kind::Number(Quantity { rounding: Rounding::Whole, ..Quantity::new(Dimension::Count, "", min, max) })
}

fn seconds(min: f64) -> Kind {
    number(Dimension::Time, "s", min, LONGEST_S)
}

fn bytes() -> Kind {
    number(Dimension::Size, "B", 0.0, MOST_BYTES)
}

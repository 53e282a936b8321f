//! Writes a history as the JSON that `read` takes.

use serde_json::{Map, Value, json};

use crate::{Action, Assignments, FORMAT, History, Row, Step, Text, Write};

impl History {
    pub fn to_json(&self) -> Value {
        let settings = &self.settings;
        object([
            ("format", Some(FORMAT.into())),
            ("title", unless_empty(&self.title)),
            ("about", unless_empty(&self.about)),
            (
                "settings",
                Some(json!({
                    "topology": settings.topology.name(),
                    "origin": settings.origin.name(),
                    "retain_dead_tuples": settings.retain_dead_tuples,
                    "max_retention_duration": settings.max_retention_duration_ms,
                    "track_commit_timestamp": settings.track_commit_timestamp,
                    "initial_load": settings.initial_load.name(),
                    "delivery": settings.delivery.name(),
                    "split": settings.split,
                    "split_into": settings.split_into.name(),
                })),
            ),
            ("initial_rows", Some(self.initial_rows.iter().map(row).collect())),
            ("steps", Some(self.steps.iter().map(step).collect())),
        ])
    }
}

pub(crate) fn row(row: &Row) -> Value {
    assignments(&row.into())
}

type Field = (&'static str, Option<Value>);

fn step(step: &Step) -> Value {
    let arguments = match &step.action {
        Action::Write(write) => arguments(write),
        Action::Transaction(writes) => {
            let change = |write: &Write| object([("op", Some(write.op().into()))].into_iter().chain(arguments(write)));
            vec![("changes", Some(writes.iter().map(change).collect()))]
        }
        Action::Vacuum { freeze } => vec![("freeze", freeze.then_some(true.into()))],
        Action::PauseApply(how) => vec![("how", Some(how.name().into()))],
        Action::SetRetainDeadTuples(value) => vec![("value", Some((*value).into()))],
        Action::OpenTransaction(kind) => vec![("kind", Some(kind.name().into()))],
        Action::Sleep { ms } => vec![("ms", Some((*ms).into()))],
        _ => Vec::new(),
    };
    let head = [
        ("op", Some(step.action.op().into())),
        ("node", Some(step.node.name().into())),
        ("part", step.part.map(Value::from)),
    ];
    object(head.into_iter().chain(arguments).chain([("note", unless_empty(&step.note))]))
}

fn arguments(write: &Write) -> Vec<Field> {
    match write {
        Write::Insert(row) => vec![("row", Some(assignments(row)))],
        Write::Update { id, set } => vec![("id", Some((*id).into())), ("set", Some(assignments(set)))],
        Write::Delete { id } => vec![("id", Some((*id).into()))],
    }
}

fn assignments(columns: &Assignments) -> Value {
    let text = |v: &Option<Text>| match v {
        Some(Text::Inline(text)) => Value::from(&**text),
        Some(Text::Toasted { bytes }) => json!({ "toasted_bytes": bytes }),
        None => Value::Null,
    };
    object([
        ("id", columns.id.map(Value::from)),
        ("u", columns.u.map(Value::from)),
        ("v", columns.v.as_ref().map(text)),
    ])
}

fn unless_empty(text: &str) -> Option<Value> {
    (!text.is_empty()).then(|| text.into())
}

fn object(fields: impl IntoIterator<Item = Field>) -> Value {
    fields.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))).collect::<Map<_, _>>().into()
}

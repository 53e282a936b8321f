//! Reads a history from JSON, naming the place and cause of the first thing that is wrong.

use serde_json::Value;

use crate::fields::Fields;
use crate::{Action, Assignments, FORMAT, History, Node, Problem, Row, Settings, Step, Text, Write, limits};

const OPS: &str = "insert, update, delete, transaction, truncate, reindex, vacuum, pause_apply, resume_apply, deliver, \
    wait_caught_up, wait_xmin_advanced, stop_retention, wait_retention_resumed, set_retain_dead_tuples, \
    open_transaction, close_transaction, skip_failed_transaction, sleep";

impl History {
    pub fn parse(text: &str) -> Result<Self, Problem> {
        if text.len() > limits::FILE_BYTES {
            return Err(Problem::new(format!("a history may have at most {} bytes", limits::FILE_BYTES)));
        }
        let value = serde_json::from_str(text.trim_start_matches('\u{feff}'))
            .map_err(|error| Problem::new(format!("this is not JSON: {error}")))?;
        Self::from_json(&value)
    }

    pub fn from_json(value: &Value) -> Result<Self, Problem> {
        let mut fields = Fields::of(value, "the history".into())?;
        fields.format(FORMAT)?;
        let steps = fields.list("steps", limits::STEPS)?;
        let steps = fields.required("steps", steps)?;
        let rows = fields.list("initial_rows", limits::INITIAL_ROWS)?.unwrap_or_default();
        let history = Self {
            title: fields.text("title")?,
            about: fields.text("about")?,
            settings: fields.take("settings").map(settings).transpose()?.unwrap_or_default(),
            initial_rows: rows.iter().enumerate().map(initial_row).collect::<Result<_, _>>()?,
            steps: steps.iter().enumerate().map(step).collect::<Result<_, _>>()?,
        };
        // A recorded case has these too.
        fields.take("id");
        fields.take("observed");
        fields.finish(history)
    }
}

fn settings(value: &Value) -> Result<Settings, Problem> {
    let mut fields = Fields::of(value, "settings".into())?;
    let default = Settings::default();
    let limit_ms = fields.integer("max_retention_duration", 0, i32::MAX.into())?;
    let settings = Settings {
        topology: fields.word("topology")?.unwrap_or(default.topology),
        origin: fields.word("origin")?.unwrap_or(default.origin),
        retain_dead_tuples: fields.flag("retain_dead_tuples")?.unwrap_or(default.retain_dead_tuples),
        max_retention_duration_ms: limit_ms.map_or(default.max_retention_duration_ms, |ms| ms as u32),
        track_commit_timestamp: fields.flag("track_commit_timestamp")?.unwrap_or(default.track_commit_timestamp),
        initial_load: fields.word("initial_load")?.unwrap_or(default.initial_load),
        delivery: fields.word("delivery")?.unwrap_or(default.delivery),
        split: fields.integer("split", 1, limits::SPLIT as i64)?.map_or(default.split, |split| split as usize),
        split_into: fields.word("split_into")?.unwrap_or(default.split_into),
    };
    fields.finish(settings)
}

fn initial_row((index, value): (usize, &Value)) -> Result<Row, Problem> {
    let place = format!("initial row {index}");
    assignments(value, place.clone())?.onto(None).map_err(|refusal| Problem::new(refusal).at(None, place))
}

fn step((number, value): (usize, &Value)) -> Result<Step, Problem> {
    let mut fields = Fields::of(value, format!("step {number}"))?;
    let op = fields.op()?;
    let action = action(&op, &mut fields)?;
    // Time passes on both nodes alike.
    let node = fields.word("node")?.or(matches!(action, Action::Sleep { .. }).then_some(Node::Subscriber));
    let step = Step {
        node: fields.required("node", node)?,
        part: fields.integer("part", 0, limits::SPLIT as i64 - 1)?.map(|part| part as usize),
        action,
        note: fields.text("note")?,
    };
    fields.finish(step)
}

fn action(op: &str, fields: &mut Fields) -> Result<Action, Problem> {
    Ok(match op {
        "insert" | "update" | "delete" => Action::Write(write(op, fields)?),
        "transaction" => Action::Transaction(transaction(fields)?),
        "truncate" => Action::Truncate,
        "reindex" => Action::Reindex,
        "vacuum" => Action::Vacuum { freeze: fields.flag("freeze")?.unwrap_or(false) },
        "pause_apply" => Action::PauseApply(fields.need("how", Fields::word)?),
        "resume_apply" => Action::ResumeApply,
        "deliver" => Action::Deliver,
        "wait_caught_up" => Action::WaitCaughtUp,
        "wait_xmin_advanced" => Action::WaitXminAdvanced,
        "stop_retention" => Action::StopRetention,
        "wait_retention_resumed" => Action::WaitRetentionResumed,
        "set_retain_dead_tuples" => Action::SetRetainDeadTuples(fields.need("value", Fields::flag)?),
        "open_transaction" => Action::OpenTransaction(fields.need("kind", Fields::word)?),
        "close_transaction" => Action::CloseTransaction,
        "skip_failed_transaction" => Action::SkipFailedTransaction,
        "sleep" => Action::Sleep {
            ms: fields.need("ms", |fields, key| fields.integer(key, 0, limits::SLEEP_MS.into()))? as u32,
        },
        _ => return Err(fields.problem(format!("unknown op; use one of {OPS}"))),
    })
}

fn transaction(fields: &mut Fields) -> Result<Vec<Write>, Problem> {
    let changes = fields.need("changes", |fields, key| fields.list(key, limits::CHANGES_PER_TRANSACTION))?;
    let read = |(index, value)| {
        let mut change = Fields::of(value, format!("{}, change {index}", fields.place))?;
        let write = write(&change.op()?, &mut change)?;
        change.finish(write)
    };
    changes.iter().enumerate().map(read).collect()
}

fn write(op: &str, fields: &mut Fields) -> Result<Write, Problem> {
    let id = |fields: &mut Fields| fields.need("id", |fields, key| fields.integer(key, i64::MIN, i64::MAX));
    let columns = |fields: &mut Fields, key| {
        let value = fields.need(key, |fields, key| Ok(fields.take(key)))?;
        assignments(value, format!("{}, {key}", fields.place))
    };
    match op {
        "insert" => Ok(Write::Insert(columns(fields, "row")?)),
        "update" => match (id(fields)?, columns(fields, "set")?) {
            (_, set) if set == Assignments::default() => Err(fields.problem("\"set\" names no column")),
            (id, set) => Ok(Write::Update { id, set }),
        },
        "delete" => Ok(Write::Delete { id: id(fields)? }),
        _ => Err(fields.problem("a transaction holds only insert, update and delete")),
    }
}

fn assignments(value: &Value, place: String) -> Result<Assignments, Problem> {
    let mut fields = Fields::of(value, place)?;
    let mut integer = |key| {
        let given = fields.integer(key, i64::MIN, i64::MAX)?;
        Ok(value.get(key).map(|_| given))
    };
    let (id, u) = (integer("id")?, integer("u")?);
    let text = fields.read("v", r#"text, null or {"toasted_bytes": N}"#, |v| match v {
        Value::String(text) => Some(Text::Inline(text.as_str().into())),
        Value::Object(map) if map.len() == 1 => {
            Some(Text::Toasted { bytes: map.get("toasted_bytes")?.as_u64()?.try_into().ok()? })
        }
        _ => None,
    })?;
    fields.finish(Assignments { id, u, v: value.get("v").map(|_| text) })
}

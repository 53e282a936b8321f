//! Short ways to write steps.

use pghorizon_rows::{Action, Assignments, History, Node, Row, Settings, Step, Text, World, Write};

pub fn on_pub(action: Action) -> Step {
    Step::new(Node::Publisher, action)
}

pub fn on_sub(action: Action) -> Step {
    Step::new(Node::Subscriber, action)
}

pub fn text(v: &str) -> Option<Text> {
    Some(Text::Inline(v.into()))
}

pub fn row(id: i32, v: &str) -> Row {
    Row { id, u: Some(10 * id), v: text(v) }
}

pub fn insert(row: Row) -> Write {
    Write::Insert((&row).into())
}

pub fn set_v(id: i64, v: &str) -> Write {
    Write::Update { id, set: Assignments { v: Some(text(v)), ..Assignments::default() } }
}

pub fn set_id(id: i64, new: i64) -> Write {
    Write::Update { id, set: Assignments { id: Some(Some(new)), ..Assignments::default() } }
}

pub fn delete(id: i64) -> Write {
    Write::Delete { id }
}

pub fn pub_writes(write: Write) -> Step {
    on_pub(Action::Write(write))
}

pub fn sub_writes(write: Write) -> Step {
    on_sub(Action::Write(write))
}

pub const VACUUM: Action = Action::Vacuum { freeze: false };

pub fn retaining() -> Settings {
    Settings { retain_dead_tuples: true, track_commit_timestamp: true, ..Settings::default() }
}

/// A history on rows 1 and 2.
pub fn history(settings: Settings, steps: impl Into<Vec<Step>>) -> History {
    History { settings, initial_rows: vec![row(1, "a"), row(2, "b")], steps: steps.into(), ..History::default() }
}

pub fn conflicts(world: &World) -> Vec<&'static str> {
    world.conflicts().map(|(_, conflict)| conflict.kind.name()).collect()
}

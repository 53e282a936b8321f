//! Reads what a step shows, and what the reader may do to it.

use pghorizon_playground::Part;
use pghorizon_playground::chart::Picture;
use pghorizon_rows::{History, Node, demos};
use pghorizon_scenario::{Problems, Scenario, limits, presets};
use serde_json::Value;

use crate::reader::{LIST, Reader};
use crate::{Chart, Control, Flow, Rows, Scene, toml};

/// The buttons that a board of rows has.
const ROW_CONTROLS: [&str; 12] = [
    "insert",
    "update",
    "delete",
    "truncate",
    "vacuum",
    "open_transaction",
    "close_transaction",
    "sleep",
    "deliver",
    "pause_apply",
    "resume_apply",
    "skip_failed_transaction",
];

/// The scenario or history of a lesson or a step, after its `add` and `set`.
#[derive(Clone)]
pub(crate) enum Stage {
    Flow(Scenario),
    Rows(History),
    Absent,
    /// Its problems have been noted.
    Faulty,
}

impl Stage {
    pub(crate) fn read(reader: &mut Reader, inherited: &Self) -> Self {
        let before = reader.problems();
        let [scenario, history, more] = ["scenario", "history", "add"].map(|key| reader.text(key));
        let set = reader.table("set");
        let stage = match (scenario.trim(), history.trim()) {
            _ if reader.problems() > before => Self::Faulty,
            ("", "") => inherited.clone(),
            (name, "") if !name.contains('=') => match presets::find(name) {
                Some(preset) => Self::Flow(preset.scenario()),
                None => Self::faulty(reader, format!("there is no preset named {name:?}")),
            },
            (_, "") => Self::of_scenario(reader, "in its scenario", Scenario::parse(&scenario)),
            ("", history) => reader.check(read_history(history)).map_or(Self::Faulty, Self::Rows),
            _ => Self::faulty(reader, "give a \"scenario\" or a \"history\", not both"),
        };
        let stage = match stage {
            stage if more.is_empty() => stage,
            Self::Flow(scenario) => {
                Self::of_scenario(reader, "after \"add\"", Scenario::parse(&format!("{}\n{more}", scenario.text())))
            }
            Self::Faulty => Self::Faulty,
            Self::Rows(_) | Self::Absent => Self::faulty(reader, "there is no \"scenario\" to \"add\" to"),
        };
        match (stage, set) {
            (stage @ Self::Faulty, _) | (stage, None) => stage,
            (Self::Absent, _) => Self::faulty(reader, "in \"set\", there is no \"scenario\" or \"history\" to change"),
            (Self::Flow(scenario), Some(set)) => {
                let pairs = toml::flatten(set);
                let pairs: Vec<_> = pairs.iter().map(|(path, value)| (path.as_str(), value.as_str())).collect();
                Self::of_scenario(reader, "in \"set\"", scenario.with_controls(&pairs))
            }
            (Self::Rows(history), Some(set)) => {
                let mut json = history.to_json();
                set.iter().for_each(|(key, value)| json["settings"][key] = value.clone());
                let changed = History::from_json(&json).map_err(|problem| format!("in \"set\", {}", problem.message));
                reader.check(changed).map_or(Self::Faulty, Self::Rows)
            }
        }
    }

    fn faulty(reader: &mut Reader, cause: impl Into<String>) -> Self {
        reader.fault(cause);
        Self::Faulty
    }

    fn of_scenario(reader: &mut Reader, within: &str, scenario: Result<Scenario, Problems>) -> Self {
        let note =
            |problems: Problems| problems.iter().for_each(|problem| reader.fault(format!("{within}, {problem}")));
        scenario.map_err(note).map_or(Self::Faulty, Self::Flow)
    }

    /// With whether its controls and its solution are sound, so that it can be played.
    pub(super) fn scene(self, reader: &mut Reader, has_goal: bool) -> Option<(Scene, bool)> {
        match self {
            Self::Flow(scenario) => {
                let (mut flow, rests_at_s) = (shown(scenario, reader), reader.time_s("at"));
                (flow.has_diagram, flow.rests_at_s) = (reader.flag("diagram") || flow.picture.is_none(), rests_at_s);
                let before = reader.problems();
                add_controls(&mut flow, reader, has_goal);
                Some((Scene::Flow(flow), reader.problems() == before))
            }
            Self::Rows(history) => {
                let before = reader.problems();
                Some((Scene::Rows(rows(history, reader, has_goal)), reader.problems() == before))
            }
            Self::Absent => reader.check(Err("neither it nor the lesson has a \"scenario\" or a \"history\"".into())),
            Self::Faulty => None,
        }
    }
}

fn read_history(text: &str) -> Result<History, String> {
    if text.contains('{') {
        return History::parse(text).map_err(|problem| format!("in its history, {problem}"));
    }
    demos::find(text).ok_or_else(|| format!("there is no demonstration named {text:?}"))
}

/// A scenario with its `charts` and its picture.
pub(crate) fn shown(scenario: Scenario, reader: &mut Reader) -> Flow {
    let names = reader.list("charts", Chart::NAMES.len()).iter().map(toml::spell);
    let mut charts: Vec<_> = names.filter_map(|name| reader.check(one_of("chart", &name, Chart::NAMES))).collect();
    if charts.is_empty() {
        charts.push(Chart::Tps);
    }
    let [picture, selection] = ["inside", "select"].map(|key| Some(reader.text(key)).filter(|text| !text.is_empty()));
    let pictures = Picture::ALL.map(|(picture, name, _)| (name, picture));
    let picture = picture.and_then(|name| reader.check(one_of("picture", &name, pictures)));
    let selection = selection.and_then(|path| {
        let part = Part::parse(&path).filter(|part| part.server(&scenario).is_some());
        reader.check(
            part.ok_or_else(|| format!("in \"select\", the scenario has no server, workload or subscription {path:?}")),
        )
    });
    let (controls, solution) = Default::default();
    Flow { scenario, charts, picture, selection, has_diagram: false, rests_at_s: None, controls, solution }
}

/// The one with that name.
pub(crate) fn one_of<T: Copy, const N: usize>(what: &str, name: &str, all: [(&str, T); N]) -> Result<T, String> {
    let unknown = || format!("there is no {what} {name:?}; use {}", all.map(|(name, _)| name).join(", "));
    all.iter().find(|(known, _)| *known == name).map(|(_, it)| *it).ok_or_else(unknown)
}

fn add_controls(flow: &mut Flow, reader: &mut Reader, has_goal: bool) {
    let before = reader.problems();
    let controls = reader.list("controls", limits::LESSON_CONTROLS.max).iter();
    flow.controls = controls.filter_map(|value| read_control(value, &flow.scenario, reader)).collect();
    flow.solution = flow.start();
    if !has_goal {
        return;
    }
    let are_sound = reader.problems() == before;
    reader.require(&["solution"]);
    for (path, value) in reader.table("solution").filter(|_| are_sound).map(toml::flatten).unwrap_or_default() {
        let reachable = flow.controls.iter().enumerate().find_map(|(index, control)| {
            Some((index, control.values.iter().position(|known| control.path == path && *known == value)?))
        });
        match reachable {
            Some((control, index)) => flow.solution[control] = index,
            None => reader.fault(format!("no control can reach the solution's {path} = {value}")),
        }
    }
}

fn read_control(value: &Value, scenario: &Scenario, step: &mut Reader) -> Option<Control> {
    let place = step.fields.place.clone();
    let mut reader = step.within(value, format!("{place}, a control"))?;
    let path = Some(reader.needed_text("path")).filter(|path| !path.is_empty())?;
    reader.fields.place = format!("{place}, the control of {path}");
    let (label, help, values) = (reader.text("label"), reader.text("help"), reader.texts("values"));
    let control = reader.check(Control { path, label, help, values, start: 0 }.complete(scenario));
    reader.finish();
    control
}

fn rows(mut history: History, reader: &mut Reader, has_goal: bool) -> Rows {
    let count = history.steps.len() as i64;
    let played = reader.read(|fields| fields.integer("play", 0, count)).flatten().unwrap_or(count);
    let revealed = reader.read(|fields| fields.integer("reveal", played, count)).flatten().unwrap_or(count);
    history.steps.truncate(revealed as usize);
    let mut sequel = history.steps.split_off(played as usize);
    let controls = reader.texts("controls");
    let is_button = |control: &&String| {
        let (node, op) = control.split_once('.').unwrap_or_default();
        Node::ALL.iter().any(|known| known.name() == node) && ROW_CONTROLS.contains(&op)
    };
    for control in controls.iter().filter(|control| !is_button(control)) {
        let ops = ROW_CONTROLS.join(", ");
        reader.fault(format!(
            "there is no control {control:?}; write publisher.NAME or subscriber.NAME, where NAME is one of {ops}"
        ));
    }
    if has_goal {
        reader.require(&["solution"]);
        let solution = History::from_json(&serde_json::json!({ "steps": reader.list("solution", LIST) }));
        let solution = reader.check(solution.map_err(|problem| format!("in its solution, {problem}")));
        sequel = solution.map(|history| history.steps).unwrap_or_default();
        let needed = sequel.iter().map(|step| format!("{}.{}", step.node.name(), step.action.op()));
        for missing in needed.filter(|control| !controls.contains(control)) {
            reader.fault(format!("its solution needs the control {missing:?}"));
        }
    }
    let rows = Rows { history, sequel, controls, alone: reader.flag("alone") };
    reader.check(rows.with(&rows.sequel).play().map_err(|problem| format!("in its history, {problem}")));
    rows
}

//! Reads what a step shows, and what the reader may do to it.

use pghorizon_rows::fields::Fields;
use pghorizon_rows::{History, Node, demos};
use pghorizon_scenario::{Scenario, limits, presets};
use serde_json::Value;

use super::{LIST, table, texts};
use crate::{Chart, Control, Flow, Problem, Rows, Scene, toml};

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
pub(super) enum Stage {
    Flow(Scenario),
    Rows(History),
}

impl Stage {
    pub fn read(fields: &mut Fields, inherited: Option<&Self>) -> Result<Option<Self>, Problem> {
        let (scenario, history) = (fields.text("scenario")?, fields.text("history")?);
        let stage = match (scenario.trim(), history.trim()) {
            ("", "") => Ok(inherited.cloned()),
            (_, "") => read_scenario(&scenario).map(|scenario| Some(Self::Flow(scenario))),
            ("", history) => read_history(history).map(|history| Some(Self::Rows(history))),
            _ => Err("give a \"scenario\" or a \"history\", not both".into()),
        };
        let stage = stage.map_err(|cause| fields.problem(cause))?;
        let stage = match (stage, fields.text("add")?) {
            (stage, more) if more.is_empty() => stage,
            (Some(Self::Flow(scenario)), more) => {
                let longer = read_scenario(&format!("{}\n{more}", scenario.text()));
                Some(Self::Flow(longer.map_err(|cause| fields.problem(format!("after \"add\", {cause}")))?))
            }
            _ => return Err(fields.problem("there is no \"scenario\" to \"add\" to")),
        };
        let Some(set) = table(fields, "set")? else { return Ok(stage) };
        let changed = match stage {
            None => Err("there is no \"scenario\" or \"history\" to change".into()),
            Some(Self::Flow(scenario)) => set_all(&scenario, toml::flatten(set)).map(Self::Flow),
            Some(Self::Rows(history)) => {
                let mut json = history.to_json();
                set.iter().for_each(|(key, value)| json["settings"][key] = value.clone());
                History::from_json(&json).map(Self::Rows).map_err(|problem| problem.message)
            }
        };
        changed.map(Some).map_err(|cause| fields.problem(format!("in \"set\", {cause}")))
    }

    pub fn scene(self, fields: &mut Fields, has_goal: bool) -> Result<Scene, Problem> {
        match self {
            Self::Flow(scenario) => flow(scenario, fields, has_goal).map(Scene::Flow),
            Self::Rows(history) => rows(history, fields, has_goal).map(Scene::Rows),
        }
    }
}

fn read_scenario(text: &str) -> Result<Scenario, String> {
    if text.contains('=') {
        return Scenario::parse(text).map_err(|problems| format!("in its scenario, {problems}"));
    }
    presets::find(text.trim())
        .map(|preset| preset.scenario())
        .ok_or_else(|| format!("there is no preset named {text:?}"))
}

fn read_history(text: &str) -> Result<History, String> {
    if text.contains('{') {
        return History::parse(text).map_err(|problem| format!("in its history, {problem}"));
    }
    demos::find(text).ok_or_else(|| format!("there is no demonstration named {text:?}"))
}

fn set_all(scenario: &Scenario, pairs: Vec<(String, String)>) -> Result<Scenario, String> {
    let pairs: Vec<_> = pairs.iter().map(|(path, value)| (path.as_str(), value.as_str())).collect();
    scenario.with_controls(&pairs).map_err(|problems| problems.to_string())
}

fn flow(scenario: Scenario, fields: &mut Fields, has_goal: bool) -> Result<Flow, Problem> {
    let mut charts = Vec::new();
    for name in fields.list("charts", Chart::NAMES.len())?.unwrap_or_default().iter().map(toml::spell) {
        let known = Chart::NAMES.into_iter().find(|(known, _)| *known == name);
        let names = || Chart::NAMES.map(|(name, _)| name).join(", ");
        charts.push(known.ok_or_else(|| fields.problem(format!("there is no chart {name:?}; use {}", names())))?.1);
    }
    if charts.is_empty() {
        charts.push(Chart::Tps);
    }
    let controls = fields.list("controls", limits::LESSON_CONTROLS.max)?.unwrap_or_default().iter();
    let controls =
        controls.map(|value| read_control(value, &scenario, &fields.place)).collect::<Result<Vec<_>, _>>()?;
    let mut solution: Vec<_> = controls.iter().map(|control| control.start).collect();
    if has_goal {
        for (path, value) in toml::flatten(fields.need("solution", table)?) {
            let reachable = controls.iter().enumerate().find_map(|(index, control)| {
                Some((index, control.values.iter().position(|known| control.path == path && *known == value)?))
            });
            let unreachable = || fields.problem(format!("no control can reach the solution's {path} = {value}"));
            let (control, index) = reachable.ok_or_else(unreachable)?;
            solution[control] = index;
        }
    }
    Ok(Flow { scenario, charts, controls, solution })
}

fn read_control(value: &Value, scenario: &Scenario, place: &str) -> Result<Control, Problem> {
    let mut fields = Fields::of(value, format!("{place}, a control"))?;
    let path = super::needed_text(&mut fields, "path")?;
    fields.place = format!("{place}, the control of {path}");
    let (label, help, values) = (fields.text("label")?, fields.text("help")?, texts(&mut fields, "values")?);
    let control = Control { path, label, help, values, start: 0 }.complete(scenario);
    let control = control.map_err(|cause| fields.problem(cause))?;
    fields.finish(control)
}

fn rows(mut history: History, fields: &mut Fields, has_goal: bool) -> Result<Rows, Problem> {
    let count = history.steps.len() as i64;
    let played = fields.integer("play", 0, count)?.unwrap_or(count);
    let revealed = fields.integer("reveal", played, count)?.unwrap_or(count);
    history.steps.truncate(revealed as usize);
    let mut sequel = history.steps.split_off(played as usize);
    let controls = texts(fields, "controls")?;
    let is_button = |control: &&String| {
        let (node, op) = control.split_once('.').unwrap_or_default();
        Node::ALL.iter().any(|known| known.name() == node) && ROW_CONTROLS.contains(&op)
    };
    if let Some(control) = controls.iter().find(|control| !is_button(control)) {
        let ops = ROW_CONTROLS.join(", ");
        return Err(fields.problem(format!("there is no control {control:?}; write a node, a dot and one of {ops}")));
    }
    if has_goal {
        let steps = fields.need("solution", |fields, key| fields.list(key, LIST))?;
        let solution = History::from_json(&serde_json::json!({ "steps": steps }));
        sequel = solution.map_err(|problem| fields.problem(format!("in its solution, {problem}")))?.steps;
        let mut needed = sequel.iter().map(|step| format!("{}.{}", step.node.name(), step.action.op()));
        if let Some(missing) = needed.find(|control| !controls.contains(control)) {
            return Err(fields.problem(format!("its solution needs the control {missing:?}")));
        }
    }
    let rows = Rows { history, sequel, controls, alone: fields.flag("alone")?.unwrap_or(false) };
    rows.with(&rows.sequel).play().map_err(|problem| fields.problem(format!("in its history, {problem}")))?;
    Ok(rows)
}

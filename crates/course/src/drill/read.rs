//! Reads a drill, naming the place and the cause of each thing that is wrong.

use std::sync::Arc;

use pghorizon_analysis::Query;
use pghorizon_scenario::path::Path;
use pghorizon_scenario::{Scenario, Section, limits};
use serde_json::{Map, Value};

use super::vary::{Blanks, Dice};
use super::{Action, Case, Clue, Drill, Source};
use crate::read::scene::{Stage, one_of, shown};
use crate::reader::{LIST, Reader};
use crate::{Chart, FORMAT, Problem, Scene, Term, toml};

pub(super) const PLACE: &str = "the drill";
/// These are read before the blanks can be filled.
const EARLY_KEYS: [&str; 7] = ["format", "title", "summary", "vary", "scenario", "add", "set"];

impl Drill {
    /// What is the same for every seed.
    pub(crate) fn read(template: Value, problems: &mut Vec<Problem>) -> Option<Self> {
        let mut reader = Reader::new(&template, PLACE.into(), problems)?;
        reader.read(|fields| fields.format(FORMAT))?;
        reader.require(&["format"]);
        let (title, summary) = (reader.needed_text("title"), reader.text("summary"));
        Some(Self { title, summary, template })
    }

    /// `None` if it cannot be played. One that can may still have added to `problems`.
    pub(crate) fn read_case(&self, seed: u64, problems: &mut Vec<Problem>) -> Option<Case> {
        let (mut dice, mut blanks) = (Dice::new(seed, &self.title), Blanks::default());
        let mut reader = Reader::new(&self.template, PLACE.into(), problems)?;
        let before = reader.problems();
        for (names, values) in reader.table("vary").into_iter().flatten() {
            reader.check(blanks.deal(names, values, &mut dice).map_err(|cause| format!("in [vary], {cause}")));
        }
        let stage = self.filled(&blanks, &mut reader, |key| ["scenario", "add", "set"].contains(&key));
        let mut staging = reader.within(&stage, PLACE.into()).filter(|reader| reader.problems() == before)?;
        staging.require(&["scenario"]);
        let Stage::Flow(scenario) = Stage::read(&mut staging, &Stage::Absent) else { return None };
        for event in scenario.events() {
            if let [pid] = Query::pids(scenario.model(), event.at_s)[..] {
                blanks.add(&event.path.replacen("event.", "pid_", 1), pid.to_string());
            }
        }
        let rest = self.filled(&blanks, &mut reader, |key| !EARLY_KEYS.contains(&key));
        let mut reader = reader.within(&rest, PLACE.into())?;
        let case = case(scenario, &mut reader, &mut dice);
        EARLY_KEYS.iter().for_each(|key| _ = reader.fields.take(key));
        reader.finish();
        case
    }

    /// Some of its keys, with their blanks filled.
    fn filled(&self, blanks: &Blanks, reader: &mut Reader, is_wanted: impl Fn(&str) -> bool) -> Value {
        let entries = self.template.as_object().into_iter().flatten().filter(|(key, _)| is_wanted(key));
        let fill = |(key, value): (&String, &Value)| {
            let mut causes = Vec::new();
            let filled = blanks.fill_all(value, &mut causes);
            causes.dedup();
            causes.into_iter().for_each(|cause| reader.fault(format!("in {key:?}, {cause}")));
            (key.clone(), filled)
        };
        entries.map(fill).collect::<Map<_, _>>().into()
    }
}

fn case(scenario: Scenario, reader: &mut Reader, dice: &mut Dice) -> Option<Case> {
    reader.require(&["alert", "alert_at", "within", "explanation"]);
    let (flow, terms) = (shown(scenario, reader), reader.terms());
    for (name, _) in
        Chart::NAMES.iter().filter(|(_, it)| matches!(it, Chart::Horizon | Chart::Syncs) && flow.charts.contains(it))
    {
        reader.fault(format!("the chart {name:?} shows more than monitoring would, and so gives the cause away"));
    }
    let scene = Scene::Flow(flow.clone());
    let [alert, explanation] = ["alert", "explanation"].map(|key| reader.prose(key, &scene, &terms));
    let [alert_s, within_s] = ["alert_at", "within"].map(|key| reader.time_s(key));
    let times_s = alert_s.zip(within_s).and_then(|(alert_s, within_s)| {
        let fits = alert_s > 0.0 && alert_s + within_s < flow.scenario.model().duration_s;
        reader.check(
            fits.then_some((alert_s, within_s)).ok_or("\"alert_at\" and \"within\" must fall within the run".into()),
        )
    });

    let (cause, mut causes) = (reader.needed_text("cause"), reader.texts("other_causes"));
    if causes.is_empty() || causes.contains(&cause) {
        reader.fault("it needs one or more \"other_causes\", none of them the same as its \"cause\"");
    }
    causes.push(cause.clone());
    dice.shuffle(&mut causes);
    let before = reader.problems();
    let checks = reader.checks(&scene);
    let has_whole_goal = reader.problems() == before;

    let listed = reader.list("clue", LIST);
    if listed.is_empty() {
        reader.fault("it needs a [[clue]], from which the learner can tell the cause");
    }
    let clues = (1..).zip(listed).filter_map(|(number, value)| clue(number, value, &flow.scenario, reader)).collect();
    let listed = reader.list("action", limits::DRILL_ACTIONS.max);
    let actions = (1..).zip(listed).filter_map(|(number, value)| action(number, value, &scene, &terms, reader));
    let mut actions: Vec<_> = actions.collect();
    let solving = listed.iter().filter(|value| value.get("solves") == Some(&Value::Bool(true))).count();
    if solving == 0 {
        reader.fault("no [[action]] has solves = true");
    }
    // The file's order would tell which is right.
    actions.sort_by(|a, b| a.label.cmp(&b.label));
    let has_solution = solving > 0 && actions.iter().filter(|action| action.solves).count() == solving;
    let ((alert_s, within_s), cause) = times_s.zip(causes.iter().position(|it| *it == cause))?;
    (has_whole_goal && has_solution).then_some(Case {
        flow,
        alert,
        alert_s,
        within_s,
        causes,
        cause,
        clues,
        actions,
        checks,
        explanation,
    })
}

fn node(scenario: &Scenario, reader: &mut Reader) -> Option<usize> {
    let name = Some(reader.needed_text("on")).filter(|name| !name.is_empty())?;
    let node = scenario.model().nodes.iter().position(|node| node.name == name && !node.is_consumer);
    reader.check(node.ok_or_else(|| format!("in \"on\", the scenario has no server {name:?}")))
}

fn clue(number: usize, value: &Value, scenario: &Scenario, drill: &mut Reader) -> Option<Clue> {
    let mut reader = drill.within(value, format!("clue {number}"))?;
    let (node, says, log) = (node(scenario, &mut reader), reader.needed_text("says"), reader.text("log"));
    let source = if log.is_empty() { view(&mut reader) } else { Some(Source::Log(log)) };
    reader.finish();
    Some(Clue { number, node: node?, source: source?, says })
}

fn view(reader: &mut Reader) -> Option<Source> {
    reader.require(&["row", "where"]);
    let (name, row, cells) = (reader.needed_text("view"), reader.fields.take("row"), reader.table("where"));
    let views = Query::ALL.map(|query| (query.name, query));
    let query =
        Some(name).filter(|name| !name.is_empty()).and_then(|name| reader.check(one_of("view", &name, views)))?;
    let cell = |(name, value): (String, String)| {
        let unknown = || format!("{} has no column {name:?}; use {}", query.name, query.columns.join(", "));
        Some((reader.check(query.columns.iter().position(|it| *it == name).ok_or_else(unknown))?, value))
    };
    let cells: Vec<_> = toml::flatten(cells?).into_iter().map(cell).collect();
    Some(Source::View { query, row: toml::spell(row?), cells: cells.into_iter().collect::<Option<_>>()? })
}

fn action(number: usize, value: &Value, scene: &Scene, terms: &[Arc<Term>], drill: &mut Reader) -> Option<Action> {
    let Scene::Flow(flow) = scene else { return None };
    let mut reader = drill.within(value, format!("action {number}"))?;
    let (before, scenario) = (reader.problems(), &flow.scenario);
    let ends = Some(reader.text("ends")).filter(|name| !name.is_empty()).and_then(|name| {
        let path = Path::of(Section::Event, &name);
        let event = scenario.events().into_iter().find(|event| event.path == *path);
        let length = scenario.paths_of(&path).into_iter().find(|(_, field)| field.name() == "for");
        let unknown = || format!("in \"ends\", the scenario has no event {name:?} that lasts for a time");
        reader.check(event.zip(length.map(|(path, _)| path)).ok_or_else(unknown))
    });
    let event = reader.table("event").map(toml::flatten).unwrap_or_default();
    if let Some(Err(problems)) = (!event.is_empty()).then(|| scenario.add_event(scenario.model().duration_s, &event)) {
        problems.iter().for_each(|problem| reader.fault(format!("in \"event\", {}", problem.clone().at(None, ""))));
    }
    let can_be_taken = reader.problems() == before;
    let (label, sql, solves) = (reader.needed_text("label"), reader.text("sql"), reader.flag("solves"));
    let result = reader.prose("result", scene, terms);
    reader.finish();
    can_be_taken.then_some(Action { number, label, sql, solves, result, ends, event })
}

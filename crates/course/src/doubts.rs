//! Faults in a lesson that reading its file does not show. The lesson opens all the same.

use pghorizon_analysis::{Progress, Report};
use pghorizon_inside::Inside;
use pghorizon_rows::{Node, World};

use crate::read::place;
use crate::{Chart, Condition, Flow, Lesson, Played, Problem, Rows, Scene, Step, Task};

/// The buttons of a subscription, which a board shows only on its subscriber's side.
const OF_A_SUBSCRIPTION: [&str; 4] = ["deliver", "pause_apply", "resume_apply", "skip_failed_transaction"];

impl Lesson {
    /// A sentence for each, with its step. It runs every scene, inside a [`pghorizon_analysis::Job`].
    pub async fn doubts(&self) -> Vec<String> {
        let mut doubts = Vec::new();
        for (number, step) in (1..).zip(&self.steps) {
            let own = of_step(number, step).await.into_iter();
            doubts.extend(own.map(|doubt| format!("Step {number} ({}): {}.", step.title, doubt.message)));
        }
        doubts
    }
}

pub(crate) async fn of_step(number: usize, step: &Step) -> Vec<Problem> {
    let mut doubts = match &step.scene {
        Scene::Flow(flow) => of_flow(step, flow).await.unwrap_or_else(|doubt| vec![doubt]),
        Scene::Rows(rows) => of_rows(step, rows),
    };
    if let Task::Predict(prediction) = &step.task
        && prediction.choices.iter().chain([&prediction.question]).any(|text| text.contains('{'))
    {
        doubts.push("a question and its choices are plain text, so a value in braces is not filled in".into());
    }
    doubts.into_iter().map(|doubt| Problem::new(doubt).at(None, place(number, &step.title))).collect()
}

async fn of_flow(step: &Step, flow: &Flow) -> Result<Vec<String>, String> {
    let run = async |scenario| {
        Report::in_slices(scenario, Progress::default()).await.map_err(|why| format!("its scene cannot be run: {why}"))
    };
    let solved = run(flow.with(&flow.solution).map_err(|_| "the values of its solution cannot be combined")?).await?;
    let mut doubts = of_scene(flow, &solved);
    doubts.extend(of_task(step, Played::Flow(&solved)));
    if let Task::Reach(goal) = &step.task
        && !goal.checks.is_empty()
        && goal.is_met(Played::Flow(&run(flow.scenario.clone()).await?))
    {
        doubts.push("its goal is met before the reader has done anything".into());
    }
    Ok(doubts)
}

/// The charts and the picture that would be empty.
pub(crate) fn of_scene(flow: &Flow, report: &Report) -> Vec<String> {
    let model = report.model();
    let lacks = |chart: &Chart| match chart {
        Chart::Syncs if report.run.table_syncs.is_empty() => Some("copies no table"),
        Chart::Workers | Chart::Apply if model.subscriptions.is_empty() => Some("has no subscription"),
        Chart::Lag if model.subscriptions.is_empty() && model.standbys.is_empty() => {
            Some("has no subscription or standby")
        }
        _ => None,
    };
    let charts = Chart::NAMES.iter().filter(|(_, chart)| flow.charts.contains(chart));
    let empty = charts.filter_map(|(name, chart)| {
        Some(format!("the chart {name:?} cannot be shown, as the scene {}", lacks(chart)?))
    });
    let missing = flow.picture.and_then(|picture| Inside::new(picture, report, flow.selection.as_ref()).err());
    empty.chain(missing.map(|why| format!("its picture cannot be shown. {}", why.trim_end_matches('.')))).collect()
}

fn of_rows(step: &Step, rows: &Rows) -> Vec<String> {
    let Ok(world) = rows.with(&rows.sequel).play() else { return Vec::new() };
    let hidden = rows.controls.iter().filter(|control| !can_show(control, rows, &world));
    let hidden = hidden.map(|control| format!("its scene has no button for the control {control:?}"));
    hidden.chain(of_task(step, Played::Rows(&world))).collect()
}

fn can_show(control: &str, rows: &Rows, world: &World) -> bool {
    let (name, op) = control.split_once('.').unwrap_or_default();
    let Some(&node) = Node::ALL.iter().find(|node| node.name() == name) else { return false };
    let subscriptions = world.server(node).subscriptions();
    match op {
        _ if rows.alone && node != Node::Publisher => false,
        _ if OF_A_SUBSCRIPTION.contains(&op) => !rows.alone && !subscriptions.is_empty(),
        "sleep" => subscriptions.iter().any(|subscription| subscription.retains_dead_tuples()),
        _ => true,
    }
}

fn of_task(step: &Step, played: Played) -> Option<String> {
    match &step.task {
        Task::Reach(goal) => missed(&goal.checks, played),
        Task::Predict(prediction) if !prediction.is_borne_out(played) => {
            Some("its \"proof\" does not hold in its run".into())
        }
        Task::Predict(_) | Task::Read => None,
    }
}

pub(crate) fn missed(checks: &[(String, Condition)], solved: Played) -> Option<String> {
    let (words, check) = checks.iter().find(|(_, check)| !check.holds(solved))?;
    Some(format!("its solution misses the goal “{words}”, with {}", check.measure.say(solved)))
}

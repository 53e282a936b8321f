//! Reading a paste, fitting a profile and estimating an upgrade, which a worker does so that the page stays live.

use pghorizon_analysis::words::percent;
use pghorizon_analysis::{Progress, finish};
use pghorizon_calibrate::{Calibration, Setup, Standing};
use pghorizon_paste::{Diagnosis, Recording, Source, Target, Upgrade};
use pghorizon_playground::chart::{Mark, Measured};
use pghorizon_playground::{is_profile, with_profile};
use pghorizon_runbook::{Estimate, upgrade_scenario};
use pghorizon_scenario::{Scenario, machine, path};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use wasm_bindgen::prelude::Closure;
use yew::prelude::*;

use super::paste_box::Pasted;
use crate::browser::host::ask_worker;
use crate::ui::Shared;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Task {
    /// Unless the user has chosen, a paste that describes its own servers starts a new scenario.
    Import {
        is_new: Option<bool>,
        server: Option<String>,
    },
    Calibrate {
        cores: Option<u32>,
        workload: Option<String>,
    },
    /// `None` while an answer is missing.
    Upgrade(Option<Upgrade>),
}

impl Task {
    fn is_idle(&self, pasted: &Pasted) -> bool {
        if let Self::Upgrade(answers) = self { answers.is_none() } else { pasted.sources().is_empty() }
    }
}

/// An upgrade in words, and its scenario.
#[derive(Serialize, Deserialize)]
pub struct Estimated {
    pub scenario: String,
    pub title: String,
    pub conclusion: String,
    pub rows: [[String; 3]; 4],
    /// Whether the tables were collected or are assumed, in a sentence.
    pub tables: String,
}

/// What a paste would open.
#[derive(Default, Serialize, Deserialize)]
pub struct Imported {
    /// `None` where the paste is not from servers.
    pub diagnosis: Option<Diagnosis>,
    pub sections: Vec<(String, Vec<String>)>,
    /// Each path, its present value and its new one.
    pub changes: Vec<(String, Option<String>, String)>,
    pub is_new: bool,
    pub scenario: Option<String>,
    pub measured: Vec<Measured>,
}

/// A calibration in words.
#[derive(Serialize, Deserialize)]
pub struct Fitted {
    pub profile: String,
    /// Why it should not be used, if so.
    pub objection: Option<String>,
    pub sections: Vec<(String, Vec<String>)>,
    pub constants: Vec<Constant>,
    /// The pgbench runs that are of a workload of the scenario.
    pub measured: Vec<Measured>,
}

#[derive(Serialize, Deserialize)]
pub struct Constant {
    pub name: String,
    pub verdict: String,
    pub meaning: String,
    pub is_loose: bool,
    pub start: f64,
    pub value: f64,
}

/// The latest answer, and whether a newer one is awaited. There is none while nothing is asked.
#[hook]
pub fn use_answer<T: DeserializeOwned + 'static>(
    task: Task,
    pasted: &Pasted,
    scenario: &Scenario,
) -> (Option<Shared<Result<T, String>>>, bool) {
    let is_idle = task.is_idle(pasted);
    let (asked, answered) =
        (Shared::from(use_memo((task, pasted.clone(), scenario.clone()), Clone::clone)), use_state(|| None));
    let setter = answered.setter();
    use_effect_with(asked.clone(), move |asked| {
        let (task, pasted, scenario) = &**asked;
        if is_idle {
            return setter.set(None);
        }
        let (asked, message) = (asked.clone(), message(task, &pasted.sources(), scenario));
        let done = move |answer: Option<String>| {
            let answer = answer.and_then(|answer| serde_json::from_str(&answer).ok());
            let failed = || Err("the page's background worker failed. Check the connection, or reload the page".into());
            setter.set(Some((asked, Shared::new(answer.unwrap_or_else(failed)))));
        };
        ask_worker(&message, Closure::once_into_js(done));
    });
    let answered = (*answered).clone().filter(|_| !is_idle);
    let is_busy = answered.as_ref().is_none_or(|(of, _)| *of != asked) && !is_idle;
    (answered.map(|(_, answer)| answer), is_busy)
}

/// A line of JSON, and then the texts as they are, since escaping megabytes would hold up the page.
fn message(task: &Task, sources: &[Source], scenario: &Scenario) -> String {
    let lengths: Vec<_> = sources.iter().map(|source| (source.name, source.text.len())).collect();
    let head = serde_json::to_string(&(task, lengths, scenario.text())).unwrap_or_default();
    [&head, "\n"].into_iter().chain(sources.iter().map(|source| source.text)).collect()
}

/// The worker's side of [`use_answer`].
pub fn work(message: &str) -> Option<String> {
    let (head, mut texts) = message.split_once('\n')?;
    let (task, lengths, scenario): (Task, Vec<(String, usize)>, String) = serde_json::from_str(head).ok()?;
    let mut sources = Vec::new();
    for (name, length) in &lengths {
        let text;
        (text, texts) = texts.split_at_checked(*length)?;
        sources.push(Source { name, text });
    }
    let scenario = Scenario::parse(&scenario).ok()?;
    let answer = match task {
        Task::Import { is_new, server } => {
            serde_json::to_string(&import(&sources, &scenario, is_new, server.as_deref()))
        }
        Task::Calibrate { cores, workload } => {
            let (start, workload) = (&scenario.model().machine, workload.as_deref());
            let setup = Setup { start, cores, scenario: workload.and(Some(&scenario)), workload };
            let calibration = pghorizon_calibrate::calibrate(&sources, &setup).map_err(|problem| problem.to_string());
            serde_json::to_string(&calibration.map(|calibration| in_words(&calibration, &scenario)))
        }
        Task::Upgrade(answers) => serde_json::to_string(&estimate(&answers?, &sources)),
    };
    answer.ok()
}

fn estimate(answers: &Upgrade, sources: &[Source]) -> Result<Estimated, String> {
    let scenario = finish(upgrade_scenario(answers, sources))?;
    let estimate = finish(Estimate::new(&scenario, Progress::default())).map_err(|cause| cause.to_string())?;
    let [text, title, tables] = [scenario.text(), scenario.title(), scenario.description()].map(str::to_owned);
    Ok(Estimated { scenario: text, title, conclusion: estimate.conclusion(), rows: estimate.rows(), tables })
}

fn import(
    sources: &[Source],
    current: &Scenario,
    is_new: Option<bool>,
    server: Option<&str>,
) -> Result<Imported, String> {
    match sources {
        [only] if Recording::is_one(only.text) => return recorded(only.text),
        [only] if is_profile(only.text) => return profiled(only.text, current),
        _ => {}
    }
    let reading = pghorizon_paste::read(sources, None);
    let is_new = is_new.unwrap_or(reading.describes_servers());
    let import = pghorizon_paste::import(
        reading,
        if is_new { Target::default() } else { Target { into: Some(current), server } },
    );
    Ok(Imported {
        diagnosis: (!import.is_empty()).then(|| import.diagnosis.clone()),
        sections: import.sections().into_iter().map(|(heading, lines)| (heading.into(), lines)).collect(),
        measured: import
            .curves
            .iter()
            .map(|it| Measured::of_readings(tps_of(&it.workload), &it.label, &it.t_s, &it.tps))
            .collect(),
        changes: import.changes.into_iter().map(|change| (change.path, change.from, change.to)).collect(),
        scenario: import.scenario.map(|scenario| scenario.text().to_owned()),
        is_new,
    })
}

fn recorded(text: &str) -> Result<Imported, String> {
    let recording = Recording::parse(text).map_err(|problem| problem.to_string())?;
    let series = recording
        .series
        .iter()
        .map(|(path, values)| Measured::of_readings(path.clone(), "measured", &recording.series["t_s"], values));
    Ok(Imported {
        sections: vec![("Read".into(), vec![format!("A recording of {}, with its scenario.", recording.postgres)])],
        scenario: recording.scenario().ok().map(|scenario| scenario.text().to_owned()),
        measured: series.collect(),
        is_new: true,
        ..Imported::default()
    })
}

fn profiled(text: &str, current: &Scenario) -> Result<Imported, String> {
    let changed = machine::parse(text).and_then(|machine| with_profile(current, &machine));
    let (scenario, said) = changed.map_err(|problems| problems.to_string())?;
    let sections = vec![("Read".into(), vec!["A machine profile.".into()]), ("Once it is opened".into(), vec![said])];
    Ok(Imported { sections, scenario: Some(scenario.text().to_owned()), ..Imported::default() })
}

fn tps_of(workload: &str) -> String {
    path::join(&["workload", workload, "tps"])
}

fn in_words(calibration: &Calibration, scenario: &Scenario) -> Fitted {
    let fits = calibration.fits.iter();
    let fits =
        fits.map(|it| format!("{}: {} ({} before).", it.label, percent(it.error_after), percent(it.error_before)));
    let (untested, tested): (Vec<_>, Vec<_>) =
        calibration.constants.iter().partition(|it| it.standing == Standing::Untested);
    let untested: Vec<&str> = untested.iter().map(|constant| constant.name).collect();
    let untested = (!untested.is_empty())
        .then(|| format!("These have no effect on this data, and keep their values: {}.", untested.join(", ")));
    let sections = [
        ("Worst error", fits.collect()),
        ("Warnings", calibration.warnings.clone()),
        ("Not determined", Vec::from_iter(untested)),
        ("Assumed", calibration.assumed.clone()),
        ("Left out", calibration.left_out.clone()),
    ];
    let constants = tested.into_iter().map(|it| Constant {
        name: it.name.into(),
        verdict: it.verdict(),
        meaning: it.meaning.into(),
        is_loose: it.standing == Standing::Loose,
        start: it.start,
        value: it.value,
    });
    let measured = calibration.benchmarks.iter().filter_map(|run| {
        let points = vec![Mark { from: 0.0, to: scenario.model().duration_s, value: run.tps }];
        Some(Measured {
            series: tps_of(run.workload_in(scenario)?),
            label: format!("{}, alone on its server", run.label),
            points,
        })
    });
    Fitted {
        profile: machine::to_toml(&calibration.machine),
        objection: calibration.objection().map(str::to_owned),
        sections: sections.into_iter().map(|(heading, lines)| (heading.into(), lines)).collect(),
        constants: constants.collect(),
        measured: measured.collect(),
    }
}

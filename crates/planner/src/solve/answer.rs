//! A solver's result, in numbers and in words.

use pghorizon_analysis::changes;
use pghorizon_analysis::ensemble::{Ensemble, MS_OF_WORK, PHASES_S, Probe, Raise, with_raises};
use pghorizon_analysis::words::{duration, list, per_hour, percent, plural, round_down, tps};
use pghorizon_scenario::Scenario;
use pghorizon_sim::Options;
use pghorizon_sim::model::{Action, Link};
use serde::Serialize;

use super::Question;
use super::judge::Finding;
use super::knob::Knob;
use super::search::Search;
use crate::assumed::on_assumed;

/// What the search for a margin may cost.
const MARGIN_WORK: u64 = 400 * MS_OF_WORK;
/// The version of the JSON.
const FORMAT: u32 = 1;

/// Values are workers, subscriptions, TPS or seconds, depending on the question. `None` means that no value tried
/// passes.
#[derive(Clone, Debug, Serialize)]
pub struct Answer {
    format: u32,
    pub headline: String,
    pub value: Option<f64>,
    /// The value is the greatest tried, so greater ones may pass too.
    pub open_ended: bool,
    /// As a fraction: how much more load the whole scenario can take, for workers and parts; how far the answer lies
    /// above the scenario's own load or outage; how far throughput stays above the floor.
    pub margin: Option<f64>,
    pub margin_text: String,
    /// The answer with apply 20% slower, and 20% faster.
    pub if_slower: Option<f64>,
    pub if_faster: Option<f64>,
    /// The three in words: slower, as modelled, and faster.
    #[serde(skip)]
    pub spread: [String; 3],
    /// Each stretch of values that pass.
    pub passing: Vec<[f64; 2]>,
    /// The least and the greatest value tried.
    pub searched: [f64; 2],
    /// Gaps among the passing values, and what was assumed.
    pub notes: Vec<String>,
    /// What to change, as `PATH=VALUE`.
    pub changes: Vec<String>,
    /// The scenario at the answer.
    #[serde(skip)]
    pub scenario: Option<Scenario>,
}

impl Answer {
    /// The findings are with apply slower, as modelled, and faster.
    pub(super) async fn new(knob: &Knob, findings: [Finding; 3]) -> Result<Self, String> {
        let values = findings.each_ref().map(|finding| finding.best.as_ref().map(|(value, ..)| *value));
        let spread = findings.each_ref().map(|finding| in_brief(knob, finding));
        let [_, Finding { search, best, .. }, _] = findings;
        let open_ended = is_open_ended(knob, &search);
        let mut answer = Self {
            format: FORMAT,
            headline: not_found(knob, search.searched()),
            value: values[1],
            open_ended,
            margin: None,
            margin_text: String::new(),
            if_slower: values[0],
            if_faster: values[2],
            spread,
            passing: search.ranges(true),
            searched: search.searched(),
            notes: gaps(knob, &search),
            changes: Vec::new(),
            scenario: None,
        };
        if let Some((value, scenario, probe)) = best {
            let raises = needed_raises(knob, &scenario, &probe).await;
            let scenario = with_raises(&scenario, &raises, None).map_err(|problems| problems.to_string())?;
            answer.headline = found(knob, value, open_ended, &probe);
            (answer.margin, answer.margin_text) = margin(knob, value, &scenario, &probe).await;
            if !raises.is_empty() {
                answer.notes.push(format!("It also needs {}, which takes a restart.", Raise::say(&raises)));
            }
            answer.notes.extend(caveat(knob, value, &scenario));
            answer.changes = changes(&knob.original, &scenario);
            answer.scenario = Some(scenario);
        }
        if let Some(sentence) = on_assumed("That depends", &knob.original) {
            answer.headline += &format!(" {sentence}");
        }
        answer.notes.extend(knob.notes.clone());
        Ok(answer)
    }
}

/// Workers and parts are tried with no limits. Those that the answer would pass are raised, unless it works without.
async fn needed_raises(knob: &Knob, scenario: &Scenario, unlimited: &Probe) -> Vec<Raise> {
    let (model, mut raises) = (scenario.model(), Vec::new());
    if !knob.wants_most() {
        raises = Raise::all(model, &unlimited.forecast);
    }
    if !raises.is_empty() {
        let case = (model, Options::new(model.duration_s), &knob.aim());
        let as_soon = |probe: &Probe| {
            let [limited, free] = [probe, unlimited].map(|it| it.outlook(knob.subscription));
            limited.holds() && limited.catches_up_in_s <= free.catches_up_in_s
        };
        if let Ok(Ok(_)) = Ensemble::unlimited().at_each_phase(case, PHASES_S, as_soon).await {
            raises.clear();
        }
    }
    raises
}

fn is_open_ended(knob: &Knob, search: &Search) -> bool {
    knob.wants_most() && search.best().is_some() && search.is_open()
}

fn in_brief(knob: &Knob, Finding { search, was_cut_short, .. }: &Finding) -> String {
    match search.best() {
        Some(value) if is_open_ended(knob, search) => format!("{} or more", say(knob, value)),
        Some(value) => say(knob, value),
        None if *was_cut_short => format!("none up to {}", say(knob, search.searched()[1])),
        None => "none".into(),
    }
}

fn caveat(knob: &Knob, value: f64, scenario: &Scenario) -> Option<String> {
    match knob.question {
        Question::Workers if value > 0.0 => {
            Some("Parallel apply of small transactions needs a patch that is not released.".into())
        }
        Question::Parts if value > 1.0 => {
            Some("A transaction that spans subscriptions is no longer atomic on the subscriber.".into())
        }
        Question::Outage => {
            let is_own = |action: &Action| matches!(action, Action::Outage { link, .. } if *link == Link::Subscription(knob.subscription));
            let start = duration(scenario.model().events.iter().find(|event| is_own(&event.action))?.at_s);
            let worst = if knob.outage_starts_s.len() > 1 { ", the worst time of the load cycle" } else { "" };
            let instead = if knob.present.is_some() { ", in place of the scenario's own" } else { "" };
            Some(format!(
                "The outage starts at {start}{worst}{instead}. The worker reconnects at its first retry after the \
                 outage, and counts as recovered if it clears the backlog."
            ))
        }
        _ => None,
    }
}

fn say(knob: &Knob, value: f64) -> String {
    match knob.question {
        Question::Workers => plural(value, "worker"),
        Question::Parts => plural(value, "subscription"),
        Question::Load => tps(value),
        // Exact, or rounded down: rounding up could name a value that fails.
        Question::Outage | Question::RetentionLimit { .. } => match value {
            ..600.0 => format!("{value} s"),
            ..7_200.0 => duration(round_down(value / 60.0, 2) * 60.0),
            _ => duration(round_down(value / 3_600.0, 2) * 3_600.0),
        },
    }
}

fn found(knob: &Knob, value: f64, open_ended: bool, probe: &Probe) -> String {
    let (name, said) = (&knob.model().subscriptions[knob.subscription].name, say(knob, value));
    let workload = || &knob.model().workloads[knob.workload].name;
    let wal = || per_hour(value * knob.model().table_sets[knob.model().workloads[knob.workload].table_set].wal_bytes());
    let wait_s = probe.outlook(knob.subscription).catches_up_in_s.filter(|&wait_s| wait_s > 0.0);
    let (verb, when) =
        wait_s.map_or(("keep", String::new()), |s| ("catch", format!(", {} after the run ends", duration(s))));
    let does = if wait_s.is_some() { "catches" } else { "keeps" };
    match knob.question {
        Question::Workers if value == 0.0 => format!("Subscription {name} {does} up with no parallel workers{when}."),
        Question::Workers => {
            format!("Subscription {name} needs {} to {verb} up{when}.", plural(value, "parallel worker"))
        }
        Question::Parts if value == 1.0 => format!("Subscription {name} {does} up without a split{when}."),
        Question::Parts => format!("Subscription {name} needs a split into {said} to {verb} up{when}."),
        Question::Load if open_ended => {
            format!("Subscription {name} keeps up with all that workload {} can send, {said} ({}).", workload(), wal())
        }
        Question::Load => format!("The highest safe load of workload {} is {said} ({} of WAL).", workload(), wal()),
        Question::Outage if open_ended => {
            format!("Subscription {name} recovers from an outage of {said}, the longest tried.")
        }
        Question::Outage => format!("The longest outage that subscription {name} recovers from is {said}."),
        Question::RetentionLimit { .. } if open_ended => {
            format!(
                "Workload {} stays above {} even with a max_retention_duration too long for this run to reach.",
                workload(),
                tps(knob.floor_tps)
            )
        }
        Question::RetentionLimit { .. } => {
            format!(
                "The longest max_retention_duration that keeps workload {} above {} is {said}.",
                workload(),
                tps(knob.floor_tps)
            )
        }
    }
}

fn not_found(knob: &Knob, [least, most]: [f64; 2]) -> String {
    let name = &knob.model().subscriptions[knob.subscription].name;
    match knob.question {
        Question::Workers => format!("No number of parallel workers up to {most} lets subscription {name} keep up."),
        Question::Parts => {
            format!("Subscription {name} does not keep up with any split into up to {most} subscriptions.")
        }
        Question::Load => format!("Subscription {name} does not keep up even at {}.", tps(least)),
        Question::Outage => format!("Subscription {name} does not recover even from an outage of {least} s."),
        Question::RetentionLimit { .. } => {
            let (workload, floor) = (&knob.model().workloads[knob.workload].name, tps(knob.floor_tps));
            format!(
                "No max_retention_duration from {least} s to {} keeps workload {workload} above {floor}.",
                duration(most)
            )
        }
    }
}

async fn margin(knob: &Knob, value: f64, scenario: &Scenario, probe: &Probe) -> (Option<f64>, String) {
    let against = |present: f64, what: &str| {
        let (margin, said) = (value / present - 1.0, say(knob, present));
        let text = match margin {
            0.0.. => format!("That is {} above the scenario's {what} of {said}.", percent(margin)),
            _ => format!("That is {} below the scenario's {what} of {said}.", percent(-margin)),
        };
        (Some(margin), text)
    };
    match (&knob.question, knob.present.filter(|&present| present > 0.0)) {
        (Question::Workers | Question::Parts, _) => {
            match Ensemble::with_budget(MARGIN_WORK).margin(scenario.model(), knob.subscription).await {
                Some(margin) => (
                    Some(round_down(margin.share, 2)),
                    format!("It could then take {} load throughout the scenario.", margin.say()),
                ),
                None => (None, "How much more load it could then take is not known.".into()),
            }
        }
        (Question::Load, Some(present)) => against(present, "load"),
        (Question::Outage, Some(present)) => against(present, "outage"),
        (Question::Load, None) => (None, "The scenario has no load to compare it with.".into()),
        (Question::Outage, None) => {
            let wait_s = probe.outlook(knob.subscription).catches_up_in_s.unwrap_or_default();
            let caught_up_s =
                probe.run.totals.caught_up_s[knob.subscription].unwrap_or(probe.forecast.from_s() + wait_s);
            (None, format!("After such an outage it has caught up {} into the run.", duration(caught_up_s)))
        }
        (Question::RetentionLimit { .. }, _) => {
            let margin = knob.mean_tps(probe) / knob.floor_tps - 1.0;
            let above = if margin < 0.005 { "just".into() } else { percent(margin) };
            (
                Some(margin),
                format!("The workload then runs at {}, {above} above that floor.", tps(knob.mean_tps(probe))),
            )
        }
    }
}

/// Notes on values that fail on the safe side of the answer, or pass beyond it.
fn gaps(knob: &Knob, search: &Search) -> Vec<String> {
    let Some(best) = search.best() else { return Vec::new() };
    let sentence = |lead: &str, ranges: Vec<[f64; 2]>, is_above: bool| {
        let odd = ranges.into_iter().filter(|[least, _]| (*least > best) == is_above).map(|[least, most]| {
            if least == most { say(knob, least) } else { format!("{} to {}", say(knob, least), say(knob, most)) }
        });
        Some(list(&odd.collect::<Vec<_>>())).filter(|odd| !odd.is_empty()).map(|odd| format!("{lead} {odd}."))
    };
    let sentences = match knob.wants_most() {
        true => [
            sentence("Less is not always safer: it fails with", search.ranges(false), false),
            sentence("Although some lower values fail, it also works with", search.ranges(true), true),
        ],
        false => [sentence("More is not always better: it fails with", search.ranges(false), true), None],
    };
    sentences.into_iter().flatten().collect()
}

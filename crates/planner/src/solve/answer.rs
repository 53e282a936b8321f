//! A solver's result, in figures and in words.

use pghorizon_analysis::words::{duration, list, per_hour, percent, plural, tps};
use pghorizon_analysis::{Report, changes};
use pghorizon_scenario::Scenario;
use serde::Serialize;

use super::Question;
use super::knob::Knob;
use super::search::{Domain, Search};

/// The version of the JSON.
const FORMAT: u32 = 1;

/// Values are workers, parts, TPS or seconds, by the question. `None` means that no value tried passes.
#[derive(Clone, Debug, Serialize)]
pub struct Answer {
    format: u32,
    pub headline: String,
    pub value: Option<f64>,
    /// The value is the greatest tried, so greater ones may pass too.
    pub open_ended: bool,
    /// As a fraction: the spare capacity at the answer for workers and parts; how far the answer lies above the
    /// scenario's own load or outage; how far throughput stays above the floor.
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
    pub(super) fn new(knob: &Knob, search: &Search, best: Option<(f64, Report)>, shifted: [Option<f64>; 2]) -> Self {
        let searched = match knob.domain {
            Domain::Whole(least, most) => [least, most].map(f64::from),
            Domain::Span(least, most) => [least, most].map(|end| pghorizon_analysis::words::significant(end, 3)),
        };
        let is_open = |value: f64| knob.wants_most() && value >= searched[1];
        let value = best.as_ref().map(|(value, _)| *value);
        let spread = [shifted[0], value, shifted[1]].map(|value| match value {
            Some(value) if is_open(value) => format!("{} or more", say(knob, value)),
            Some(value) => say(knob, value),
            None => "none".into(),
        });
        let (margin, margin_text) =
            best.as_ref().map_or_else(Default::default, |(value, report)| margin(knob, *value, report));
        let changes = best.as_ref().map_or_else(Vec::new, |(_, report)| changes(&knob.original, &report.scenario));
        let patched = knob.question == Question::Workers && value.is_some_and(|workers| workers > 0.0);
        let patch = patched.then(|| "Parallel apply of small transactions needs a patch that is not released.".into());
        let torn = knob.question == Question::Parts && value.is_some_and(|parts| parts > 1.0);
        let split = torn.then(|| "A transaction that spans parts is no longer atomic on the subscriber.".into());
        Self {
            format: FORMAT,
            headline: match &best {
                Some((value, report)) => found(knob, *value, is_open(*value), report),
                None => not_found(knob, searched),
            },
            value,
            open_ended: value.is_some_and(is_open),
            margin,
            margin_text,
            if_slower: shifted[0],
            if_faster: shifted[1],
            spread,
            passing: search.ranges(true),
            searched,
            notes: [gaps(knob, search), patch, split].into_iter().flatten().chain(knob.notes.clone()).collect(),
            changes,
            scenario: best.map(|(_, report)| report.scenario),
        }
    }
}

fn say(knob: &Knob, value: f64) -> String {
    match knob.question {
        Question::Workers => plural(value, "worker"),
        Question::Parts => plural(value, "part"),
        Question::Load => tps(value),
        // Exact where rounding up could name a value that fails.
        Question::Outage | Question::RetentionLimit { .. } if value < 600.0 => format!("{value} s"),
        Question::Outage | Question::RetentionLimit { .. } => duration(value),
    }
}

fn found(knob: &Knob, value: f64, open_ended: bool, report: &Report) -> String {
    let (name, said) = (&knob.model().subscriptions[knob.subscription].name, say(knob, value));
    let workload = || &knob.model().workloads[knob.workload].name;
    let wal = || per_hour(value * knob.model().table_sets[knob.model().workloads[knob.workload].table_set].wal_bytes());
    let verb = if knob.feed(report).is_some_and(|feed| feed.catches_up_in_s > Some(0.0)) { "catches" } else { "keeps" };
    match knob.question {
        Question::Workers if value == 0.0 => format!("Subscription {name} {verb} up with no parallel workers."),
        Question::Workers => format!("Subscription {name} needs {} to keep up.", plural(value, "parallel worker")),
        Question::Parts if value == 1.0 => format!("Subscription {name} {verb} up without a split."),
        Question::Parts => format!("Subscription {name} needs {said} to keep up."),
        Question::Load if open_ended => {
            format!("Subscription {name} keeps up with all that {} can send, {said} ({}).", workload(), wal())
        }
        Question::Load => format!("The highest safe load of {} is {said} ({} of WAL).", workload(), wal()),
        Question::Outage if open_ended => {
            format!("Subscription {name} heals after an outage of {said}, the longest tried.")
        }
        Question::Outage => format!("The longest outage that {name} heals from is {said}."),
        Question::RetentionLimit { .. } if open_ended => {
            format!(
                "Workload {} stays above {} with no limit that this run could reach.",
                workload(),
                tps(knob.floor_tps)
            )
        }
        Question::RetentionLimit { .. } => {
            format!("The longest limit that keeps {} above {} is {said}.", workload(), tps(knob.floor_tps))
        }
    }
}

fn not_found(knob: &Knob, [least, most]: [f64; 2]) -> String {
    let name = &knob.model().subscriptions[knob.subscription].name;
    match knob.question {
        Question::Workers => format!("No number of parallel workers up to {most} lets {name} keep up."),
        Question::Parts => format!("No split in up to {most} parts lets {name} keep up."),
        Question::Load => format!("Subscription {name} does not keep up even at {}.", tps(least)),
        Question::Outage => format!("Subscription {name} does not heal even after an outage of {least} s."),
        Question::RetentionLimit { .. } => {
            let (workload, floor) = (&knob.model().workloads[knob.workload].name, tps(knob.floor_tps));
            format!("No limit from {least} s to {} keeps {workload} above {floor}.", duration(most))
        }
    }
}

fn margin(knob: &Knob, value: f64, report: &Report) -> (Option<f64>, String) {
    let feed = knob.feed(report);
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
            let peak_load = report.run.subscriptions[knob.subscription].iter().rev().take(20);
            let peak_load = peak_load.map(|r| r.apply_load.max(r.decode_load).max(r.network_load)).fold(0.0, f64::max);
            match feed.and_then(|feed| feed.headroom).map(|headroom| (headroom, 1.0 / peak_load - 1.0)) {
                Some((last, least)) => {
                    let headroom = if least > 0.0 { least.min(last) } else { last };
                    (Some(headroom), format!("It then has room for {} more input.", percent(headroom)))
                }
                None => (None, "It then has no spare capacity to speak of.".into()),
            }
        }
        (Question::Load, Some(present)) => against(present, "load"),
        (Question::Outage, Some(present)) => against(present, "outage"),
        (Question::Load, None) => (None, "The scenario has no load to compare it with.".into()),
        (Question::Outage, None) => {
            let end_s = report.model().duration_s + feed.and_then(|feed| feed.catches_up_in_s).unwrap_or_default();
            let caught_up_s = report.run.totals.caught_up_s[knob.subscription].unwrap_or(end_s);
            (None, format!("After such an outage it has caught up by {}.", duration(caught_up_s)))
        }
        (Question::RetentionLimit { .. }, _) => {
            let margin = knob.mean_tps(report) / knob.floor_tps - 1.0;
            let above = if margin < 0.005 { "just".into() } else { percent(margin) };
            (Some(margin), format!("It then does {}, {above} above the floor.", tps(knob.mean_tps(report))))
        }
    }
}

/// The values that fail on the side of the answer where one would expect all to pass.
fn gaps(knob: &Knob, search: &Search) -> Option<String> {
    let best = search.best()?;
    let failing = search.ranges(false).into_iter().filter(|[least, _]| (*least < best) == knob.wants_most());
    let say_range = |[least, most]: [f64; 2]| {
        if least == most { say(knob, least) } else { format!("{} to {}", say(knob, least), say(knob, most)) }
    };
    let gaps: Vec<_> = failing.map(say_range).collect();
    let lead = if knob.wants_most() { "Less is not always safer" } else { "More is not always better" };
    (!gaps.is_empty()).then(|| format!("{lead}: it fails with {}.", list(&gaps)))
}

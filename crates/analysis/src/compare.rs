//! The difference between two runs, in words.

use pghorizon_scenario::Scenario;

use crate::words::duration;
use crate::words::{percent, significant};
use crate::{Feed, Figure, Output, Report};

/// The outputs worth a sentence, each with the least difference that counts.
const COMPARED: [(&str, f64); 9] = [
    (".mean_tps", 0.01),
    (".final_lag_s", 1.0),
    (".peak_lag_s", 1.0),
    (".peak_horizon_age_s", 1.0),
    (".peak_retained_wal_bytes", 16e6),
    (".stop_s", 1.0),
    (".sync_s", 0.01),
    (".slot_lost_s", 1.0),
    (".disk_full_s", 1.0),
];
/// Smaller changes are within what repeated benchmarks differ by.
const LEAST_CHANGE: f64 = 0.02;

/// Sentences that say how `after` differs from `before`, the verdicts first. There is always at least one.
pub fn compare(before: &Report, after: &Report) -> Vec<String> {
    let mut sentences = Vec::new();
    let earlier_feeds = Feed::all(before, f64::INFINITY);
    for feed in Feed::all(after, f64::INFINITY) {
        let earlier = earlier_feeds.iter().find(|earlier| earlier.name == feed.name && earlier.state != feed.state);
        sentences.extend(earlier.map(|earlier| {
            let [was, is] = [earlier.state, feed.state].map(|state| state.label().to_lowercase());
            format!("Subscription {} goes from “{was}” to “{is}”.", feed.name)
        }));
    }
    let (earlier_outputs, outputs) = (Output::all(before.model()), Output::all(after.model()));
    let mut shared = 0;
    for (suffix, least) in COMPARED {
        for output in outputs.iter().filter(|output| output.path.ends_with(suffix)) {
            let Some(earlier) = earlier_outputs.iter().find(|earlier| earlier.path == output.path) else { continue };
            shared += 1;
            let (was, is) = (earlier.read(before), output.read(after));
            let repeats_final_lag = suffix == ".peak_lag_s" && {
                let path = output.path.replace(".peak_lag_s", ".final_lag_s");
                let same = |report: &Report, peak| report.figure(&path).is_ok_and(|last| !differ(last, peak, least));
                same(before, was) && same(after, is)
            };
            if differ(was, is, least) && !repeats_final_lag {
                sentences.push(format!("{} {}.", output.label, change(output, was, is)));
            }
        }
    }
    if sentences.is_empty() {
        let why = if shared == 0 { "have no parts of the same name to compare" } else { "differ by less than 2%" };
        sentences.push(format!("The two runs {why}."));
    }
    sentences
}

/// What was edited between two scenarios: `PATH=VALUE` for each value, then each event that came or went.
pub fn changes(before: &Scenario, after: &Scenario) -> Vec<String> {
    let paths = after.paths().into_iter().filter(|path| !path.starts_with("event."));
    let given = paths.filter(|path| after.is_set(path) || before.is_set(path));
    let values = given
        .filter(|path| before.get(path) != after.get(path))
        .map(|path| format!("{path}={}", after.spelled(&path).unwrap_or_else(|| "none".into())));
    let [earlier, later] = [before, after].map(|scenario| {
        scenario
            .events()
            .iter()
            .map(|event| format!("at {}: {}", duration(event.at_s), event.label))
            .collect::<Vec<_>>()
    });
    let gone = earlier.iter().filter(|event| !later.contains(event)).map(|event| format!("remove the event {event}"));
    let added = later.iter().filter(|event| !earlier.contains(event)).map(|event| format!("add an event {event}"));
    values.chain(gone).chain(added).collect()
}

pub(crate) fn differ(was: Figure, is: Figure, least: f64) -> bool {
    match (was.number(), is.number()) {
        (Some(was), Some(is)) => (is - was).abs() > least.max(LEAST_CHANGE * was),
        (was, is) => was.is_some() != is.is_some(),
    }
}

/// Such as `rises from 4,400 TPS to 16,700 TPS (3.8 times)`.
pub(crate) fn change(output: &Output, was: Figure, is: Figure) -> String {
    let (from, to) = (output.unit.say(was), output.unit.say(is));
    let (Some(was), Some(is)) = (was.number(), is.number()) else { return format!("goes from {from} to {to}") };
    let size = match is / was {
        ratio if !(0.01..=1_000.0).contains(&ratio) => String::new(),
        ratio if ratio >= 2.0 => format!(" ({} times)", significant(ratio, 2)),
        ratio if ratio >= 1.0 => format!(" (+{})", percent(ratio - 1.0)),
        ratio => format!(" (−{})", percent(1.0 - ratio)),
    };
    format!("{} from {from} to {to}{size}", if is > was { "rises" } else { "falls" })
}

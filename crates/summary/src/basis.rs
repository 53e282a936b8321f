//! Which inputs were measured, which are only given, and which are assumed.

use maud::{Markup, html};
use pghorizon_analysis::words::{assumed_input, count, per_hour, size, tps};
use pghorizon_analysis::{Verdict, WarningKind};
use pghorizon_paste::existing::Records;
use pghorizon_paste::words::list;
use pghorizon_scenario::doubt::Assumption;
use pghorizon_scenario::path::Path;
use pghorizon_scenario::{Scenario, Section};

/// A key, what it is, and how its value is shown.
type Input = (Section, &'static str, &'static str, fn(f64) -> String);

/// A scenario takes these as measurements, unless it marks them as assumed.
const MEASURED: [Input; 5] = [
    (Section::Workload, "measured_tps", "Throughput of workload", tps),
    (Section::Workload, "measured_wal", "WAL per transaction of workload", size),
    (Section::Subscription, "apply_tps", "Throughput of subscription", tps),
    (Section::Subscription, "apply_wal_per_hour", "Throughput of subscription", wal_an_hour),
    (Section::Subscription, "copy_rate", "Copy rate of subscription", per_hour),
];
/// A file does not say whether these were imported or typed.
const GIVEN: [Input; 5] = [
    (Section::Workload, "rate", "Load of workload", tps),
    (Section::Workload, "wal_per_hour", "Load of workload", wal_an_hour),
    (Section::Workload, "clients", "Clients of workload", count),
    (Section::Subscription, "backlog", "Backlog of subscription", size),
    (Section::Node, "disk_free", "Free disk of server", size),
];
/// The most that fit in a column.
const MOST_LINES: usize = 6;

pub(crate) fn section(scenario: &Scenario, verdict: &Verdict) -> Markup {
    let records = Records::of(scenario).unwrap_or_default();
    let collected = list(records.all(Section::Node).filter(|(_, it)| it.catalog.is_some()).map(|(name, _)| name));
    let collected =
        (!collected.is_empty()).then(|| format!("Tables, keys and replication, collected from {collected}."));
    let columns = [
        ("Measured", collected.into_iter().chain(values(scenario, &MEASURED)).collect()),
        ("Given by the scenario", values(scenario, &GIVEN)),
        ("Assumed", assumed(scenario)),
    ];
    let doubts = [WarningKind::Extrapolation, WarningKind::UnreleasedPatch];
    html! {
        section {
            h2 { "What these results rest on" }
            .basis.small {
                @for (heading, lines) in &columns {
                    div {
                        h3 { (heading) }
                        @for line in lines.iter().take(MOST_LINES) { p { (line) } }
                        @if lines.is_empty() { p.muted { "Nothing." } }
                        @if lines.len() > MOST_LINES { p.muted { "And " (lines.len() - MOST_LINES) " more." } }
                    }
                }
            }
            @for warning in verdict.warnings.iter().filter(|it| doubts.contains(&it.kind)) { p.muted.small { (warning.text) } }
        }
    }
}

fn values(scenario: &Scenario, inputs: &[Input]) -> Vec<String> {
    let of_parts = |&(section, key, what, tell): &Input| {
        scenario.names(section).into_iter().filter_map(move |name| {
            let part = Path::of(section, name);
            let marked = match key {
                "wal_per_hour" => "rate",
                "apply_wal_per_hour" => "apply_tps",
                key => key,
            };
            let is_stated = scenario.is_set(&part.field(key)) && !scenario.is_assumed(&part.field(marked));
            let value = scenario.get(&part.field(key))?.number().filter(|_| is_stated)?;
            Some(format!("{what} {name}: {}.", tell(value)))
        })
    };
    inputs.iter().flat_map(of_parts).collect()
}

fn wal_an_hour(bytes: f64) -> String {
    format!("{} of WAL an hour", size(bytes))
}

fn assumed(scenario: &Scenario) -> Vec<String> {
    let (model, marked) = (scenario.model(), scenario.assumptions());
    let inputs = marked.into_iter().filter(|it| *it != Assumption::Machine).map(|it| assumed_input(it, model));
    let mut lines: Vec<_> = inputs.map(|input| input.replacen('t', "T", 1) + ".").collect();
    lines.dedup();
    let profile = scenario.spelled("machine.base").unwrap_or_default();
    let is_own = |path: &String| path.starts_with("machine.") && path != "machine.base" && scenario.is_set(path);
    lines.push(match scenario.paths().iter().any(is_own) {
        true => format!("Other speeds are those of the machine profile {profile}, with the scenario's own constants."),
        false => format!("Other speeds are those of the machine profile {profile}, and not of your servers."),
    });
    let in_memory = list(model.nodes.iter().filter(|it| it.settings.storage.cache_bytes.is_none()).map(|it| &it.name));
    lines.extend((!in_memory.is_empty()).then(|| format!("All data on {in_memory} fits in memory.")));
    lines
}

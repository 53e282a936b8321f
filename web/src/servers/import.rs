//! The paste box, and what its contents would do to the scenario.

use std::cell::RefCell;

use pghorizon_paste::{Recording, Target, collect_sql};
use pghorizon_scenario::{Scenario, Section, path};
use yew::prelude::*;

use super::paste_box::{PasteBox, Pasted, use_pasted};
use super::{code, kinds, listed, options, problem};
use crate::browser::copy;
use crate::instrument::{Measured, Quantity, use_report};
use crate::route;
use crate::store::{Action, Document, use_store};
use crate::ui::{Button, Chart, Icon, Mark, Segments, Select, Shared};

const EXAMPLE: [(&str, &str); 2] = [
    ("db1.txt", include_str!("../../../docs/planning/db1.txt")),
    ("db2.txt", include_str!("../../../docs/planning/db2.txt")),
];
const KINDS: [(&str, &str); 4] = [
    ("pgbench", "Summaries of any version, progress lines and aggregate logs."),
    ("SQL", "Publications and subscriptions, from a script, pg_dump or a psql session."),
    ("Settings", "postgresql.conf, ALTER SYSTEM or pg_settings."),
    ("Views", "Slots, replication, subscriptions and table statistics. Two samples give rates."),
];
const MOST_CHANGES_SHOWN: usize = 200;

thread_local! {
    static MEMORY: RefCell<Pasted> = RefCell::default();
}

/// What a paste would open.
#[derive(Default)]
struct Outcome {
    sections: Vec<(&'static str, Vec<String>)>,
    changes: Vec<pghorizon_paste::Change>,
    is_new: bool,
    scenario: Option<Scenario>,
    measured: Option<Shared<Vec<Measured>>>,
}

#[component]
pub fn Import() -> Html {
    let (store, (pasted, onchange)) = (use_store(), use_pasted(&MEMORY));
    let (wants_new, server) = (use_state(|| None), use_state(String::new));
    let servers = [Section::Node, Section::Standby].map(|section| store.scenario().names(section)).concat();
    let chosen = servers.contains(&server.as_str()).then(|| (*server).clone());
    let outcome = use_memo(
        (pasted.clone(), store.scenario().clone(), *wants_new, chosen.clone()),
        |(pasted, current, is_new, server)| outcome(pasted, current, *is_new, server.as_deref()),
    );
    let document = outcome
        .scenario
        .clone()
        .map(|scenario| Document { measured: outcome.measured.clone(), ..Document::new(scenario) });
    let open = {
        let (store, document) = (store.clone(), document.clone());
        move |()| {
            document.iter().for_each(|document| store.dispatch(Action::Open(document.clone())));
            route::go("#playground");
        }
    };
    let report = html! {
        <>
            <div class="row">
                <h2 class="spacer">{"What it says"}</h2>
                <Segments label="Put it into" options={vec!["The current scenario".into(), "A new scenario".into()]}
                    chosen={usize::from(outcome.is_new)} onchange={move |index| wants_new.set(Some(index == 1))} />
                <Button label="Open in the Playground" look="primary" disabled={document.is_none()} onclick={open} />
            </div>
            if document.is_none() {
                {problem("Nothing here can go into a scenario.".to_owned())}
            } else if !outcome.is_new {
                <Select label="Settings and pgbench runs come from" options={options("the likeliest server", servers)}
                    value={chosen.unwrap_or_default()} onchange={move |name| server.set(name)} />
            }
            {for outcome.sections.iter().map(|(heading, lines)| listed(heading, lines))}
            if let (Some(scenario), Some(measured)) = (&outcome.scenario, &outcome.measured) {
                <Preview scenario={scenario.clone()} measured={measured.clone()} />
            }
            {changes(&outcome)}
        </>
    };
    html! {
        <div class="servers-sides servers-import">
            <div class="card stack">
                <PasteBox label="Paste from your servers" placeholder="pgbench output, SQL or settings"
                    pasted={pasted.clone()} example={Pasted::of_files(&EXAMPLE)} {onchange} />
            </div>
            <div class="card stack servers-result">
                if pasted.sources().is_empty() {
                    <h2>{"What you can paste"}</h2>
                    {kinds(&KINDS)}
                    <p class="muted">{"Mix them as you like: prose, prompts and Markdown around them do no harm."}</p>
                } else {
                    {report}
                }
            </div>
            {query()}
        </div>
    }
}

fn query() -> Html {
    const HOW: &str =
        "Run it in psql on each server, twice, a minute or more apart, and paste the results. It only reads.";
    html! {
        <div class="card stack">
            <h2>{"One query collects it all"}</h2>
            <p class="muted">{HOW}</p>
            <div class="row">
                <Button label="Copy the query" icon={Icon::COPY} onclick={|()| copy("The query", &collect_sql())} />
            </div>
            <details><summary>{"Read it first"}</summary>{code("The query".to_owned(), &collect_sql())}</details>
        </div>
    }
}

/// Unless the user has chosen, a paste that describes its own tables or subscriptions starts a new scenario.
fn outcome(pasted: &Pasted, current: &Scenario, is_new: Option<bool>, server: Option<&str>) -> Outcome {
    let sources = pasted.sources();
    if let [only] = sources[..]
        && Recording::is_one(only.text)
    {
        return recorded(only.text);
    }
    let reading = pghorizon_paste::read(&sources, None);
    let is_new = is_new
        .unwrap_or(!(reading.publications.is_empty() && reading.subscriptions.is_empty() && reading.tables.is_empty()));
    let import = pghorizon_paste::import(
        reading,
        if is_new { Target::default() } else { Target { into: Some(current), server } },
    );
    let curves = import
        .curves
        .iter()
        .map(|it| measured(path::join(&["workload", &it.workload, "tps"]), &it.label, &it.t_s, &it.tps));
    let measured = (!import.curves.is_empty()).then(|| Shared::new(curves.collect()));
    Outcome { sections: import.sections(), changes: import.changes, is_new, scenario: import.scenario, measured }
}

fn recorded(text: &str) -> Outcome {
    let (section, scenario, measured) = match Recording::parse(text) {
        Ok(it) => {
            let series =
                it.series.iter().map(|(path, values)| measured(path.clone(), "measured", &it.series["t_s"], values));
            (
                ("Read", vec![format!("A recording of {}, with its scenario.", it.postgres)]),
                it.scenario().ok(),
                Some(Shared::new(series.collect())),
            )
        }
        Err(problem) => (("Refused", vec![problem.to_string()]), None, None),
    };
    Outcome { sections: vec![section], is_new: true, scenario, measured, ..Outcome::default() }
}

fn measured(series: String, label: &str, t_s: &[f64], values: &[f64]) -> Measured {
    let points = t_s.iter().zip(values).map(|(&t_s, &value)| Mark { from: t_s, to: t_s, value }).collect();
    Measured { series, label: label.to_owned(), points }
}

fn changes(outcome: &Outcome) -> Html {
    let rows = outcome.changes.iter().take(MOST_CHANGES_SHOWN).map(|change| {
        html! {
            <tr>
                <th scope="row"><code>{&change.path}</code></th>
                if !outcome.is_new { <td class="muted">{change.from.clone()}</td> }
                <td>{&change.to}</td>
            </tr>
        }
    });
    let count = pghorizon_analysis::words::plural(outcome.changes.len() as f64, "value");
    html! {
        if !outcome.changes.is_empty() {
            <details open={!outcome.is_new}>
                <summary>{format!("It would set {count}")}</summary>
                <table class="table servers-changes">
                    <thead><tr><th>{"Path"}</th> if !outcome.is_new { <th>{"Now"}</th> } <th>{"New"}</th></tr></thead>
                    <tbody>{for rows}</tbody>
                </table>
            </details>
        }
    }
}

#[derive(Properties, PartialEq)]
struct PreviewProps {
    scenario: Scenario,
    measured: Shared<Vec<Measured>>,
}

/// The pasted curve over the prediction, for as long as the curve lasts.
#[component]
fn Preview(PreviewProps { scenario, measured }: &PreviewProps) -> Html {
    let end_s = measured.iter().filter_map(|curve| curve.points.last()).map(|mark| mark.to).fold(1.0, f64::max).ceil();
    let shortened = use_memo((scenario.clone(), end_s), |(scenario, end_s)| {
        scenario.with("duration", &end_s.to_string()).unwrap_or_else(|_| scenario.clone())
    });
    let running = use_report(&shortened);
    let plot = use_memo((running.report, measured.clone()), |(report, measured)| {
        let mut plot = Quantity::Tps.plot(report.as_ref()?, None, measured);
        plot.lines.retain(|line| plot.marks.iter().any(|marks| marks.tone == line.tone));
        Some(Shared::new(plot))
    });
    html! {
        if let Some(plot) = (*plot).clone() {
            <Chart {plot} />
        }
    }
}

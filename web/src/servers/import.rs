//! The paste box, and what its contents would do to the scenario.

use std::cell::RefCell;

use pghorizon_analysis::Report;
use pghorizon_paste::collect_sql;
use pghorizon_playground::chart::{Measured, Quantity, View};
use pghorizon_scenario::{Scenario, Section};
use yew::prelude::*;

use super::findings::findings;
use super::paste_box::{PasteBox, Pasted};
use super::task::{Imported, Task, use_answer};
use super::{busy, code, kinds, options, problem, sections};
use crate::instrument::{Work, use_job};
use crate::route;
use crate::store::{Action, Document, use_store};
use crate::ui::{Button, Chart, Icon, Segments, Select, Shared, copy, use_remembered};

const EXAMPLE: [(&str, &str); 2] = [
    ("db1.txt", include_str!("../../../docs/planning/db1.txt")),
    ("db2.txt", include_str!("../../../docs/planning/db2.txt")),
];
const KINDS: [(&str, &str); 6] = [
    (
        "Views",
        "Slots, walsenders, subscriptions, sessions and table statistics, with any columns. Two samples give rates.",
    ),
    ("Logs", "Server logs under any line prefix, and the output of VACUUM and autovacuum."),
    ("Monitoring", "Prometheus metrics, and the tables that cluster managers print."),
    ("Settings", "postgresql.conf, ALTER SYSTEM, pg_settings or YAML."),
    ("SQL", "Publications and subscriptions, from a script, pg_dump, \\dRp+ or \\dRs+."),
    ("pgbench", "Summaries of any version, progress lines and aggregate logs."),
];
const NO_LOAD: &str =
    "The paste shows no load or subscription to simulate. Add what the collecting query prints on each server.";
const MOST_CHANGES_SHOWN: usize = 200;

thread_local! {
    static MEMORY: RefCell<Pasted> = RefCell::default();
}

#[component]
pub fn Import() -> Html {
    let (store, (pasted, onchange)) = (use_store(), use_remembered(&MEMORY));
    let (wants_new, server) = (use_state(|| None), use_state(String::new));
    let servers = [Section::Node, Section::Standby].map(|section| store.scenario().names(section)).concat();
    let chosen = servers.contains(&server.as_str()).then(|| (*server).clone());
    let task = Task::Import { is_new: *wants_new, server: chosen.clone() };
    let (answer, is_busy) = use_answer::<Imported>(task, &pasted, store.scenario());
    let document = use_memo(answer.clone(), |answer| {
        let imported = answer.as_deref()?.as_ref().ok()?;
        let measured = (!imported.measured.is_empty()).then(|| Shared::new(imported.measured.clone()));
        Some(Document { measured, ..Document::new(Scenario::parse(imported.scenario.as_ref()?).ok()?) })
    });
    let open = {
        let (store, document) = (store.clone(), document.clone());
        move |()| {
            document.iter().for_each(|document| store.dispatch(Action::Open(document.clone().owned())));
            route::go("#playground");
        }
    };
    let report = |imported: &Imported| {
        html! {
            <>
                {imported.diagnosis.as_ref().map(findings).unwrap_or_default()}
                <div class="row">
                    <h2 class="spacer">{"Simulate it"}</h2>
                    <Segments label="Put it into" options={vec!["The current scenario".into(), "A new scenario".into()]}
                        chosen={usize::from(imported.is_new)} onchange={move |index| wants_new.set(Some(index == 1))} />
                    <Button label="Open in the Playground" look="primary" disabled={document.is_none() || is_busy} onclick={open} />
                </div>
                if document.is_none() && imported.diagnosis.is_some() {
                    <p class="note tone-muted">{NO_LOAD}</p>
                } else if document.is_none() {
                    {problem("Nothing here can go into a scenario.".to_owned())}
                } else if !imported.is_new {
                    <Select label="Settings and pgbench runs come from" options={options("the likeliest server", servers)}
                        value={chosen.unwrap_or_default()} onchange={move |name| server.set(name)} />
                }
                {sections(&imported.sections)}
                if let Some(Document { scenario, measured: Some(measured), .. }) = &*document {
                    <Preview scenario={scenario.clone()} measured={measured.clone()} />
                }
                {changes(imported)}
            </>
        }
    };
    let result = match answer.as_deref() {
        Some(Ok(imported)) => report(imported),
        Some(Err(why)) => problem(format!("It cannot be read: {why}")),
        None if is_busy => Html::default(),
        None => html! {
            <>
                <h2>{"What you can paste"}</h2>
                {kinds(&KINDS)}
                <p class="muted">{"Tables can come from psql, a GUI, Markdown or JSON. Mix them as you like: prose and prompts do no harm."}</p>
            </>
        },
    };
    html! {
        <div class="servers-sides servers-import">
            <div class="card stack">
                <PasteBox label="Paste from your servers" placeholder="Views, logs, metrics, settings, SQL or pgbench output"
                    pasted={pasted.clone()} example={Pasted::of_files(&EXAMPLE)} {onchange} />
            </div>
            <div class="card stack servers-result" aria-busy={is_busy.to_string()}>
                if is_busy { {busy("Reading…")} }
                {result}
            </div>
            {query()}
        </div>
    }
}

fn query() -> Html {
    const HOW: &str = "This one query collects all that is needed. Run it in psql on each server, twice, a minute or more apart, and paste the results. It only reads, and collects no query text or row data.";
    html! {
        <div class="card stack">
            <h2>{"The collecting query"}</h2>
            <p class="muted">{HOW}</p>
            <div class="row">
                <Button label="Copy the query" icon={Icon::COPY} onclick={|()| copy("The query", &collect_sql())} />
            </div>
            <details><summary>{"Read it first"}</summary>{code("The query".to_owned(), &collect_sql())}</details>
        </div>
    }
}

fn changes(Imported { changes, is_new, .. }: &Imported) -> Html {
    let rows = changes.iter().take(MOST_CHANGES_SHOWN).map(|(path, from, to)| {
        html! {
            <tr>
                <th scope="row"><code>{path}</code></th>
                if !is_new { <td class="muted">{from.clone()}</td> }
                <td>{to}</td>
            </tr>
        }
    });
    let count = pghorizon_analysis::words::plural(changes.len() as f64, "value");
    html! {
        if !changes.is_empty() {
            <details open={!is_new}>
                <summary>{format!("It would set {count}")}</summary>
                <table class="table servers-changes">
                    <thead><tr><th>{"Path"}</th> if !is_new { <th>{"Now"}</th> } <th>{"New"}</th></tr></thead>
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
    let work = use_job(shortened, 0.0, |scenario| Report::job(scenario, None));
    let report = if let Work::Done(report) = work { Some(report) } else { None };
    let plot = use_memo((report, measured.clone()), |(report, measured)| {
        let mut plot = Quantity::Tps.plot(report.as_ref()?, View { measured, ..View::default() });
        plot.lines.retain(|line| plot.marks.iter().any(|marks| marks.tone == line.tone));
        Some(Shared::new(plot))
    });
    html! {
        if let Some(plot) = (*plot).clone() {
            <Chart {plot} />
        }
    }
}

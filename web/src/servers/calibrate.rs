//! Fits the scenario's machine to what is pasted.

use std::cell::RefCell;

use pghorizon_scenario::{Section, machine};
use yew::prelude::*;

use super::paste_box::{PasteBox, Pasted};
use super::task::{Constant, Fitted, Task, use_answer};
use super::{busy, kinds, options, problem, sections};
use crate::browser::save_text;
use crate::route;
use crate::store::{Store, use_store};
use crate::ui::{Button, Icon, Select, TextField, use_remembered};

const EXAMPLE: [(&str, &str); 1] = [("pgbench.txt", include_str!("../../../docs/planning/pgbench.txt"))];
const SOURCES: [(&str, &str); 3] = [
    (
        "Clients",
        "pgbench summaries, unthrottled, at several numbers of clients. Add -S runs to tell statements from commits.",
    ),
    ("Dead rows", "The output of pgbench -P 1 while a snapshot is held. The Playground's scenario must hold it too."),
    ("Apply", "A recording by pghorizon measure, in which the subscription falls behind."),
];

thread_local! {
    static PASTED: RefCell<Pasted> = RefCell::default();
    static CORES: RefCell<Option<u32>> = RefCell::default();
    static WORKLOAD: RefCell<String> = RefCell::default();
}

#[component]
pub fn Calibrate() -> Html {
    let (store, (pasted, onchange)) = (use_store(), use_remembered(&PASTED));
    let ((cores, keep_cores), (workload, set_workload)) = (use_remembered(&CORES), use_remembered(&WORKLOAD));
    let workloads = store.scenario().names(Section::Workload);
    let workload = Some(workload).filter(|name| workloads.contains(&name.as_str()));
    let (answer, is_busy) =
        use_answer(Task::Calibrate { cores, workload: workload.clone() }, &pasted, store.scenario());
    let set_cores = move |text: String| {
        let count = text.trim().parse().ok().filter(|count| (1..=4096).contains(count));
        if count.is_none() && !text.trim().is_empty() {
            return Err("Write a whole number from 1 to 4096.".to_owned());
        }
        keep_cores.emit(count);
        Ok(())
    };
    let result = match answer.as_deref() {
        Some(Ok(fitted)) => report(&store, fitted, is_busy),
        Some(Err(why)) => problem(format!("No fit could be made: {why}")),
        None if is_busy => Html::default(),
        None => html! { <><h2>{"What to paste for each cost"}</h2>{kinds(&SOURCES)}</> },
    };
    html! {
        <div class="servers-sides">
            <div class="card stack">
                <PasteBox label="Paste pgbench output or a recording" placeholder="pgbench -c 8 -T 60"
                    {pasted} example={Pasted::of_files(&EXAMPLE)} {onchange} />
                <TextField label="Cores of the machine" placeholder="not given" onchange={set_cores}
                    value={cores.map(|cores| cores.to_string()).unwrap_or_default()} />
                <Select label="pgbench was" options={options("alone on its server", workloads)}
                    help="Choose a workload if the Playground's scenario is what was running."
                    value={workload.unwrap_or_default()} onchange={set_workload} />
            </div>
            <div class="card stack" aria-busy={is_busy.to_string()}>
                if is_busy { {busy("Fitting…")} }
                {result}
            </div>
        </div>
    }
}

fn report(store: &Store, fitted: &Fitted, is_busy: bool) -> Html {
    let (store, profile, saved) = (store.clone(), fitted.profile.clone(), fitted.profile.clone());
    let measured = Some(fitted.measured.clone()).filter(|measured| !measured.is_empty());
    let adopt = move |()| {
        if machine::parse(&profile).is_ok_and(|machine| store.use_profile(&machine, measured.clone())) {
            route::go("#playground");
        }
    };
    let (label, look) =
        if fitted.objection.is_some() { ("Use it anyway", "quiet") } else { ("Use it in the Playground", "primary") };
    let (before, after) = fitted.sections.split_at(2);
    html! {
        <>
            <div class="row">
                <h2 class="spacer">{"The fit"}</h2>
                <Button label="Save the profile" icon={Icon::SAVE} disabled={is_busy} onclick={move |()| save_text("machine.toml", &saved)} />
                <Button {label} {look} disabled={is_busy} onclick={adopt} />
            </div>
            if let Some(objection) = &fitted.objection { <p class="note tone-warn" role="alert">{objection}</p> }
            {sections(before)}
            <table class="table servers-constants">
                <thead>
                    <tr><th>{"Constant"}</th><th class="number">{"Before"}</th><th class="number">{"Fitted"}</th></tr>
                </thead>
                <tbody>{for fitted.constants.iter().map(row)}</tbody>
            </table>
            {sections(after)}
        </>
    }
}

fn row(constant: &Constant) -> Html {
    html! {
        <tr>
            <th scope="row">
                <code>{&constant.name}</code>
                <div class={classes!("toned", "small", if constant.is_loose { "tone-warn" } else { "tone-good" })}>{&constant.verdict}</div>
                <div class="muted small">{&constant.meaning}</div>
            </th>
            <td class="number muted">{constant.start}</td>
            <td class="number">{constant.value}</td>
        </tr>
    }
}

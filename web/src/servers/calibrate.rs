//! Fits the scenario's machine to what is pasted.

use std::cell::RefCell;

use pghorizon_analysis::words::percent;
use pghorizon_calibrate::{Calibration, Setup, Standing};
use pghorizon_scenario::{Section, machine};
use yew::prelude::*;

use super::paste_box::{PasteBox, Pasted, use_pasted};
use super::{kinds, listed, options, problem};
use crate::browser::save_text;
use crate::route;
use crate::store::use_store;
use crate::ui::{Button, Icon, Select, TextField};

const EXAMPLE: [(&str, &str); 1] = [("pgbench.txt", include_str!("../../../docs/planning/pgbench.txt"))];
const SOURCES: [(&str, &str); 3] = [
    (
        "Clients",
        "pgbench summaries, unthrottled, at several numbers of clients. Add -S runs to tell statements from commits.",
    ),
    ("Dead versions", "pgbench -P 1 while a snapshot is held, with the scenario that says so."),
    ("Apply", "A recording by pghorizon measure, in which the subscription falls behind."),
];

thread_local! {
    static MEMORY: RefCell<Pasted> = RefCell::default();
}

#[component]
pub fn Calibrate() -> Html {
    let (store, (pasted, onchange)) = (use_store(), use_pasted(&MEMORY));
    let (cores, workload) = (use_state(|| None::<u32>), use_state(String::new));
    let inputs = (pasted.clone(), store.scenario().clone(), *cores, (*workload).clone());
    let outcome = use_memo(inputs, |(pasted, scenario, cores, workload)| {
        let workload = Some(workload.as_str()).filter(|name| !name.is_empty());
        let setup =
            Setup { start: &scenario.model().machine, cores: *cores, scenario: workload.and(Some(scenario)), workload };
        pghorizon_calibrate::calibrate(&pasted.sources(), &setup)
    });
    let typed_cores = cores.map(|cores| cores.to_string()).unwrap_or_default();
    let set_cores = move |text: String| {
        let count = text.trim().parse().ok().filter(|count| (1..=4096).contains(count));
        if count.is_none() && !text.trim().is_empty() {
            return Err("Write a whole number from 1 to 4096.".to_owned());
        }
        cores.set(count);
        Ok(())
    };
    let result = match &*outcome {
        _ if pasted.sources().is_empty() => html! {
            <>
                <h2>{"What settles what"}</h2>
                {kinds(&SOURCES)}
            </>
        },
        Err(why) => problem(format!("No fit: {why}")),
        Ok(calibration) => {
            let (store, fitted, profile) =
                (store.clone(), calibration.machine.clone(), machine::to_toml(&calibration.machine));
            let adopt = move |()| {
                if store.try_edit(store.scenario().with_machine(&fitted)) {
                    route::go("#playground");
                }
            };
            html! {
                <>
                    <div class="row">
                        <h2 class="spacer">{"The fit"}</h2>
                        <Button label="Save the profile" icon={Icon::SAVE}
                            onclick={move |()| save_text("machine.toml", &profile)} />
                        <Button label="Use it in the Playground" look="primary" onclick={adopt} />
                    </div>
                    {report(calibration)}
                </>
            }
        }
    };
    html! {
        <div class="servers-sides">
            <div class="card stack">
                <PasteBox label="Paste pgbench output or a recording" placeholder="pgbench -c 8 -T 60"
                    {pasted} example={Pasted::of_files(&EXAMPLE)} {onchange} />
                <TextField label="Cores of the machine" placeholder="not given" value={typed_cores}
                    onchange={set_cores} />
                <Select label="pgbench was"
                    options={options("alone on its server", store.scenario().names(Section::Workload))}
                    help="Choose a workload if the Playground's scenario is what was running."
                        value={(*workload).clone()}
                    onchange={move |name| workload.set(name)} />
            </div>
            <div class="card stack">{result}</div>
        </div>
    }
}

fn report(calibration: &Calibration) -> Html {
    let fits = calibration
        .fits
        .iter()
        .map(|it| format!("{}: {}, from {}.", it.label, percent(it.error_after), percent(it.error_before)));
    let (untested, tested): (Vec<_>, Vec<_>) =
        calibration.constants.iter().partition(|it| it.standing == Standing::Untested);
    let rows = tested.into_iter().map(|it| {
        let tone = if it.standing == Standing::Loose { "tone-warn" } else { "tone-good" };
        html! {
            <tr>
                <th scope="row">
                    <code>{it.name}</code>
                    <div class={classes!("toned", "small", tone)}>{it.verdict()}</div>
                    <div class="muted small">{it.meaning}</div>
                </th>
                <td class="number muted">{it.start}</td>
                <td class="number">{it.value}</td>

            </tr>
        }
    });
    let untested: Vec<&str> = untested.iter().map(|constant| constant.name).collect();
    let untested = (!untested.is_empty())
        .then(|| format!("These have no effect on this data, and keep their values: {}.", untested.join(", ")));
    html! {
        <>
            {listed("Worst error", &fits.collect::<Vec<_>>())}
            {listed("Warnings", &calibration.warnings)}
            <table class="table servers-constants">
                <thead>
                    <tr><th>{"Constant"}</th><th class="number">{"Was"}</th><th class="number">{"Fitted"}</th></tr>
                </thead>
                <tbody>{for rows}</tbody>
            </table>
            {listed("Not determined", untested.as_slice())}
            {listed("Assumed", &calibration.assumed)}
            {listed("Left out", &calibration.left_out)}
        </>
    }
}

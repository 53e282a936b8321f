//! The table of the pinned runs.

use std::cmp::Ordering;
use std::convert::Infallible;

use pghorizon_analysis::Job;
use pghorizon_playground::names::pin_tone;
use pghorizon_playground::{Outcome, Pin};
use web_sys::HtmlInputElement;
use yew::prelude::*;

use crate::instrument::{AT_ONCE_MS, Pinned, Work, use_job};
use crate::store::{Action, Document, Store, use_store};
use crate::ui::{Button, Icon, Shared};

#[component]
pub fn Comparison() -> Html {
    let (store, pinned) = (use_store(), use_context::<Pinned>().expect("the charts provide the pinned runs"));
    let inputs = (store.report().cloned(), pinned, store.selection.clone());
    let work = use_job(inputs.clone(), AT_ONCE_MS, |inputs| {
        let (now, pinned, selection) = inputs.clone();
        Job::start(|_| async move {
            let Some(now) = now else { return Ok::<_, Infallible>(Default::default()) };
            let pinned: Vec<_> = pinned.iter().map(|(pin, report)| (pin, &**report)).collect();
            Ok(pghorizon_playground::Comparison::in_slices(&now, &pinned, selection.as_ref()).await)
        })
    });
    // The last table stays until the next is ready, with the runs that it is of.
    let last = use_mut_ref(|| (Shared::new(Default::default()), inputs.1.clone()));
    let is_stale = if let Work::Done(table) = work {
        last.replace((table, inputs.1));
        false
    } else {
        true
    };
    let (table, runs) = last.borrow().clone();
    let row_of = |pin: &Pin| table.rows.get(1 + runs.iter().position(|(known, _)| known.scenario == pin.scenario)?);
    html! {
        <section class="comparison" aria-label="Comparison" aria-busy={is_stale.to_string()}>
            <div class="scroll" tabindex="0" role="region" aria-label="Pinned runs">
                <table class="table">
                    <thead><tr>
                        <th scope="col">{"Run"}</th>
                        <th scope="col">{"Outcome"}</th>
                        for column in &table.columns { <th scope="col" class="number">{column}</th> }
                        <th scope="col">{"Costs"}</th>
                        <td><Button label="Unpin all" look="quiet small" onclick={store.on(|()| Action::Pins(Vec::new()))} /></td>
                    </tr></thead>
                    <tbody>
                        <tr><th scope="row">{"This scenario"}</th>{cells(table.rows.first(), &table.columns)}<td /></tr>
                        for (index, pin) in store.document.pins.iter().enumerate() {
                            {row(&store, index, cells(row_of(pin), &table.columns))}
                        }
                    </tbody>
                </table>
            </div>
        </section>
    }
}

fn cells(outcome: Option<&Result<Outcome, String>>, columns: &[String]) -> Html {
    let cell = |((value, gain), column): (&(String, Ordering), &String)| {
        let (tone, word) = match gain {
            Ordering::Greater => (Some("toned tone-good"), "better"),
            Ordering::Less => (Some("toned tone-bad"), "worse"),
            Ordering::Equal => (None, ""),
        };
        html! { <td class={classes!("number", tone)} data-column={column.clone()}>{value}<small>{word}</small></td> }
    };
    let colspan = (columns.len() + 2).to_string();
    match outcome {
        Some(Ok(Outcome { state, cells, costs })) => html! {
            <>
                <td data-column="Outcome">{*state}</td>
                {for cells.iter().zip(columns).map(cell)}
                <td data-column="Costs">{if costs.is_empty() { "–".to_owned() } else { costs.join(", ") }}</td>
            </>
        },
        Some(Err(why)) => html! { <td class="muted" {colspan}>{why}</td> },
        None => html! { <td class="muted" {colspan}>{"Not run yet."}</td> },
    }
}

fn row(store: &Store, index: usize, cells: Html) -> Html {
    let (pins, pin) = (store.document.pins.clone(), &store.document.pins[index]);
    let rename = store.on({
        let pins = pins.clone();
        move |event: Event| {
            let (mut pins, name) = (pins.clone(), event.target_unchecked_into::<HtmlInputElement>().value());
            let others: Vec<_> = pins.iter().filter(|other| **other != pins[index]).cloned().collect();
            pins[index].name =
                if name.trim().is_empty() { pins[index].name.clone() } else { Pin::free_name(&name, &others) };
            Action::Pins(pins)
        }
    });
    let unpin = store.on(move |()| Action::Pins([&pins[..index], &pins[index + 1..]].concat()));
    // A pin of another scenario is opened rather than applied as an edit, so that the work on this one is kept.
    let (theirs, is_variant) = (pin.scenario.clone(), pin.scenario.title() == store.scenario().title());
    let adopt =
        store.on(
            move |()| {
                if is_variant { Action::Edit(theirs.clone()) } else { Action::Open(Document::new(theirs.clone())) }
            },
        );
    html! {
        <tr class={pin_tone(store.scenario().model(), index).class()}>
            <th scope="row"><input type="text" aria-label={format!("Name of pinned run {}", index + 1)} value={pin.name.clone()} onchange={rename} /></th>
            {cells}
            <td>
                <Button label="Use" title={format!("Make “{}” the scenario", pin.name)} look="small"
                    disabled={pin.scenario == *store.scenario()} onclick={adopt} />
                <Button label={format!("Unpin {}", pin.name)} icon={Icon::CLOSE} look="quiet square small" once=true onclick={unpin} />
            </td>
        </tr>
    }
}

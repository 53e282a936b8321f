//! The charts of the store's run, and how it differs from the pinned one.

use std::convert::Infallible;

use pghorizon_analysis::{Job, compare_in_slices};
use yew::prelude::*;

use crate::instrument::{AT_ONCE_MS, Quantity, RunChart, SyncTimeline, Transport, Work, use_job};
use crate::store::{use_playhead, use_store};
use crate::ui::Shared;

const LESSER: [Quantity; 6] = [
    Quantity::LagTxns,
    Quantity::HorizonAge,
    Quantity::DeadVersions,
    Quantity::Workers,
    Quantity::TableSize,
    Quantity::RetainedWal,
];

#[derive(Properties, PartialEq)]
pub struct Props {
    pub only_tps: bool,
}

#[component]
pub fn Charts(props: &Props) -> Html {
    let (store, clock) = (use_store(), use_playhead());
    let onseek = use_callback(clock.control.clone(), |t_s, control| control.emit(Transport::Seek(t_s)));
    let Some(report) = store.report().filter(|report| !report.model().nodes.is_empty()) else { return Html::default() };
    let chart = |quantity| {
        html! {
            <RunChart report={report.clone()} {quantity} t_s={clock.t_s} onseek={&onseek} tall={quantity == Quantity::Tps}
                pinned={store.pinned.clone()} measured={store.document.measured.clone()} />
        }
    };
    html! {
        <div class="card charts">
            {chart(Quantity::Tps)}
            if store.document.measured.is_some() && store.document.edited {
                <p class="note tone-warn">{"The diamonds were measured on the scenario as it was before your changes."}</p>
            }
            <Comparison />
            if !props.only_tps {
                <SyncTimeline report={report.clone()} t_s={clock.t_s} />
                {for LESSER.map(chart)}
            }
        </div>
    }
}

#[component]
fn Comparison() -> Html {
    let store = use_store();
    let runs = store.pinned.clone().zip(store.report().cloned());
    let last = use_mut_ref(|| Shared::new(Vec::new()));
    let work = use_job(runs, AT_ONCE_MS, |runs| {
        let runs = runs.clone();
        Job::start(|_| async move {
            Ok::<_, Infallible>(match runs {
                Some((pinned, now)) if pinned.scenario != now.scenario => compare_in_slices(&pinned, &now).await,
                Some(_) => {
                    vec!["This run is pinned. Change something, and it stays on the charts as a pale band.".into()]
                }
                None => Vec::new(),
            })
        })
    });
    let is_stale = if let Work::Done(sentences) = work {
        last.replace(sentences);
        false
    } else {
        true
    };
    let sentences = last.borrow().clone();
    if sentences.is_empty() {
        return Html::default();
    }
    html! {
        <section class="note tone-muted" aria-label="Against the pinned run" aria-busy={is_stale.to_string()}>
            <h2 class="eyebrow">{"Against the pinned run"}</h2>
            <p>{sentences.join(" ")}</p>
        </section>
    }
}

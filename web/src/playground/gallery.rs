//! The dialog of presets, each with a small curve and a sentence, and of the measured cases.

use std::cell::RefCell;
use std::convert::Infallible;

use pghorizon_analysis::{Job, Trial};
use pghorizon_playground::chart::{Quantity, Topic, View};
use pghorizon_playground::names::is_found;
use pghorizon_scenario::Scenario;
use pghorizon_scenario::presets::{self, Preset};
use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::tour;
use crate::browser::is_narrow;
use crate::instrument::use_job;
use crate::lazy;
use crate::store::{Action, Store, catalogue, later, use_store};
use crate::ui::{Dialog, Segments, sketch};

thread_local! {
    /// By preset, for as many as have been run.
    static CURVES: RefCell<Vec<Html>> = RefCell::default();
}

/// What is typed in the search box.
#[derive(Clone, PartialEq)]
pub struct Search(pub String);

#[derive(Properties, PartialEq)]
pub struct Props {
    pub onclose: Callback<()>,
}

fn shelves() -> [(&'static str, &'static [Preset]); 2] {
    later::install();
    [("The collapse and its cures", presets::all()), ("Operators' questions", presets::questions())]
}

#[component]
pub fn Gallery(props: &Props) -> Html {
    let (search, tab) = (use_state(String::new), use_state(|| 0));
    let (type_in, choose) = (search.setter(), tab.setter());
    let oninput = move |event: InputEvent| type_in.set(event.target_unchecked_into::<HtmlInputElement>().value());
    let input = use_node_ref();
    // A phone's keyboard would cover the gallery.
    use_effect_with(input.clone(), |input| {
        drop(input.cast::<HtmlInputElement>().filter(|_| !is_narrow()).map(|input| input.focus()));
    });
    html! {
        <Dialog title="Presets" wide=true onclose={&props.onclose}>
            <div class="row gallery-tools">
                <input ref={input} type="search" aria-label="Search" placeholder="Search: slot, standby, copy, workers…" {oninput} />
                <Segments label="Kind" options={vec!["Scenarios".into(), "Measured on real servers".into()]} chosen={*tab}
                    onchange={move |index| choose.set(index)} />
            </div>
            <form method="dialog" class="stack gallery">
                <ContextProvider<Search> context={Search((*search).clone())}>
                    if *tab == 0 { <Presets /> } else { {lazy::show("cases", lazy::cases)} }
                </ContextProvider<Search>>
            </form>
        </Dialog>
    }
}

#[hook]
pub fn use_search() -> String {
    use_context::<Search>().expect("the gallery provides its search").0
}

#[component]
fn Presets() -> Html {
    let (store, search) = (use_store(), use_search());
    let scenarios =
        use_memo((), |()| shelves().into_iter().flat_map(|it| it.1).map(|it| (it, it.scenario())).collect::<Vec<_>>());
    use_job((), 0.0, |()| draw_curves(scenarios.iter().map(|(_, scenario)| scenario.clone()).collect()));
    let shelf = |(title, presets): (&'static str, &[Preset])| {
        let is_shown = |preset: &Preset| {
            presets.contains(preset) && is_found(&search, &format!("{} {}", preset.name, preset.text))
        };
        let found = scenarios.iter().enumerate().filter(|(_, (preset, _))| is_shown(preset));
        let cards: Vec<_> =
            found.map(|(index, (preset, scenario))| card(&store, preset.name, scenario, index)).collect();
        (!cards.is_empty()).then(|| html! { <><h3>{title}</h3><div class="gallery-cards">{for cards}</div></> })
    };
    let shelves: Vec<_> = shelves().into_iter().filter_map(shelf).collect();
    let tourist = store.clone();
    html! {
        <>
            if shelves.is_empty() { <p class="muted" role="status">{"No scenario matches the search."}</p> }
            {for shelves}
            <div class="row">
                <button class="button" onclick={open(&store, "empty")}>{"Start from nothing"}</button>
                <button class="button quiet" onclick={move |_| tour::begin(&tourist)}>{"Take the tour"}</button>
            </div>
        </>
    }
}

fn open(store: &Store, name: &'static str) -> Callback<MouseEvent> {
    let store = store.clone();
    Callback::from(move |_| catalogue::preset(name).into_iter().for_each(|it| store.dispatch(Action::Open(it))))
}

fn card(store: &Store, name: &'static str, scenario: &Scenario, index: usize) -> Html {
    html! {
        <button key={name} class="gallery-card" value={name} aria-current={catalogue::is_preset(store.scenario(), name).then_some("true")}
            onclick={open(store, name)}>
            <span class="gallery-curve" aria-hidden="true">{CURVES.with_borrow(|curves| curves.get(index).cloned())}</span>
            <b>{scenario.title()}</b>
            <span class="muted small">{scenario.description()}</span>
        </button>
    }
}

/// Runs the presets that have no curve yet.
fn draw_curves(scenarios: Vec<Scenario>) -> Job<Result<(), Infallible>> {
    Job::start(|progress| async move {
        for scenario in scenarios.into_iter().skip(CURVES.with_borrow(Vec::len)) {
            let report = Trial::default().run(scenario, progress.clone()).await;
            let curve = report.map_or(Html::default(), |report| {
                let quantity = match Topic::subject(&report, View::default()) {
                    Topic::Lines(quantity) => quantity,
                    Topic::Syncs => Quantity::TablesPending,
                };
                let plot = quantity.plot(&report, View::default());
                html! { <>{sketch(&plot.lines, &plot.x, plot.top())}<small>{plot.title.split(',').next()}</small></> }
            });
            CURVES.with_borrow_mut(|curves| curves.push(curve));
        }
        Ok(())
    })
}

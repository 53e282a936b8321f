//! The newcomer's tour, as a strip above the Playground.

use pghorizon_playground::tour::{STOPS, rescue};
use yew::prelude::*;

use crate::browser::{mark_root, reveal};
use crate::store::{Action, Store, Tour, catalogue, note_tour_offered, use_store};
use crate::ui::{Button, Icon};

/// Opens the collapse at its end, and goes to the first stop.
pub fn begin(store: &Store) {
    let collapse = catalogue::headline();
    let end_s = collapse.scenario.model().duration_s;
    store.dispatch(Action::OpenAt(collapse, None, Some(end_s)));
    store.dispatch(Action::Tour(Some(Tour::At(0))));
}

#[component]
pub fn Strip() -> Html {
    let store = use_store();
    let is_last = store.tour == Some(Tour::At(STOPS.len() - 1));
    let rescued = store.report().filter(|_| is_last).and_then(|report| rescue(report));
    use_effect_with((store.tour, rescued.is_some()), |&(tour, is_rescued)| {
        match tour {
            Some(Tour::Offered) => note_tour_offered(),
            Some(Tour::At(index)) if !is_rescued => {
                mark_root("data-tour", Some(STOPS[index].place));
                reveal(&format!(".{}", STOPS[index].place));
            }
            _ => {}
        }
        || mark_root("data-tour", None)
    });
    let go = |tour: Option<Tour>| store.on(move |()| Action::Tour(tour));
    let content = match (store.tour, rescued) {
        (None, _) => return Html::default(),
        (Some(Tour::Offered), _) => {
            let store = store.clone();
            html! {
                <>
                    <p><b>{"New here? "}</b><span class="wide-only">{"In a minute, see a server lose its throughput, and rescue it."}</span></p>
                    <Button label="Take the tour" look="primary small" onclick={move |()| begin(&store)} />
                </>
            }
        }
        (_, Some(said)) => html! {
            <>
                <p><b>{"You rescued it. "}</b>{said}</p>
                <a class="button primary small" href="#lessons">{"Go to the lessons"}</a>
            </>
        },
        (Some(Tour::At(index)), None) => html! {
            <>
                <p><span class="muted">{format!("{} of {} ", index + 1, STOPS.len())}</span><b>{STOPS[index].title}{". "}</b>{STOPS[index].text}</p>
                if !is_last { <Button label="Next" look="primary small" onclick={go(Some(Tour::At(index + 1)))} /> }
            </>
        },
    };
    html! {
        <section class={classes!("tour", (store.tour != Some(Tour::Offered)).then_some("under-way"))} aria-label="Tour" aria-live="polite">
            {content}
            <Button label="Close the tour" icon={Icon::CLOSE} look="quiet square small" onclick={go(None)} />
        </section>
    }
}

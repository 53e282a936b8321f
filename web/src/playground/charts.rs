//! The charts of the store's run, led by the one that it is about.

use std::cell::Cell;

use gloo_timers::callback::Timeout;
use pghorizon_analysis::{Job, Ranges, Report, words};
use pghorizon_playground::Part;
use pghorizon_playground::chart::Topic;
use yew::prelude::*;

use super::inside::PictureChoice;
use crate::instrument::{AT_ONCE_MS, Pinned, RunChart, SyncTimeline, Work, use_job, with_view};
use crate::lazy;
use crate::store::{Action, Store, use_playhead, use_store};
use crate::ui::Shared;

/// The bands wait for this long after an edit, so that they take no time from a slider that is still moving.
const SETTLE_MS: u32 = 250;
const BANDS: &str = "A shaded band covers 80% of runs in which the model's constants and inputs vary within their uncertainty. It does not allow for hardware unlike the machine profile.";
const NO_BANDS: &str =
    "This run takes too long for its error bands to be drawn here. The command pghorizon run --ranges gives them.";

#[derive(Properties, PartialEq)]
pub struct Props {
    pub only_lead: bool,
}

#[component]
pub fn Charts(props: &Props) -> Html {
    let (store, clock) = (use_store(), use_playhead());
    let (pinned, measured) = (use_pinned(&store), store.document.measured.clone());
    let onselect = (*use_memo((), |()| store.on(Action::Select))).clone();
    let (lead, ranges) = (use_lead(&store), use_ranges(&store));
    let topics = use_memo((store.report().cloned(), pinned.clone(), measured.clone()), |(report, pinned, measured)| {
        let all =
            |report: &Shared<Report>| with_view(Some(pinned), measured.as_ref(), None, |view| Topic::all(report, view));
        report.as_ref().map_or(Vec::new(), all)
    });
    let Some(report) = store.report().filter(|report| !report.model().workloads.is_empty()) else {
        return Html::default();
    };
    let lead = lead.filter(|lead| topics.iter().any(|(topic, _)| topic == lead)).unwrap_or(topics[0].0);
    let chart = |topic: Topic| {
        let (report, clock, tall) = (report.clone(), clock.clone(), topic == lead);
        match topic {
            Topic::Syncs => html! { <SyncTimeline key={topic.title()} {report} {clock} {tall} /> },
            Topic::Lines(quantity) => html! {
                <RunChart key={topic.title()} {report} {quantity} {clock} {tall} leads={tall} pinned={pinned.clone()}
                    measured={measured.clone()} ranges={ranges.clone()} selection={store.selection.clone()} onselect={onselect.clone()} />
            },
        }
    };
    let others = |shows: bool| topics.iter().filter(move |it| it.0 != lead && it.1 == shows).map(|(topic, _)| *topic);
    let explained = store.inside.filter(|_| !props.only_lead).map(|picture| Topic::Lines(picture.chart()));
    let beside = others(true).find(|topic| Some(*topic) == explained);
    let empty: Vec<_> = others(false).filter_map(|topic| Some(topic.title().split(',').next()?.to_owned())).collect();
    html! {
        <div class="card charts">
            {[chart(lead)].into_iter().collect::<Html>()}
            if measured.is_some() && store.document.edited {
                <p class="note tone-warn">{"The diamonds are measurements of the scenario as it was before your changes."}</p>
            }
            if !store.document.pins.is_empty() { <Compared pinned={pinned.clone()} /> }
            if !props.only_lead { <PictureChoice /> }
            if store.inside.is_some() {
                <div class="inside">
                    {lazy::show("inside", lazy::inside)}
                    {beside.map(chart).into_iter().collect::<Html>()}
                </div>
            }
            if !props.only_lead {
                {others(true).filter(|topic| Some(*topic) != beside).map(chart).collect::<Html>()}
                if !empty.is_empty() { <p class="chart-note">{format!("Charts left out, as they show almost nothing: {}.", words::list(&empty))}</p> }
                <p class="chart-note">{if Ranges::is_quick(report) { BANDS } else { NO_BANDS }}</p>
            }
        </div>
    }
}

/// The chart that comes first. It is chosen when a scenario is opened or gains a part, so that a remedy never moves it.
#[hook]
fn use_lead(store: &Store) -> Option<Topic> {
    let (scenario, measured) = (store.scenario(), store.document.measured.clone());
    let occasion = (store.opened.0, scenario.title().to_owned(), Part::all(scenario).count(), measured.clone());
    let (chosen, last) = (use_memo(occasion, |_| Cell::new(None)), use_mut_ref(|| None));
    if let Some(report) = store.report().filter(|report| chosen.get().is_none() && report.scenario == *scenario) {
        chosen.set(Some(with_view(None, measured.as_ref(), store.selection.as_ref(), |view| {
            Topic::subject(report, view)
        })));
        last.replace(chosen.get());
    }
    *last.borrow()
}

/// The error bands of the store's run, once it has stood for a moment.
#[hook]
fn use_ranges(store: &Store) -> Option<Shared<Ranges>> {
    let (report, settled) = (store.report().filter(|report| Ranges::is_quick(report)).cloned(), use_state(|| None));
    let settle = settled.setter();
    use_effect_with(report.clone(), move |report| {
        let report = report.clone();
        let timeout = Timeout::new(SETTLE_MS, move || settle.set(report));
        move || drop(timeout)
    });
    let work = use_job(report.filter(|report| settled.as_ref() == Some(report)), 0.0, |report| {
        let report = report.clone();
        Job::start(|progress| async move {
            match report {
                Some(report) => Ranges::in_slices(&report, progress).await.map_err(|cause| cause.to_string()),
                None => Err(String::new()),
            }
        })
    });
    if let Work::Done(ranges) = work { Some(ranges) } else { None }
}

/// The runs of the pins. Those that have been made already are not made again.
#[hook]
fn use_pinned(store: &Store) -> Pinned {
    let last = use_mut_ref(|| Pinned::new(Vec::new()));
    let work = use_job(store.document.pins.clone(), AT_ONCE_MS, |pins| {
        let known = last.borrow().iter().map(|(_, report)| report).chain(store.report()).cloned().collect::<Vec<_>>();
        let pins = pins.clone();
        Job::start(|progress| async move {
            let mut runs = Vec::new();
            for pin in pins {
                let report = match known.iter().find(|report| report.scenario == pin.scenario) {
                    Some(report) => report.clone(),
                    None => Shared::new(Report::in_slices(pin.scenario.clone(), progress.clone()).await?),
                };
                runs.push((pin, report));
            }
            Ok::<_, pghorizon_analysis::TooLarge>(runs)
        })
    });
    match work {
        Work::Done(runs) => drop(last.replace(runs)),
        Work::Failed(_) if !last.borrow().is_empty() => drop(last.replace(Pinned::new(Vec::new()))),
        Work::Busy(_) | Work::Failed(_) => {}
    }
    last.borrow().clone()
}

#[derive(Properties, PartialEq)]
struct ComparedProps {
    pinned: Pinned,
}

/// The comparison is fetched on demand, so it gets the runs as a context.
#[component]
fn Compared(props: &ComparedProps) -> Html {
    html! {
        <ContextProvider<Pinned> context={props.pinned.clone()}>{lazy::show("comparison", lazy::comparison)}</ContextProvider<Pinned>>
    }
}

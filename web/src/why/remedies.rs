//! The remedies on offer, each with its gain and its price.

use std::cell::RefCell;
use std::convert::Infallible;

use gloo_timers::callback::Timeout;
use pghorizon_analysis::{Advice, Job, Remedy, RemedyKind, State, Verdict, words};
use pghorizon_playground::{Pin, scope_of};
use pghorizon_scenario::path;
use yew::prelude::*;

use super::{SPLIT_HAZARDS, link};
use crate::instrument::{Work, use_job};
use crate::store::{Action, Store};
use crate::ui::{Button, Shared, Tone, notify, wrapping};

pub const STOPPED_RETENTION: &str = "#conflicts/retention-stops";
/// Trying remedies takes a dozen runs, which must not come between a slider and its redraw.
const SETTLE_MS: u32 = 200;
/// Enough for the remedies of one lagging subscription. The rest are under "Why?".
const BUTTONS: usize = 5;

pub struct Offers {
    advice: Shared<Advice>,
    /// They are an earlier scenario's, kept in place so that nothing jumps.
    stale: bool,
    from_s: Option<f64>,
}

#[hook]
pub fn use_offers(store: &Store) -> Offers {
    let report = store.report().filter(|report| report.scenario == *store.scenario());
    let wanted = report
        .map(|report| (report.clone(), scope_of(store.selection.as_ref(), &report.scenario), store.edit_time_s()));
    let settled = use_state(|| None);
    use_effect_with(wanted.clone(), {
        let settle = settled.setter();
        move |wanted| {
            let wanted = wanted.clone();
            let timeout = Timeout::new(SETTLE_MS, move || settle.set(wanted));
            move || drop(timeout)
        }
    });
    let inputs = wanted.filter(|wanted| settled.as_ref() == Some(wanted));
    let work = use_job(inputs.clone(), 0.0, |inputs| {
        let inputs = inputs.clone();
        Job::start(|progress| async move {
            let Some((report, scope, from_s)) = inputs else { return Ok::<_, Infallible>(Advice::default()) };
            Ok(Advice::within(&report, &scope, from_s, progress).await)
        })
    });
    // Those of an earlier edit stay in place; those of another scenario do not.
    let last = use_memo(store.opened.0, |_| RefCell::new(Shared::new(Advice::default())));
    let fresh = if let (Work::Done(remedies), Some(_)) = (work, inputs) { Some(remedies) } else { None };
    let stale = fresh.map(|remedies| last.replace(remedies)).is_none();
    Offers { advice: last.borrow().clone(), stale, from_s: store.edit_time_s() }
}

impl Offers {
    pub fn buttons(&self, store: &Store, verdict: &Verdict) -> Html {
        let none = match (verdict.state, self.advice.caveat()) {
            _ if self.stale => "Trying remedies…".into(),
            _ if verdict.is_unknown() => {
                "Once you have measured an assumed value, untick it under All settings, Your own measurements.".into()
            }
            (_, Some(caveat)) => caveat,
            (State::Steady | State::KeepsUp, _) if !verdict.foresees_trouble() => {
                "Nothing to fix. Raise the load or add an event to find where it breaks.".into()
            }
            _ => "None of the usual remedies would gain much here.".to_owned(),
        };
        let shown = &self.advice.remedies[..self.advice.remedies.len().min(BUTTONS)];
        let has_one_subject = shown.windows(2).all(|pair| subject(&pair[0]) == subject(&pair[1]));
        let lead = self.from_s.map_or("Try".into(), |t_s| format!("Try from {}", words::duration(t_s)));
        let advice = self.advice.clone();
        let compare = store.on(move |()| Action::Pins(Pin::of_remedies(&advice.remedies)));
        html! {
            <div class="why-offers" role="group" aria-label="Remedies" aria-busy={self.stale.to_string()}>
                if let Some(first) = shown.first() {
                    <div class="why-lead">
                        <p><span class="eyebrow">{lead}</span>{" "}<span hidden={!has_one_subject}>{format!("for {}", subject(first))}</span></p>
                        if shown.len() > 1 {
                            <Button label="Compare" title="Pin these remedies, to see them side by side" look="quiet small"
                                disabled={self.stale} onclick={compare} />
                        }
                    </div>
                } else {
                    <p class="muted">{none}</p>
                }
                for remedy in shown {
                    <button type="button" class="button why-offer" disabled={self.stale}
                        title={format!("{} {}", remedy.gain, remedy.price)} onclick={apply(store, remedy).reform(|_| ())}>
                        <span>{wrapping(&remedy.title)}</span>
                        <small><b>{remedy.promise()}</b></small>
                        <small>{remedy.price_tag()}</small>
                    </button>
                }
            </div>
        }
    }

    pub fn details(&self, store: &Store) -> Html {
        html! {
            <div class="stack" hidden={self.advice.remedies.is_empty()}>
                <h2 class="eyebrow">{"Remedies, each simulated"}</h2>
                for remedy in self.advice.remedies.iter() {
                    <div class="why-remedy">
                        <h3>{&remedy.title}</h3>
                        <Button label="Apply" title={format!("Apply: {}", remedy.title)} look="small"
                            disabled={self.stale} onclick={apply(store, remedy)} />
                        <p>{&remedy.gain}</p>
                        <p class="muted">{"Price: "}{&remedy.price}{further_reading(remedy)}</p>
                        <code class="muted">{remedy.changes.join("\n")}</code>
                    </div>
                }
                if let Some(caveat) = self.advice.caveat() { <p class="muted">{caveat}</p> }
            </div>
        }
    }
}

/// The name of the part whose output the remedy improves.
fn subject(remedy: &Remedy) -> String {
    path::split(&remedy.output.path).ok().and_then(|keys| keys.get(1).cloned()).unwrap_or_default()
}

fn apply(store: &Store, remedy: &Remedy) -> Callback<()> {
    let (scenario, said) = (remedy.scenario.clone(), format!("{}. {} {}", remedy.title, remedy.gain, remedy.price));
    store.on(move |()| {
        notify(Tone::Good, said.clone());
        Action::Edit(scenario.clone())
    })
}

fn further_reading(remedy: &Remedy) -> Html {
    match remedy.kind {
        _ if remedy.splits_transactions() => link(SPLIT_HAZARDS, "See what a split can break."),
        RemedyKind::RetentionLimit => link(STOPPED_RETENTION, "See what stopping retention gives up."),
        RemedyKind::RetentionOff => link("#conflicts", "See what retention is for."),
        _ => Html::default(),
    }
}

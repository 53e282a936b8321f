//! The remedies on offer, each with its gain and its price.

use std::cell::RefCell;
use std::convert::Infallible;

use gloo_timers::callback::Timeout;
use pghorizon_analysis::{Job, Remedy, RemedyKind, State, Verdict, remedies_job, words};
use pghorizon_scenario::path;
use yew::prelude::*;

use super::{SPLIT_HAZARDS, link};
use crate::instrument::{Work, use_job};
use crate::store::{Action, Store};
use crate::ui::{Button, Shared, Tone, notify};

pub const STOPPED_RETENTION: &str = "#conflicts/retention-stops";
/// Trying remedies takes a dozen runs, which must not come between a slider and its redraw.
const SETTLE_MS: u32 = 200;
/// As many as fit on one line. The rest are under "Why?".
const BUTTONS: usize = 4;

pub struct Offers {
    remedies: Shared<Vec<Remedy>>,
    /// They are an earlier scenario's, kept in place so that nothing jumps.
    stale: bool,
    from_s: Option<f64>,
}

#[hook]
pub fn use_offers(store: &Store) -> Offers {
    let report = store.report().filter(|report| report.scenario == *store.scenario());
    let wanted = report.map(|report| (report.clone(), store.edit_time_s()));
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
        let job = inputs.as_ref().map(|(report, from_s)| remedies_job(report, *from_s));
        job.unwrap_or_else(|| Job::start(|_| async { Vec::new() })).map(Ok::<_, Infallible>)
    });
    // Those of an earlier edit stay in place; those of another scenario do not.
    let last = use_memo(store.scenario().title().to_owned(), |_| RefCell::new(Shared::new(Vec::new())));
    let fresh = if let (Work::Done(remedies), Some(_)) = (work, inputs) { Some(remedies) } else { None };
    let stale = fresh.map(|remedies| last.replace(remedies)).is_none();
    Offers { remedies: last.borrow().clone(), stale, from_s: store.edit_time_s() }
}

impl Offers {
    pub fn buttons(&self, store: &Store, verdict: &Verdict) -> Html {
        let none = match verdict.state {
            _ if self.stale => "Trying remedies…",
            State::Steady | State::KeepsUp => "Nothing to fix. Raise the load or cut a link to find where it breaks.",
            _ => "None of the usual remedies would gain much here.",
        };
        let lead = self.from_s.map_or("Try".into(), |t_s| format!("Try from {}", words::duration(t_s)));
        html! {
            <div class="why-offers" role="group" aria-label="Remedies" aria-busy={self.stale.to_string()}>
                if let Some(first) = self.remedies.first() {
                    <p class="why-lead"><span class="eyebrow">{lead}</span>{" "}<span>{format!("for {}", subject(first))}</span></p>
                } else {
                    <p class="muted">{none}</p>
                }
                for remedy in self.remedies.iter().take(BUTTONS) {
                    <button type="button" class="button why-offer" disabled={self.stale}
                        title={format!("{} {}", remedy.gain, remedy.price)} onclick={apply(store, remedy).reform(|_| ())}>
                        <span>{&remedy.title}</span>
                        <small><b>{promise(remedy)}</b>{" · "}{remedy.kind.price_tag()}</small>
                    </button>
                }
            </div>
        }
    }

    pub fn details(&self, store: &Store) -> Html {
        html! {
            <div class="stack" hidden={self.remedies.is_empty()}>
                <h2 class="eyebrow">{"Remedies, each simulated"}</h2>
                for remedy in self.remedies.iter() {
                    <div class="why-remedy">
                        <h3>{&remedy.title}</h3>
                        <Button label="Apply" title={format!("Apply: {}", remedy.title)} look="small"
                            disabled={self.stale} onclick={apply(store, remedy)} />
                        <p>{&remedy.gain}</p>
                        <p class="muted">{"Price: "}{&remedy.price}{further_reading(remedy.kind)}</p>
                        <code class="muted">{remedy.changes.join("\n")}</code>
                    </div>
                }
            </div>
        }
    }
}

/// The figure that it gives, with a word where its unit does not say what that is.
fn promise(remedy: &Remedy) -> String {
    let name = remedy.output.path.rsplit('.').next().unwrap_or_default();
    let words = [("lag", "lag "), ("wal", "WAL "), ("sync", "copy "), ("horizon", "xmin ")];
    let word = words.into_iter().find(|(key, _)| name.contains(key)).map_or("", |(_, word)| word);
    format!("{word}{}", remedy.output.unit.say(remedy.after))
}

/// The part whose figure it is.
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

fn further_reading(kind: RemedyKind) -> Html {
    match kind {
        RemedyKind::Split => link(SPLIT_HAZARDS, "See what a split can break."),
        RemedyKind::RetentionLimit => link(STOPPED_RETENTION, "See what stopping gives up."),
        RemedyKind::RetentionOff => link("#conflicts", "See what retention buys."),
        _ => Html::default(),
    }
}

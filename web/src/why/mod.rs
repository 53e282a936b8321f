//! Why the run is as it is at the playhead.

mod remedies;
mod server_views;
mod verdict;

use pghorizon_analysis::{Brief, Feed, Verdict, WarningKind};
use pghorizon_playground::{Part, flags};
use pghorizon_scenario::Section;
use yew::prelude::*;

pub use self::server_views::ServerViews;
use crate::store::{Action, Store, use_store};
use crate::ui::{Tone, Unit, use_id};

/// Where the hazards of a split are shown row by row.
pub const SPLIT_HAZARDS: &str = "#conflicts/splits";

/// The verdict, its causes and the remedies.
#[component]
pub fn Why() -> Html {
    let (store, id) = (use_store(), use_id());
    let open = use_state(|| false);
    let offers = remedies::use_offers(&store);
    let (brief, is_stale) = verdict::use_verdict(&store);
    let Some(Brief { text, verdict, whole }) = brief.as_deref() else { return Html::default() };
    let has_clients = !store.scenario().model().workloads.is_empty();
    let toggle = {
        let open = open.clone();
        move |_| open.set(!*open)
    };
    html! {
        <section class={classes!("card", "why", Tone::of(verdict).class())} aria-label="Why">
            <div class="why-top">
                <div class="why-head" aria-busy={is_stale.to_string()}>
                    <div class="why-state" hidden={!has_clients}>
                        <p class="badge" role="status">{verdict.label()}</p>
                        <button type="button" class="button small quiet" aria-expanded={open.to_string()}
                            aria-controls={open.then(|| id.clone())} onclick={toggle}>{"Why?"}</button>
                    </div>
                    <p class="why-headline">
                        {text}{" "}
                        for flag in flags(verdict) { <span class="badge tone-warn">{flag}</span> }
                    </p>
                </div>
                {subjects(&store, verdict, whole)}
            </div>
            if has_clients { {offers.buttons(&store, verdict)} }
            if *open && has_clients {
                <div id={id} class="why-more">
                    {chain(verdict)}
                    {offers.details(&store)}
                </div>
            }
        </section>
    }
}

/// Every subscription with its state, so that selecting one hides no other's trouble.
fn subjects(store: &Store, verdict: &Verdict, whole: &Verdict) -> Html {
    let is_narrowed = verdict.state != whole.state || verdict.subscriptions.len() != whole.subscriptions.len();
    let subject = |part: Option<Part>, name: &str, state: &'static str, tone: Tone| {
        let is_chosen = if part.is_some() { store.selection == part } else { !is_narrowed };
        html! {
            <button type="button" class={classes!("why-subject", tone.class())} aria-pressed={is_chosen.to_string()}
                onclick={store.on(move |_| Action::Select(part.clone()))}>{name}{" "}<b>{state}</b></button>
        }
    };
    let feed = |feed: &Feed| {
        let tone = Tone::of_state(feed.state, feed.falls_behind_in_s.is_some() || feed.is_unknown());
        subject(Some(Part::new(Section::Subscription, &feed.name)), &feed.name, feed.label(), tone)
    };
    html! {
        if whole.subscriptions.len() > 1 || is_narrowed {
            <div class="why-subjects" role="group" aria-label="The verdict is about">
                {subject(None, "Everything", whole.label(), Tone::of(whole))}
                {for whole.subscriptions.iter().map(feed)}
            </div>
        }
    }
}

fn chain(verdict: &Verdict) -> Html {
    html! {
        <div class="stack">
            <h2 class="eyebrow">{format!("Cause and effect at {}", Unit::Seconds.place(verdict.t_s))}</h2>
            <p class="why-mechanism">{&verdict.headline}</p>
            <ol class="why-chain">
                for cause in &verdict.causes {
                    <li>
                        <p><span class="eyebrow">{cause.topic}</span><strong>{&cause.figure}</strong></p>
                        <p>{&cause.text}</p>
                    </li>
                }
            </ol>
            for warning in &verdict.warnings {
                <p class={classes!("note", if warning.kind.is_urgent() { Tone::Warn } else { Tone::Muted }.class())}>
                    {&warning.text}
                    {match warning.kind {
                        WarningKind::Split => link(SPLIT_HAZARDS, "See what a split can break."),
                        WarningKind::RetentionStopped => link(remedies::STOPPED_RETENTION, "See it row by row."),
                        WarningKind::Extrapolation => link("#evidence", "See the evidence."),
                        _ => Html::default(),
                    }}
                </p>
            }
        </div>
    }
}

/// A link that follows a sentence.
pub fn link(href: &'static str, text: &'static str) -> Html {
    html! { <>{" "}<a {href}>{text}</a></> }
}

//! Each subscription, with the transactions that it has yet to apply.

use pghorizon_rows::{Action, Delivery, InFlight, Node, Outcome, Pause, Step, Subscription};
use yew::prelude::*;

use super::{Props, tone};

const MOST_SHOWN: usize = 8;

pub fn all(props: &Props) -> Html {
    let lanes = [Node::Subscriber, Node::Publisher].into_iter().flat_map(|node| {
        let subscriptions = props.world.server(node).subscriptions().iter().enumerate();
        subscriptions.map(move |(part, subscription)| lane(props, node, part, subscription))
    });
    html! { <div class="lanes">{for lanes}</div> }
}

fn lane(props: &Props, node: Node, part: usize, subscription: &Subscription) -> Html {
    let in_flight = props.world.in_flight(node, part);
    let is_split = props.world.server(node).subscriptions().len() > 1;
    let button = |label, action, look| {
        props.button(label, Step { part: is_split.then_some(part), ..Step::new(node, action) }, look)
    };
    let (pause, is_stuck) = (subscription.pause(), subscription.is_stuck());
    let states = [
        (pause == Some(Pause::Disable), "disabled", "tone-warn"),
        (pause == Some(Pause::Stall), "behind", "tone-warn"),
        (is_stuck, "stuck", "tone-bad"),
        (subscription.has_stopped_retaining(), "retention stopped", "tone-bad"),
    ];
    let name = match subscription.filter() {
        Some(filter) => format!("{}: {filter}", subscription.name()),
        None => format!("To the {}", node.name()),
    };
    let pause_button = match (pause, props.world.settings().delivery) {
        (Some(_), _) => button("Resume", Action::ResumeApply, "small"),
        (None, Delivery::Automatic) => button("Hold back", Action::PauseApply(Pause::Stall), "small quiet"),
        (None, Delivery::Manual) => button("Disable", Action::PauseApply(Pause::Disable), "small quiet"),
    };
    html! {
        <div class={classes!("lane", tone(node.other()), (node == Node::Publisher).then_some("back"))} role="group"
            aria-label={name.clone()}>
            <div class="row">
                <strong>{name}</strong>
                for (_, state, tone) in states.into_iter().filter(|state| state.0) {
                    <span class={classes!("badge", tone)}>{state}</span>
                }
                <span class="row">
                    if is_stuck {
                        {button("SKIP", Action::SkipFailedTransaction, "small")}
                    } else if !in_flight.is_empty() && pause != Some(Pause::Disable) {
                        {button("Deliver", Action::Deliver, "small")}
                    }
                    if !is_stuck || pause.is_some() { {pause_button} }
                </span>
            </div>
            {for in_flight.iter().take(MOST_SHOWN).map(transaction)}
            if in_flight.len() > MOST_SHOWN {
                <p class="muted">{format!("and {} more", in_flight.len() - MOST_SHOWN)}</p>
            } else if in_flight.is_empty() && !is_split {
                <p class="muted">{"Nothing in flight."}</p>
            }
        </div>
    }
}

fn transaction(transaction: &InFlight) -> Html {
    html! {
        <ul class="in-flight code">
            for (_, change, outcome) in &transaction.changes {
                <li>
                    {change.to_string()}
                    if *outcome != Outcome::Pending {
                        {" "}<span class="badge tone-bad">{outcome.name().replace('_', " ")}</span>
                    }
                </li>
            }
        </ul>
    }
}

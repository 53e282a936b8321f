//! What the last step did.

use pghorizon_rows::{Entry, Event, Node, World};
use yew::prelude::*;

const MOST_SHOWN: usize = 12;

fn entries(world: &World) -> impl Iterator<Item = &Entry> {
    world.last_step().into_iter().flat_map(|step| world.journal_of(step)).take(MOST_SHOWN)
}

/// The error that a node's apply is stuck on, where that came before the last step.
fn standing_error(world: &World, node: Node) -> Option<&Entry> {
    let is_error = |entry: &&Entry| {
        entry.node == node && matches!(&entry.event, Event::Conflict { conflict, .. } if conflict.kind.is_error())
    };
    let is_stuck = world.server(node).subscriptions().iter().any(|subscription| subscription.is_stuck());
    world.journal().iter().rfind(is_error).filter(|_| is_stuck && !entries(world).any(|entry| is_error(&entry)))
}

fn shown(world: &World) -> impl Iterator<Item = &Entry> {
    Node::ALL.iter().filter_map(|&node| standing_error(world, node)).chain(entries(world))
}

/// Each conflict in plain words.
pub fn conflicts(world: &World) -> Html {
    let card = |entry: &Entry| {
        let Event::Conflict { conflict, .. } = &entry.event else { return None };
        let kind = conflict.kind;
        Some(html! {
            <div class={classes!("note", "conflict", if kind.is_error() { "tone-bad" } else { "tone-warn" })}>
                <p><strong class="code toned">{kind.name()}</strong>{format!(" on the {}. {}", entry.node.name(), kind.meaning())}</p>
                if let Some(answer) = conflict.put_back() {
                    <p><strong>{"Put the row back? "}</strong>{answer}</p>
                }
            </div>
        })
    };
    shown(world).filter_map(card).collect()
}

/// What the servers logged and did.
pub fn last_step(world: &World, publisher_alone: bool) -> Html {
    let line = |entry: &Entry| {
        let line = world.describe(entry);
        let class = match &entry.event {
            Event::Conflict { conflict, .. } => {
                return html! { <pre>{format!("{line}\nDETAIL:  {}", conflict.log_detail())}</pre> };
            }
            Event::Refused(_) | Event::NotSent { .. } => "note tone-bad",
            Event::Retention { .. } | Event::Vacuumed { .. } => "note",
            _ => "muted",
        };
        html! { <p {class}>{line}</p> }
    };
    let is_settled = Node::ALL.iter().all(|&node| world.count_in_flight(node) == 0);
    html! {
        <div class="happened" aria-live="polite">
            for warning in world.setup_warnings().into_iter().take(1) { <p class="note tone-warn">{warning}</p> }
            {for shown(world).filter(|entry| !publisher_alone || entry.node == Node::Publisher).map(line)}
            if is_settled && !world.nodes_equal() {
                <p class="muted">{"No change is left to apply, and the two servers' rows differ."}</p>
            }
        </div>
    }
}

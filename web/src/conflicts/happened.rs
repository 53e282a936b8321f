//! What the last step did, with each conflict explained.

use pghorizon_rows::{Entry, Event, Node, World};
use yew::prelude::*;

const MOST_SHOWN: usize = 12;

pub fn last_step(world: &World, publisher_alone: bool) -> Html {
    let entries = world.last_step().map_or(&[][..], |step| world.journal_of(step));
    let entries = entries.iter().filter(|entry| !publisher_alone || entry.node == Node::Publisher);
    let is_settled = Node::ALL
        .iter()
        .all(|&node| (0..world.server(node).subscriptions().len()).all(|part| world.in_flight(node, part).is_empty()));
    html! {
        <div class="happened" aria-live="polite">
            for warning in world.setup_warnings().into_iter().take(1) { <p class="note tone-warn">{warning}</p> }
            {for entries.take(MOST_SHOWN).map(|entry| self::entry(world, entry))}
            if is_settled && !world.nodes_equal() {
                <p class="muted">{"Nothing is in flight, and the nodes differ."}</p>
            }
        </div>
    }
}

fn entry(world: &World, entry: &Entry) -> Html {
    let line = world.describe(entry);
    let class = match &entry.event {
        Event::Conflict { conflict, .. } => {
            let kind = conflict.kind;
            return html! {
                <div class={classes!("note", "conflict", if kind.is_error() { "tone-bad" } else { "tone-warn" })}>
                    <p><strong class="code toned">{kind.name()}</strong>{" "}{kind.meaning()}</p>
                    if let Some(answer) = conflict.put_back() {
                        <p><strong>{"Put the row back? "}</strong>{answer}</p>
                    }
                    <pre>{format!("{line}\nDETAIL:  {}", conflict.log_detail())}</pre>
                </div>
            };
        }
        Event::Refused(_) | Event::NotSent { .. } => "note tone-bad",
        Event::Retention { .. } | Event::Vacuumed { .. } => "note",
        _ => "muted",
    };
    html! { <p {class}>{line}</p> }
}

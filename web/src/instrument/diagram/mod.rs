//! The servers and subscriptions of a run, as they stand at one time.

mod draw;
mod input;
mod layout;
mod server;
mod subscription;
mod wires;

use pghorizon_analysis::{LagUnit, Report};
use pghorizon_playground::Part;
use pghorizon_playground::names::server_tone;
use pghorizon_scenario::Section;
use pghorizon_sim::Model;
use pghorizon_sim::model::Server;
use yew::prelude::*;

use self::draw::path;
use self::input::Input;
use self::layout::Layout;
use crate::browser::is_narrow;
use crate::ui::{Shared, Tone, use_listener};

/// What the visitor did to the diagram.
pub enum Gesture {
    Select(Option<Part>),
    Remove(Part),
    /// From one node to another, by name.
    Connect(String, String),
}

#[derive(Properties, PartialEq)]
pub struct Props {
    pub report: Shared<Report>,
    /// The moment of its values.
    pub shown_s: f64,
    /// The moment of the dots that move.
    pub t_s: f64,
    #[prop_or_default]
    pub selection: Option<Part>,
    /// Without it the diagram is only a picture.
    #[prop_or_default]
    pub ongesture: Option<Callback<Gesture>>,
}

struct Scene<'a> {
    report: &'a Report,
    t_s: f64,
    index: usize,
    /// The reading that the dots are at, and how far they are through its interval.
    motion: (usize, f64),
    lag_unit: LagUnit,
}

#[derive(Clone, Copy, PartialEq)]
enum Target {
    Node(usize),
    Standby(usize),
    Workload(usize),
    Subscription(usize),
    /// Where a node's subscriptions start.
    Port(usize),
}

struct Card {
    target: Target,
    tone: Tone,
    /// Its values in words, for screen readers.
    state: String,
    body: Vec<Html>,
}

impl Target {
    fn part(self, model: &Model) -> Part {
        let (section, name) = match self {
            Self::Node(node) | Self::Port(node) => (Section::Node, &model.nodes[node].name),
            Self::Standby(standby) => (Section::Standby, &model.standbys[standby].name),
            Self::Workload(workload) => (Section::Workload, &model.workloads[workload].name),
            Self::Subscription(subscription) => (Section::Subscription, &model.subscriptions[subscription].name),
        };
        Part::new(section, name)
    }

    fn label(self, model: &Model) -> String {
        match self {
            Self::Node(node) => format!("Server {}", model.nodes[node].name),
            Self::Port(node) => format!("Connect {} to a subscriber", model.nodes[node].name),
            Self::Standby(standby) => format!("Standby {}", model.standbys[standby].name),
            Self::Workload(workload) => format!("Workload {}", model.workloads[workload].name),
            Self::Subscription(index) => {
                let feed = &model.subscriptions[index];
                format!(
                    "Subscription {}, from {} to {}",
                    feed.name, model.nodes[feed.from].name, model.nodes[feed.to].name
                )
            }
        }
    }
}

#[component]
pub fn Diagram(props: &Props) -> Html {
    let narrow = use_state_eq(is_narrow);
    let on_resize = use_callback(narrow.setter(), |_: Event, narrow| narrow.set(is_narrow()));
    use_listener("resize", on_resize);
    let layout = use_memo((props.report.clone(), *narrow), |(report, is_narrow)| match is_narrow {
        true => Layout::narrow(report.model()),
        false => Layout::new(report.model()),
    });
    let (lag_unit, frame) = (*use_memo(props.report.clone(), |report| LagUnit::of(report)), use_node_ref());
    use_effect_with((props.selection.clone(), frame.clone()), |(_, frame)| scroll_to_selection(frame));
    // The node that a subscription is being drawn from.
    let source = use_state_eq(|| None::<usize>);
    let grabbed = use_mut_ref(|| None);
    use_effect_with((props.report.clone(), source.setter()), |(_, source)| source.set(None));

    let (report, model) = (&*props.report, props.report.model());
    let [index, moving] = [props.shown_s, props.t_s].map(|t_s| report.index_at(t_s));
    let motion = (moving, (1.0 - (report.run.t_s[moving] - props.t_s) / report.interval_s).clamp(0.0, 1.0));
    let scene = Scene { report, t_s: report.run.t_s[index], index, motion, lag_unit };
    let editable = props.ongesture.is_some();
    let cards = cards(&scene, &layout, editable);

    let input = Shared::new(Input {
        report: props.report.clone(),
        targets: cards.iter().map(|card| card.target).collect(),
        source: source.clone(),
        grabbed,
        emit: props.ongesture.clone().unwrap_or_default(),
    });
    let [down, up, click, key] = [(); 4].map(|()| input.clone());
    let drawn = cards.into_iter().enumerate().map(|(order, Card { target, tone, state, body })| {
        let chosen = match target {
            Target::Port(node) => *source == Some(node),
            _ => props.selection.as_ref() == Some(&target.part(model)),
        };
        let label = target.label(model);
        html! {
            <g class={classes!("part", tone.class())} data-card={order.to_string()} aria-label={label.clone()}
                aria-description={state} role={if editable { "button" } else { "img" }}
                tabindex={editable.then_some("0")} aria-pressed={editable.then(|| chosen.to_string())}>
                <title>{label}</title>
                {for body}
            </g>
        }
    });
    let drawing = source.and_then(|node| model.nodes.get(node));
    html! {
        <div ref={frame} class={classes!("diagram", layout.is_narrow.then_some("narrow"), (layout.columns > 2).then_some("wide"), (layout.columns > 3).then_some("long"), drawing.map(|_| "connecting"))}
            tabindex={(!editable && model.nodes.len() > 2).then_some("0")}>
            <svg viewBox={format!("0 0 {} {:.1}", layout.width, layout.height)} width={format!("{}rem", layout.width / 16.0)}
                role="group" aria-label="Diagram"
                onmousedown={move |event: MouseEvent| down.grab(&event)} onmouseup={move |event: MouseEvent| up.release(&event)}
                onclick={move |event: MouseEvent| click.choose(&event)} onkeydown={move |event| key.press(&event)}>
                <g>for index in 0..model.subscriptions.len() { {wires::of_subscription(&scene, &layout, index)} }</g>
                <g>for standby in 0..model.standbys.len() { {wires::of_standby(model, &layout, standby)} }</g>
                {for drawn}
            </svg>
            <p class="diagram-hint" role="status">
                if let Some(node) = drawing { {format!("Choose the server that subscribes to {}.", node.name)} }
            </p>
        </div>
    }
}

/// Scrolls the diagram, and not the page, until the selected card is in sight.
fn scroll_to_selection(frame: &NodeRef) {
    let Some(frame) = frame.cast::<web_sys::Element>() else { return };
    let Ok(Some(card)) = frame.query_selector("[aria-pressed=true]") else { return };
    let (inner, outer) = (card.get_bounding_client_rect(), frame.get_bounding_client_rect());
    let beyond = |before: f64, after: f64| before.min(0.0) + after.max(0.0);
    frame.scroll_by_with_x_and_y(
        beyond(inner.left() - outer.left(), inner.right() - outer.right()),
        beyond(inner.top() - outer.top(), inner.bottom() - outer.bottom()),
    );
}

fn cards(scene: &Scene, layout: &Layout, with_ports: bool) -> Vec<Card> {
    let model = scene.report.model();
    let mut cards = Vec::new();
    for (node, &frame) in layout.nodes.iter().enumerate() {
        cards.extend(server::cards(scene, Server::Node(node), frame));
        if with_ports && model.nodes.len() > 1 {
            let (x, y) = (frame.right() - 13.0, frame.y + 13.0);
            let ring =
                |class, radius: f64| path(class, format!("M{x} {:.1}a{radius} {radius} 0 1 0 .01 0z", y - radius));
            let body = vec![
                ring("reach", 12.0),
                ring("port", 7.5),
                path("arrow", format!("M{x} {y:.1}m-3.5 0h7m-3-3 3 3-3 3")),
            ];
            let tone = server_tone(model, Server::Node(node));
            cards.push(Card { target: Target::Port(node), tone, state: String::new(), body });
        }
    }
    for (standby, &frame) in layout.standbys.iter().enumerate() {
        cards.extend(server::cards(scene, Server::Standby(standby), frame));
    }
    for (index, (feed, &frame)) in model.subscriptions.iter().zip(&layout.subscriptions).enumerate() {
        cards.push(subscription::card(scene, index, frame, layout.nodes[feed.to].x < layout.nodes[feed.from].x));
    }
    cards
}

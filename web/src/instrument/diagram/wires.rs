//! The wires between cards.

use pghorizon_playground::names::{server_tone, subscription_tone};
use pghorizon_sim::Model;
use pghorizon_sim::model::Server;
use pghorizon_sim::output::SubscriptionReading;
use yew::prelude::*;

use super::Scene;
use super::draw::{Frame, Shapes, path};
use super::layout::Layout;
use super::server::PORT_Y;
use super::subscription::{applied_rows, travel};
use crate::ui::Tone;

/// The wires to and from a subscription's card. Their dots move as changes are published and as they are applied.
pub fn of_subscription(scene: &Scene, layout: &Layout, index: usize) -> Html {
    let model = scene.report.model();
    let subscription = &model.subscriptions[index];
    let (from, card, to) =
        (layout.nodes[subscription.from], layout.subscriptions[index], layout.nodes[subscription.to]);
    let port_y = |frame: Frame| frame.y + PORT_Y;
    let ends = match to.x < from.x {
        _ if layout.is_narrow => [from.right(), card.x, card.x, to.right()],
        true => [from.x, card.right(), card.x, to.right()],
        false => [from.right(), card.x, card.right(), to.x],
    };
    // Wires that go opposite ways meet a card apart.
    let [leaves, enters, goes_on, arrives] = match to.x < from.x {
        _ if layout.is_narrow => [14.0, -22.0, 22.0, 0.0],
        true => [12.0, 0.0, 0.0, 12.0],
        false => [0.0; 4],
    };
    let wire = |start, end, tone: Tone, rows: fn(&SubscriptionReading) -> f64| {
        let mut line = Shapes::default();
        line.wire(start, end);
        let d = line.data();
        html! {
            <g class={tone.class()}>
                {path("wire", d.clone())}
                <path class="flow" {d} stroke-dashoffset={format!("{:.1}", -travel(scene, index, rows))} />
            </g>
        }
    };
    let (publisher, own) = (server_tone(model, Server::Node(subscription.from)), subscription_tone(model, index));
    let (tip_x, tip_y, back) = (ends[3], port_y(to) + arrives, if ends[3] < ends[2] { 6 } else { -6 });
    html! {
        <g class={own.class()}>
            {wire((ends[0], port_y(from) + leaves), (ends[1], port_y(card) + enters), publisher, |reading| reading.published_rows)}
            {wire((ends[2], port_y(card) + goes_on), (tip_x, tip_y), own, applied_rows)}
            {path("fill", format!("M{tip_x:.1} {tip_y:.1}l{back} -4.5v9z"))}
        </g>
    }
}

pub fn of_standby(model: &Model, layout: &Layout, standby: usize) -> Html {
    let (primary, frame) = (layout.nodes[model.standbys[standby].of], layout.standbys[standby]);
    let d = format!("M{} {:.1}V{:.1}H{}", primary.x + 4.0, primary.y + primary.height - 2.0, frame.middle(), frame.x);
    html! { <g class={server_tone(model, Server::Standby(standby)).class()}>{path("wire", d)}</g> }
}

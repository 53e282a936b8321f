//! The card of a node or a standby, and of each workload on it.

use pghorizon_analysis::{Holder, Horizon};
use pghorizon_playground::names::{is_left_out, server_name, server_tone, workloads_on};
use pghorizon_sim::Model;
use pghorizon_sim::model::Server;
use pghorizon_sim::output::NodeReading;

use super::draw::{Frame, PAD, Shapes, fitted, panel, text};
use super::{Card, Scene};
use crate::ui::Unit;

pub const WIDTH: f64 = 118.0;
/// How far below a card's top its wires meet it.
pub const PORT_Y: f64 = 46.0;
const HEAD: f64 = 25.0;
const WORKLOAD: f64 = 42.0;
const REMARK: f64 = 12.0;
const FOOT: f64 = 36.0;

pub fn height(model: &Model, server: Server) -> f64 {
    HEAD + workloads_on(model, server).map(|workload| workload_height(model, workload)).sum::<f64>() + FOOT
}

fn workload_height(model: &Model, workload: usize) -> f64 {
    if is_left_out(model, workload) { WORKLOAD + REMARK } else { WORKLOAD }
}

/// The server's own card, then its workloads'.
pub fn cards(scene: &Scene, server: Server, frame: Frame) -> Vec<Card> {
    let (model, run) = (scene.report.model(), &scene.report.run);
    let name = server_name(model, server);
    let (part, outline, [state, detail], alarmed) = match server {
        Server::Node(node) if model.nodes[node].is_consumer => {
            (super::Target::Node(node), "outline", ["a consumer", "not PostgreSQL"].map(String::from), false)
        }
        Server::Node(node) => {
            let reading = &run.nodes[node][scene.index];
            (
                super::Target::Node(node),
                "outline",
                horizon(&Horizon::at(scene.report, node, scene.t_s), reading),
                reading.running == 0.0,
            )
        }
        Server::Standby(standby) => {
            let reading = &run.standbys[standby][scene.index];
            let state = match (reading.slot_lost > 0.0, reading.connected > 0.0) {
                (true, _) => "slot lost".to_owned(),
                (_, false) => "disconnected".to_owned(),
                _ => format!("{} behind", Unit::Seconds.show(reading.replay_lag_s)),
            };
            let detail = match reading.feedback_xmin > 0.0 {
                true => format!("xmin {} old", Unit::Seconds.show(reading.feedback_age_s)),
                false => "holds no xmin".to_owned(),
            };
            (super::Target::Standby(standby), "outline standby", [state, detail], reading.connected == 0.0)
        }
    };
    let body = vec![
        panel(outline, frame),
        text("name", frame, 17.0, &fitted(model, name, (frame.width - 4.0 * PAD) / 1.2)),
        text(if alarmed { "alarm" } else { "figure" }, frame, frame.height - 21.0, &state),
        text("aside", frame, frame.height - 8.0, &detail),
    ];
    let own = Card { target: part, tone: server_tone(model, server), state: format!("{state}, {detail}"), body };
    let mut y = frame.y + HEAD;
    let workloads = workloads_on(model, server).map(|workload| {
        let height = workload_height(model, workload);
        y += height;
        workload_card(
            scene,
            workload,
            Frame { x: frame.x + 3.0, y: y - height, width: frame.width - 6.0, height: height - 3.0 },
        )
    });
    [own].into_iter().chain(workloads).collect()
}

fn horizon(horizon: &Horizon, reading: &NodeReading) -> [String; 2] {
    match &horizon.holder {
        _ if reading.running == 0.0 => ["stopped".to_owned(), "the disk is full".to_owned()],
        Some(holder) if horizon.is_held() => {
            let by = match holder {
                Holder::ConflictSlot { .. } => "conflict slot",
                Holder::StandbyFeedback { .. } => "standby",
                Holder::Snapshot => "snapshot",
                Holder::OpenTransaction => "transaction",
                Holder::InitialCopy => "initial copy",
            };
            [format!("xmin {} old", Unit::Seconds.show(horizon.age_s)), format!("by {by}")]
        }
        _ if reading.retained_wal_bytes < 1.0 => ["xmin is current".to_owned(), "no WAL kept".to_owned()],
        _ => ["xmin is current".to_owned(), format!("{} WAL kept", Unit::Bytes.show(reading.retained_wal_bytes))],
    }
}

/// Its bar is its TPS against the most that it reaches, with retention or without.
fn workload_card(scene: &Scene, workload: usize, frame: Frame) -> Card {
    let (model, report) = (scene.report.model(), scene.report);
    let tps = report.run.workloads[workload][scene.index].tps;
    let unretained = report.baseline.as_ref().map_or(0.0, |run| run.workloads[workload][scene.index].tps);
    let most = report.run.workloads[workload].iter().fold(unretained, |most, reading| reading.tps.max(most));
    let bar = |class, share: f64| {
        let mut bar = Shapes::default();
        bar.rectangle(frame.x + PAD - 3.0, frame.y + 32.0, (frame.width - 2.0 * PAD + 6.0) * share, 3.0);
        bar.html(class)
    };
    let (mut state, inset) = (Unit::Tps.show(tps), Frame { x: frame.x - 3.0, ..frame });
    let mut body = vec![
        panel("well", frame),
        text("aside", inset, 13.0, &fitted(model, &model.workloads[workload].name, frame.width - 2.0 * PAD)),
        text("figure large", inset, 27.5, &state),
        bar("track", 1.0),
        bar("fill", if most > 0.0 { tps / most } else { 0.0 }),
    ];
    if is_left_out(model, workload) {
        body.push(text("remark", inset, 46.5, "not replicated"));
        state += ", not replicated";
    }
    let tone = server_tone(model, model.workloads[workload].server);
    Card { target: super::Target::Workload(workload), tone, state, body }
}

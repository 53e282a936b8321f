//! The card of a subscription: a lane for each subscription of its split, with the backlog queued before its workers.

use pghorizon_analysis::words::plural;
use pghorizon_playground::names::subscription_tone;
use pghorizon_sim::Model;
use pghorizon_sim::output::{Kind, Occurrence, Stall, Subject, SubscriptionReading};
use yew::prelude::*;

use super::draw::{Frame, PAD, Shapes, fitted, panel, text};
use super::{Card, Scene, Target};

pub const WIDTH: f64 = 132.0;
const HEAD: f64 = 25.0;
const FOOT: f64 = 49.0;
const MOST_LANES: usize = 16;
/// From one worker's square to the next.
const WORKER: f64 = 10.5;
const MOST_WORKER_COLUMNS: usize = 5;
/// A backlog fills its lane at the run's peak, or at this much input if that is more.
const FULL_LANE_S: f64 = 30.0;
/// How far the dots on a wire travel while the whole run's changes pass.
const TRAVEL: f64 = 1200.0;

/// The lanes of a card.
#[derive(Clone, Copy)]
struct Lanes {
    /// From the top of the card.
    top: f64,
    count: usize,
    pitch: f64,
}

impl Lanes {
    /// A scenario's only subscription keeps one size, so that nothing moves while its split is dragged. Where there are
    /// several, each leaves room to name its publisher and its subscriber.
    fn new(model: &Model, index: usize) -> Self {
        let count = (model.subscriptions[index].split.parts as usize).min(MOST_LANES);
        match model.subscriptions.len() {
            1 => Self { top: HEAD, count, pitch: 64.0 / count as f64 },
            _ => Self { top: HEAD + 12.0, count, pitch: (15.0 / count as f64).max(4.0) },
        }
    }
}

pub fn height(model: &Model, index: usize) -> f64 {
    let lanes = Lanes::new(model, index);
    lanes.top + lanes.count as f64 * lanes.pitch + FOOT
}

pub fn card(scene: &Scene, index: usize, frame: Frame, leftward: bool) -> Card {
    let (model, run) = (scene.report.model(), &scene.report.run);
    let (subscription, whole) = (&model.subscriptions[index], &run.subscriptions[index][scene.index]);
    let parts: Vec<_> = match run.parts[index].as_slice() {
        [] => vec![whole],
        parts => parts.iter().map(|readings| &readings[scene.index]).collect(),
    };
    let full_txns = run.totals.peak_lag_txns[index].max(FULL_LANE_S * whole.published_tps).max(1.0);
    let split = if parts.len() > 1 { format!("split {}", parts.len()) } else { String::new() };
    let lag = match whole.lag_s >= 1.0 {
        true => format!("{} behind", scene.lag_unit.show(whole)),
        false => "no backlog".to_owned(),
    };
    let (activity, stalled) = activity(whole, parts.len(), run.timelines.workers[index].at(scene.t_s).stall());
    let retention = retention(scene, index, whole);

    let name_width = (WIDTH - 2.0 * PAD - 6.0 * split.len() as f64) / 1.15;
    let mut body = vec![
        panel("outline", frame),
        text("name", frame, 17.0, &fitted(model, &subscription.name, name_width)),
        text("aside end", frame, 17.0, &split),
        text("figure", frame, frame.height - 34.0, &lag),
        text(if stalled { "alarm" } else { "aside" }, frame, frame.height - 21.0, &activity),
        text("aside", frame, frame.height - 8.0, retention),
    ];
    if model.subscriptions.len() > 1 {
        let [from, to] = [subscription.from, subscription.to].map(|node| fitted(model, &model.nodes[node].name, 55.0));
        body.push(text("aside", frame, 30.0, &format!("{from} → {to}")));
    }
    body.extend(draw_lanes(
        Lanes::new(model, index),
        &parts,
        frame,
        full_txns,
        travel(scene, index, applied_rows),
        leftward,
    ));
    let tone = subscription_tone(model, index);
    Card { target: Target::Subscription(index), tone, state: format!("{lag}, {activity}, {retention}"), body }
}

fn workers(reading: &SubscriptionReading) -> usize {
    (reading.leaders + reading.parallel_workers + reading.sync_workers) as usize
}

/// What its workers do, and whether that is cause for alarm.
fn activity(whole: &SubscriptionReading, parts: usize, stall: Option<Stall>) -> (String, bool) {
    let fault = match stall {
        _ if whole.slot_lost > 0.0 => Some("slot lost"),
        Some(Stall::Failing | Stall::FailingForGood) => Some("apply keeps failing"),
        Some(Stall::DisabledByError) => Some("disabled by an error"),
        Some(Stall::TimingOut) => Some("keeps timing out"),
        Some(Stall::Locked) => Some("waits for a lock"),
        Some(Stall::CommitHangs) => Some("its commit hangs"),
        _ => None,
    };
    if let Some(fault) = fault {
        (fault.to_owned(), true)
    } else if whole.leaders == 0.0 {
        ("no worker".to_owned(), true)
    } else if whole.leaders < parts as f64 {
        (format!("{} of {parts} running", whole.leaders), true)
    } else if whole.tables_pending > 0.0 {
        (format!("{} to copy", plural(whole.tables_pending, "table")), false)
    } else if whole.parallel_workers > 0.0 {
        let leaders = if parts == 1 { "leader".to_owned() } else { parts.to_string() };
        (format!("{leaders} + {}", plural(whole.parallel_workers, "worker")), false)
    } else {
        (format!("{}, {:.0}% busy", plural(whole.leaders, "worker"), 100.0 * whole.busy_workers / whole.leaders), false)
    }
}

fn retention(scene: &Scene, index: usize, whole: &SubscriptionReading) -> &'static str {
    let is_stop = |occurrence: &Occurrence| {
        occurrence.kind == Kind::RetentionStopped
            && matches!(occurrence.subject, Subject::Part { subscription, .. } if subscription == index)
    };
    let mut past = scene.report.run.occurrences.iter().take_while(|occurrence| occurrence.t_s <= scene.t_s);
    let model = scene.report.model();
    if model.nodes[model.subscriptions[index].to].is_consumer {
        "feeds a consumer"
    } else if whole.retaining > 0.0 {
        "retains dead rows"
    } else if past.any(is_stop) {
        "retention stopped"
    } else {
        "retention off"
    }
}

fn draw_lanes(
    lanes: Lanes,
    parts: &[&SubscriptionReading],
    frame: Frame,
    full_txns: f64,
    travel: f64,
    leftward: bool,
) -> [Html; 4] {
    let (cell, gap) = (WORKER.min(lanes.pitch), if lanes.pitch < WORKER { 1.25 } else { 2.0 });
    let (rows, room) = ((lanes.pitch / cell) as usize, WIDTH - 2.0 * PAD);
    let most_workers = parts.iter().map(|part| workers(part)).max().unwrap_or(0);
    let columns = most_workers.div_ceil(rows).clamp(1, MOST_WORKER_COLUMNS);
    let (track, side) = (room - WORKER * columns as f64 - 1.0, WORKER - 2.0);
    let [mut tracks, mut backlogs, mut waiting, mut busy] = <[Shapes; 4]>::default();
    // Places are measured from the publisher's end of the lane.
    let draw = |shapes: &mut Shapes, along: f64, y: f64, width: f64, height: f64| {
        shapes.rectangle(frame.x + PAD + if leftward { room - along - width } else { along }, y, width, height - gap);
    };
    for (row, part) in parts.iter().take(lanes.count).enumerate() {
        let y = frame.y + lanes.top + lanes.pitch * row as f64;
        let backlog = track * (part.lag_txns / full_txns).min(1.0);
        draw(&mut tracks, 0.0, y, track, lanes.pitch);
        // It starts at the workers, so that its dashes stay in step as it grows.
        let [head, tail] =
            [track, track - backlog].map(|along| frame.x + PAD + if leftward { room - along } else { along });
        let middle = y + (lanes.pitch - gap) / 2.0;
        backlogs.wire((head, middle), (tail, middle));
        let shown = workers(part).min(rows * columns);
        let at_work = (part.busy_workers + part.sync_workers) * shown as f64 / workers(part).max(1) as f64;
        let top = y + (lanes.pitch - cell * shown.min(rows) as f64) / 2.0;
        for worker in 0..shown {
            let (along, y) = (track + 3.0 + WORKER * (worker / rows) as f64, top + cell * (worker % rows) as f64);
            draw(&mut waiting, along, y, side, cell);
            draw(&mut busy, along, y, side * (at_work - worker as f64).clamp(0.0, 1.0), cell);
        }
    }
    let [thickness, offset] = [lanes.pitch - gap, travel / 4.0].map(|length| format!("{length:.1}"));
    let backlogs =
        html! { <path class="backlog" d={backlogs.data()} stroke-width={thickness} stroke-dashoffset={offset} /> };
    [tracks.html("track"), backlogs, waiting.html("worker"), busy.html("fill")]
}

pub fn applied_rows(reading: &SubscriptionReading) -> f64 {
    reading.published_rows - reading.pending_rows
}

/// How far something has moved that moves with these rows.
pub fn travel(scene: &Scene, index: usize, rows: fn(&SubscriptionReading) -> f64) -> f64 {
    let readings = &scene.report.run.subscriptions[index];
    let total = readings.last().map_or(0.0, |last| last.published_rows).max(1.0);
    let (at, fraction) = scene.motion;
    let before = at.checked_sub(1).map_or(0.0, |before| rows(&readings[before]));
    (before + fraction * (rows(&readings[at]) - before)) / total * TRAVEL
}

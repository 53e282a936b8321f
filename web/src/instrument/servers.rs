//! How servers are named and coloured, alike in the diagram and the charts.

use pghorizon_sim::Model;
use pghorizon_sim::model::Server;
use pghorizon_sim::output::NodeReading;

use crate::ui::Tone;

/// Something that can hold a node's horizon back.
pub struct Holder {
    pub label: &'static str,
    /// Its name in a report's series.
    pub metric: &'static str,
    pub age_s: fn(&NodeReading) -> f64,
}

pub const HOLDERS: [Holder; 4] = [
    Holder { label: "conflict slot", metric: "conflict_slot_age_s", age_s: |reading| reading.conflict_slot_age_s },
    Holder { label: "standby", metric: "feedback_age_s", age_s: |reading| reading.feedback_age_s },
    Holder { label: "snapshot", metric: "snapshot_age_s", age_s: |reading| reading.snapshot_age_s },
    Holder { label: "initial copy", metric: "copy_age_s", age_s: |reading| reading.copy_age_s },
];

pub fn server_tone(model: &Model, server: Server) -> Tone {
    match server {
        Server::Node(node) => Tone::Server(node),
        Server::Standby(standby) => Tone::Server(model.nodes.len() + standby),
    }
}

pub fn server_name(model: &Model, server: Server) -> &str {
    match server {
        Server::Node(node) => &model.nodes[node].name,
        Server::Standby(standby) => &model.standbys[standby].name,
    }
}

pub fn workloads_on(model: &Model, server: Server) -> impl Iterator<Item = usize> {
    (0..model.workloads.len()).filter(move |&workload| model.workloads[workload].server == server)
}

/// At most this many letters, for places where the browser cannot cut text short itself.
pub fn shortened(name: &str, letters: usize) -> String {
    match name.chars().count() > letters {
        true => name.chars().take(letters.saturating_sub(1)).chain(['…']).collect(),
        false => name.to_owned(),
    }
}

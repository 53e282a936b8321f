//! What the servers did, by name.

use pghorizon_sim::Model;
use pghorizon_sim::output::{Kind, Occurrence, StopCause, Subject};
use serde::Serialize;

use crate::views::part_name;
use crate::{Report, path};

/// Something that the servers did at one instant.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Event {
    pub t_s: f64,
    /// Such as `retention_stopped`.
    pub kind: &'static str,
    /// Such as `subscription.feed`.
    pub subject: String,
    /// Which subscription of a split, counted from 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub part: Option<usize>,
    /// The same in words.
    pub text: String,
}

impl Report {
    /// In order of time.
    pub fn events(&self) -> Vec<Event> {
        self.run.occurrences.iter().map(|occurrence| Event::new(self.model(), occurrence)).collect()
    }
}

impl Event {
    pub fn new(model: &Model, occurrence: &Occurrence) -> Self {
        let (section, name, part) = match occurrence.subject {
            Subject::Node(node) => ("node", &model.nodes[node].name, None),
            Subject::Standby(standby) => ("standby", &model.standbys[standby].name, None),
            Subject::Part { subscription, part } => {
                let subscription = &model.subscriptions[subscription];
                ("subscription", &subscription.name, (subscription.split.parts > 1).then_some(part))
            }
        };
        let who = match occurrence.subject {
            Subject::Node(_) => format!("server {name}"),
            Subject::Standby(_) => format!("standby {name}"),
            Subject::Part { subscription, part } => {
                let subscription = &model.subscriptions[subscription];
                match subscription.split.parts {
                    1 => format!("subscription {name}"),
                    // Real names count from 0, but charts and pictures count from 1.
                    parts => format!("subscription {} ({} of {parts})", part_name(subscription, part), part + 1),
                }
            }
        };
        let Occurrence { t_s, kind, .. } = *occurrence;
        Self { t_s, kind: kind.name(), subject: path::of(section, name), part, text: describe(kind, &who) }
    }
}

/// `who` is the subject with its kind, such as `subscription feed`.
fn describe(kind: Kind, who: &str) -> String {
    match kind {
        Kind::RetentionStopped => format!("Retention stops for {who}"),
        Kind::RetentionResumed => format!("Retention resumes for {who}"),
        Kind::WorkerStarted => format!("The apply worker of {who} starts"),
        Kind::WorkerStopped(cause) => {
            let why = match cause {
                StopCause::Disabled => "the subscription is disabled",
                StopCause::Dropped => "the subscription is dropped",
                StopCause::Crashed => "it crashed",
                StopCause::ConnectionLost => "the connection is lost",
                StopCause::TimedOut => "wal_receiver_timeout has passed",
                StopCause::Restarted => "it must restart",
                StopCause::ApplyError => "a transaction fails",
                StopCause::SlotInvalidated | StopCause::SlotUnusable => "its slot is lost",
                StopCause::NoXids => "the subscriber has run out of transaction IDs",
            };
            format!("The apply worker of {who} stops: {why}")
        }
        Kind::Starved(pool) => format!("A worker of {who} cannot start: {} is too low", pool.setting()),
        Kind::SyncFinished => format!("All tables of {who} are ready"),
        Kind::SlotLost(_) => format!("The slot of {who} is lost"),
        Kind::CopySlotLost(_) => format!("The slot of a table sync worker of {who} is lost"),
        Kind::CopyTimedOut(timeout) => format!("{} cancels a table copy of {who}", timeout.setting()),
        Kind::SenderTimedOut => format!("wal_sender_timeout ends the walsender of {who}"),
        Kind::DisabledByError => format!("disable_on_error disables {who}"),
        Kind::Skipped => format!("The failing transaction of {who} is skipped"),
        Kind::XidsRanOut => format!("Writes stop on {who} to avoid wraparound"),
        Kind::WritesResumed => format!("Writes resume on {who}"),
        Kind::DiskFull => format!("The disk of {who} is full"),
        Kind::StandbyConnected => format!("The walreceiver of {who} connects"),
        Kind::StandbyDisconnected => format!("The walreceiver of {who} disconnects"),
        Kind::QueryCancelled => format!("Replay cancels a query on {who}"),
    }
}

/// `The disk of server pub fills`, or `The slot of subscription feed is lost`.
pub(crate) fn loss_in_words(model: &Model, loss: &Occurrence) -> String {
    match loss.subject {
        Subject::Node(node) if loss.kind == Kind::XidsRanOut => {
            format!("Writes on server {} stop", model.nodes[node].name)
        }
        Subject::Part { subscription, .. } if matches!(loss.kind, Kind::CopySlotLost(_)) => {
            format!(
                "The slot of a table sync worker of subscription {} is lost",
                model.subscriptions[subscription].name
            )
        }
        Subject::Node(node) => format!("The disk of server {} fills", model.nodes[node].name),
        Subject::Standby(standby) => format!("The slot of standby {} is lost", model.standbys[standby].name),
        Subject::Part { subscription, .. } => {
            format!("The slot of subscription {} is lost", model.subscriptions[subscription].name)
        }
    }
}

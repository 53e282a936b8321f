//! A scenario's events, as a timeline lists them.

use crate::draft::{Change, Part};
use crate::fields::{Choice, Key, Verb, event, standby, subscription};
use crate::units::{show_count, show_duration};
use crate::{Kind, Scenario, Value, path};

/// One `[[event]]` of the file.
#[derive(Clone, Debug, PartialEq)]
pub struct EventEntry {
    /// `event.NAME`, or `event.3` for the third where it has no name.
    pub path: String,
    pub at_s: f64,
    /// How long the longest of its actions lasts; 0 for an instant.
    pub for_s: f64,
    /// What it does, in a few words.
    pub label: String,
}

impl Scenario {
    /// In the file's order, which is the order that the edits of events count in.
    pub fn events(&self) -> Vec<EventEntry> {
        self.draft().events.iter().map(entry).collect()
    }
}

fn entry(event: &Part) -> EventEntry {
    let spans = event.entries.iter().filter(|entry| entry.field.name() == "for");
    let actions = event.verbs().filter_map(|verb| action(event, verb));
    let labels: Vec<String> = event.changes.iter().map(change).chain(actions).collect();
    EventEntry {
        path: path::join(&event.keys),
        at_s: event.get(event::AT),
        for_s: spans.filter_map(|entry| entry.value.number()).fold(0.0, f64::max),
        label: if labels.is_empty() { "no change".to_owned() } else { labels.join(", ") },
    }
}

fn change(change: &Change) -> String {
    let (part, entry) = (&change.part, &change.entry);
    let is = |key: Key<bool>| entry.field.key == key.name;
    match &entry.value {
        Value::Bool(on) if is(subscription::ENABLED) => format!("{} {part}", if *on { "enable" } else { "disable" }),
        Value::Bool(on) if is(standby::CONNECTED) => format!("{} {part}", if *on { "connect" } else { "disconnect" }),
        value => {
            let key = path::join(&entry.keys());
            format!("{part}: {} = {}", key.trim_start_matches("settings."), entry.field.spell(value))
        }
    }
}

fn action(event: &Part, verb: Verb) -> Option<String> {
    let own = || event.entries.iter().filter(|entry| entry.field.group() == Some(verb.word()));
    let parts = own().filter(|entry| matches!(entry.field.kind, Kind::Reference(_)));
    let subject = parts.map(|entry| entry.value.text()).find(|name| !name.is_empty())?;
    let span = own().find(|entry| entry.field.name() == "for").and_then(|entry| entry.value.number());
    let span = span.filter(|s| *s > 0.0).map_or(String::new(), |s| format!(" for {}", show_duration(s)));
    Some(match verb {
        Verb::HoldSnapshot => format!("hold a snapshot on {subject}{span}"),
        Verb::OpenTransaction => format!("keep a transaction open on {subject}{span}"),
        Verb::IdleTransaction => {
            let did = if event.get(event::IDLE_TRANSACTION_WROTE) { "write" } else { "read" };
            format!(
                "{did} at {} on {subject}, then idle{span}",
                event.get(event::IDLE_TRANSACTION_ISOLATION).word().replace('-', " ")
            )
        }
        Verb::ApplyError => format!("a transaction fails in {subject}{span}"),
        Verb::Skip => format!("skip the failing transaction of {subject}"),
        Verb::Lock => format!("lock the tables of {subject}{span}"),
        Verb::BigTransaction => {
            format!("update {} rows of {subject} at once", show_count(event.get(event::BIG_TRANSACTION_ROWS)))
        }
        Verb::Outage => format!("cut the link of {subject}{span}"),
        Verb::Crash | Verb::Vacuum | Verb::Drop => format!("{} {subject}{span}", verb.word()),
    })
}

//! A change of options, for which the subscriptions that exist will do.

use pghorizon_paste::existing::Subscription;
use pghorizon_paste::export::{Plan, Stage, identifier, is_slot_name, literal};
use pghorizon_paste::words::list;

use super::change::{Change, RETAIN};
use super::servers::Servers;
use super::settings::Settings;
use crate::script::{Blanks, array, joined};

pub(super) fn push(servers: &Servers, change: &Change, settings: &[Settings], plan: &mut Plan) {
    let (node, names) = (change.planned.to, list(change.old_names()));
    let is_enabled = |old: &Subscription| change.enabled.unwrap_or(!old.disabled);
    let body = statements(change, |_, key| &change.options[key], is_enabled);
    let pause = if change.options.contains_key(RETAIN) { " Apply pauses for a few seconds." } else { "" };
    let what = list(change.options.keys().copied().chain(change.enabled.map(|_| "enabled")));
    let instruction = format!("Change {what} of {names}.{pause} Writes continue.");
    let body = Settings::of(settings, node).in_effect() + &body;
    servers.push(plan, node, Stage::Subscriptions, &instruction, &body);

    let running: Vec<_> = change.old.iter().filter(|old| is_enabled(old)).map(|old| &old.name).collect();
    if !running.is_empty() {
        let blanks = blanks(change).with("running", array(running));
        let body = blanks.fill(concat!(include_str!("sql/subscriptions.sql"), include_str!("sql/verify_workers.sql")));
        servers.push(plan, node, Stage::Verify, &format!("Verify that a worker runs for {names}."), &body);
    }
}

pub(super) fn push_way_back(servers: &Servers, change: &Change, plan: &mut Plan) {
    let body = statements(change, |old, key| &old.options[key], |old| !old.disabled);
    let instruction = format!("Restore the options of {}.", list(change.old_names()));
    servers.push(plan, change.planned.to, Stage::Rollback, &instruction, &body);
}

fn statements<'a>(
    change: &'a Change,
    value: impl Fn(&'a Subscription, &str) -> &'a String,
    is_enabled: impl Fn(&Subscription) -> bool,
) -> String {
    let switch = |old: &Subscription, on: bool| {
        format!("ALTER SUBSCRIPTION {} {};", identifier(&old.name), if on { "ENABLE" } else { "DISABLE" })
    };
    let stops_apply = change.options.contains_key(RETAIN);
    let alter = change.old.iter().flat_map(|&old| {
        let options = joined(change.options.keys().map(|key| option(key, value(old, key))), ", ");
        let set =
            (!options.is_empty()).then(|| format!("ALTER SUBSCRIPTION {} SET ({options});", identifier(&old.name)));
        set.into_iter().chain((stops_apply || change.enabled.is_some()).then(|| switch(old, is_enabled(old))))
    });
    if !stops_apply {
        return format!("BEGIN;\n{}\nCOMMIT;\n", joined(alter, "\n"));
    }
    let restore = change.old.iter().map(|old| switch(old, !old.disabled));
    let blanks = blanks(change).with("alter", joined(alter, "\n    ")).with("restore", joined(restore, "\n    "));
    blanks.fill(concat!(include_str!("sql/subscriptions.sql"), include_str!("sql/alter_stopped.sql")))
}

/// The blanks that every script on a subscriber uses.
pub(super) fn blanks(change: &Change) -> Blanks {
    let each = |action: &str| {
        joined(change.old_names().map(|name| format!("ALTER SUBSCRIPTION {} {action};", identifier(name))), " ")
    };
    Blanks::default()
        .with("old_subscriptions", array(change.old_names()))
        .with("new_subscriptions", array(change.parts.iter().map(|part| &part.name)))
        .with("disable_old", each("DISABLE"))
        .with("enable_old", each("ENABLE"))
        .with("await_workers", include_str!("sql/await_workers.sql").trim_end())
}

/// As `WITH` and `SET` take it. A number must stand bare.
pub(super) fn option(key: &str, value: &str) -> String {
    let is_bare = value.parse::<u32>().is_ok() || value.bytes().all(|c| c.is_ascii_lowercase()) && is_slot_name(value);
    let key = if is_slot_name(key) { key.to_owned() } else { identifier(key) };
    format!("{key} = {}", if is_bare { value.to_owned() } else { literal(value) })
}

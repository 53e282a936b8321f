//! The settings of a history. Changing one plays the same steps again.

use pghorizon_rows::{Delivery, InitialLoad, OriginFilter, Settings, Topology};
use pghorizon_scenario::limits;
use yew::prelude::*;

use super::place::Place;
use crate::ui::{Shared, Switch, TextField, Tone, notify};

/// Its name, its help, whether it is on, and how to set it.
type Flag = (&'static str, &'static str, fn(&Settings) -> bool, fn(&mut Settings, bool));

const FLAGS: [Flag; 6] = [
    (
        "retain_dead_tuples",
        "Keeps dead rows until no change in flight can conflict with them.",
        |s| s.retain_dead_tuples,
        |s, on| s.retain_dead_tuples = on,
    ),
    (
        "track_commit_timestamp",
        "Records when each transaction committed, and where it came from.",
        |s| s.track_commit_timestamp,
        |s, on| s.track_commit_timestamp = on,
    ),
    (
        "Deliver by hand",
        "Changes stay in flight until you deliver them.",
        |s| s.delivery == Delivery::Manual,
        |s, on| s.delivery = if on { Delivery::Manual } else { Delivery::Automatic },
    ),
    (
        "Two-way",
        "Each server subscribes to the other.",
        |s| s.topology == Topology::TwoWay,
        |s, on| (s.topology, s.origin) = (if on { Topology::TwoWay } else { Topology::OneWay }, OriginFilter::None),
    ),
    (
        "origin = none",
        "A server does not forward the changes that it received. Without this, two-way changes return to their source.",
        |s| s.origin == OriginFilter::None,
        |s, on| s.origin = if on { OriginFilter::None } else { OriginFilter::Any },
    ),
    (
        "Initial rows were copied",
        "Rows from an initial copy carry the sync worker's replication origin, which no longer exists.",
        |s| s.initial_load == InitialLoad::Copy,
        |s, on| s.initial_load = if on { InitialLoad::Copy } else { InitialLoad::Stream },
    ),
];

pub fn card(place: &Shared<Place>) -> Html {
    let settings = place.history.settings;
    let flag = |set: fn(&mut Settings, bool)| {
        let place = place.clone();
        Callback::from(move |on| replay(&place, &|settings| set(settings, on)))
    };
    let number = |least: u32, most: u32, set: fn(&mut Settings, u32)| {
        let place = place.clone();
        Callback::from(move |text: String| {
            let number = text.trim().parse().ok().filter(|number| (least..=most).contains(number));
            let number = number.ok_or_else(|| format!("Give a whole number from {least} to {most}."))?;
            replay(&place, &|settings| set(settings, number));
            Ok(())
        })
    };
    let compare = {
        let place = place.clone();
        move |compare| Place { compare, ..(*place).clone() }.go()
    };
    html! {
        <section class="card stack" aria-label="Settings">
            <h2>{"Settings"}</h2>
            <Switch label="Side by side" help="Plays the steps twice, without and with retention." on={place.compare}
                onchange={compare} />
            for (label, help, is_on, set) in FLAGS.into_iter().skip(usize::from(place.compare)) {
                <Switch {label} {help} on={is_on(&settings)} onchange={flag(set)} />
            }
            <TextField label="max_retention_duration" help="In milliseconds; 0 is no limit."
                value={settings.max_retention_duration_ms.to_string()}
                onchange={number(0, i32::MAX as u32, |s, ms| s.max_retention_duration_ms = ms)} />
            <TextField label="Split" help="The number of subscriptions that share the table, each with a row filter on id."
                value={settings.split.to_string()}
                onchange={number(1, limits::HISTORY_SPLIT.max as u32, |s, split| s.split = split as usize)} />
        </section>
    }
}

fn replay(place: &Place, change: &dyn Fn(&mut Settings)) {
    let mut dropped = 0;
    let changed = place.changed(|history| {
        change(&mut history.settings);
        dropped = history.drop_impossible_steps();
    });
    if dropped > 0 {
        notify(
            Tone::Ink,
            format!(
                "Steps removed, as these settings rule them out: {dropped}. The browser's Back button undoes this."
            ),
        );
    }
    changed.go();
}

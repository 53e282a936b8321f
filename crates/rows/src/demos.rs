//! Narrated histories that come with the product.

use crate::History;

/// The demonstration that is played twice, without and with retention.
pub const CENTRAL: &str = "deleted-or-missing";

pub struct Demo {
    /// Its name in links and on the command line. Links outlive releases, so it never changes.
    pub name: &'static str,
    json: &'static str,
}

macro_rules! demos {
    ($($name:literal)+) => { &[$(Demo { name: $name, json: include_str!(concat!("../demos/", $name, ".json")) }),+] };
}

pub const CONFLICTS: &[Demo] = demos!("deleted-or-missing" "stuck-apply" "two-way-swap" "retention-stops");

/// What can go wrong when a table is split over several subscriptions.
pub const SPLIT_HAZARDS: &[Demo] =
    demos!("split-torn-transaction" "split-negative-keys" "split-moving-key" "split-lost-value" "split-truncate");

pub fn all() -> impl Iterator<Item = &'static Demo> {
    CONFLICTS.iter().chain(SPLIT_HAZARDS)
}

pub fn find(name: &str) -> Option<History> {
    all().find(|demo| demo.name == name).map(Demo::history)
}

impl Demo {
    pub fn history(&self) -> History {
        History::parse(self.json).expect("a test reads every demonstration")
    }
}

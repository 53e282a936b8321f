//! Between real servers and scenarios: pasted text in, SQL out.

#![warn(unreachable_pub)]

mod activity;
mod diagnose;
pub mod existing;
pub mod export;
mod import;
mod read;
pub mod reading;
mod recording;
mod redact;
pub mod words;

use pghorizon_scenario::Setting;

pub use diagnose::{Diagnosis, Finding, Health, Kind, Severity};
pub use import::{Change, Curve, Import, Target, Upgrade, find_table, import};
pub use read::{Source, read};
pub use reading::Reading;
pub use recording::{RecordedEvent, Recording};
pub use redact::redact;

/// One read-only statement that collects all that a plan needs from a server.
pub fn collect_sql() -> String {
    let names: Vec<String> =
        Setting::all().iter().map(Setting::name).chain(read::DIAGNOSED).map(export::literal).collect();
    let lines: Vec<String> = names.chunks(3).map(|line| line.join(", ")).collect();
    include_str!("collect.sql")
        .replace("{settings}", &lines.join(",\n    "))
        .replace("{definitions}", &existing::definitions_sql().replace('\n', "\n    "))
}

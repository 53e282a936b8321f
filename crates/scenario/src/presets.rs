//! The scenarios that come with the product.

use crate::Scenario;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Preset {
    pub name: &'static str,
    /// The scenario file.
    pub text: &'static str,
}

impl Preset {
    pub fn scenario(&self) -> Scenario {
        Scenario::parse(self.text).expect("a test reads every preset")
    }
}

macro_rules! presets {
    ($($name:literal),* $(,)?) => { presets!(in "": $($name),*) };
    (in $folder:literal: $($name:literal),* $(,)?) => {
        &[$(Preset { name: $name, text: include_str!(concat!("../presets/", $folder, $name, ".toml")) }),*]
    };
}

/// In the order of the menu.
pub fn all() -> &'static [Preset] {
    presets!["baseline", "collapse", "parallel-4", "split-15", "limit-60s", "trap"]
}

/// Situations that operators ask about, each with a known right answer.
pub fn questions() -> &'static [Preset] {
    presets![in "questions/":
        "idle-yet-behind", "backlog-drain", "unsent-wal", "ten-subscriptions", "huge-transaction",
        "more-parallel-workers", "big-copy", "copies-take-turns", "stalled-slot", "dead-not-removable",
        "report-on-standby", "overlapping-queries", "slot-and-bloat", "limit-while-disabled", "identity-full",
        "open-writer", "apply-restarts", "copy-restarts", "synchronous-subscriber", "waits-for-reads", "page-images",
        "sender-timeout", "quiet-consumer", "xids-run-out", "upgrade", "queue-table", "idle-sessions",
    ]
}

pub fn find(name: &str) -> Option<&'static Preset> {
    all().iter().chain(questions()).find(|preset| preset.name == name)
}

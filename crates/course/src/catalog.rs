//! The course and the drills that come with the product.

use crate::{Drill, Lesson, Material};

macro_rules! files {
    ($(#[$doc:meta])* $names:ident, $texts:ident in $folder:literal: $($name:literal)+) => {
        $(#[$doc])*
        pub const $names: &[&str] = &[$($name),+];
        const $texts: &[&str] = &[$(include_str!(concat!("../", $folder, "/", $name, ".toml"))),+];
    };
}

files!(
    /// The lessons in order. Links and stored progress have their names, and links their numbers too, so new ones go last.
    NAMES, TEXTS in "lessons":
    "versions" "hot-rows" "lag" "conflicts" "rounds" "collapse"
    "parallel-apply" "splits" "limit" "outage" "standby" "initial-sync"
    "slots" "synchronous-commit" "disk" "stuck"
);

files!(
    /// The drills, the easiest first. A name is in the address, so it tells only the symptom.
    DRILLS, DRILL_TEXTS in "drills":
    "slow-checkout" "disk-alarm" "stale-reports" "frozen-dashboard" "writes-hang"
    "wal-piles-up" "queue-backs-up" "crawling-commits" "bad-afternoon"
);

/// The lessons of the path that takes one hour.
pub const HOUR: [&str; 9] =
    ["versions", "hot-rows", "lag", "conflicts", "rounds", "collapse", "splits", "slots", "stuck"];

/// The lesson at this position in [`NAMES`].
pub fn built_in(index: usize) -> Lesson {
    Lesson::parse(TEXTS[index]).unwrap_or_else(|problem| panic!("lesson {}: {problem}", NAMES[index]))
}

/// The drill at this position in [`DRILLS`].
pub fn built_in_drill(index: usize) -> Drill {
    match Material::parse(DRILL_TEXTS[index]) {
        Ok(Material::Drill(drill)) => drill,
        other => panic!("drill {}: {:?}", DRILLS[index], other.err()),
    }
}

/// The file of a lesson or drill.
pub fn built_in_text(name: &str) -> Option<&'static str> {
    let mut files = NAMES.iter().zip(TEXTS).chain(DRILLS.iter().zip(DRILL_TEXTS));
    files.find(|(own, _)| **own == name).map(|(_, text)| *text)
}

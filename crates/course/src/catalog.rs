//! The course that comes with the product.

use crate::Lesson;

macro_rules! course {
    ($($name:literal)+) => {
        /// The lessons in order, by their names in links and in stored progress. A name never changes.
        pub const NAMES: &[&str] = &[$($name),+];
        const TEXTS: &[&str] = &[$(include_str!(concat!("../lessons/", $name, ".toml"))),+];
    };
}

course!(
    "versions" "hot-rows" "lag" "conflicts" "rounds" "collapse"
    "parallel-apply" "splits" "limit" "outage" "standby" "initial-sync"
);

/// The lesson at this position in [`NAMES`].
pub fn built_in(index: usize) -> Lesson {
    Lesson::parse(TEXTS[index]).unwrap_or_else(|problem| panic!("lesson {}: {problem}", NAMES[index]))
}

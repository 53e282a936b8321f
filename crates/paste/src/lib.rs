//! Between real servers and scenarios: pasted text in, SQL out.

mod export;
mod read;
pub mod reading;
mod words;

pub use read::{MAX_PASTE_BYTES, Source, read};
pub use reading::Reading;

/// One read-only statement that collects all that a plan needs from a server.
pub const COLLECT_SQL: &str = include_str!("collect.sql");

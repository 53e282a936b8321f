//! Between real servers and scenarios: pasted text in, SQL out.

pub mod export;
mod import;
mod read;
pub mod reading;
mod recording;
mod redact;
mod words;

pub use import::{Change, Curve, Import, Target, import};
pub use read::{Source, read};
pub use reading::Reading;
pub use recording::{RecordedEvent, Recording};
pub use redact::redact;

/// One read-only statement that collects all that a plan needs from a server.
pub const COLLECT_SQL: &str = include_str!("collect.sql");

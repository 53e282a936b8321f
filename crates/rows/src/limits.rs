//! How large a history may be. A lesson uses a dozen steps on three rows.

/// Bytes of JSON.
pub const FILE_BYTES: usize = 1 << 20;
pub const STEPS: usize = 2_000;
pub const INITIAL_ROWS: usize = 1_000;
pub const CHANGES_PER_TRANSACTION: usize = 100;
/// Row changes that both nodes commit in all. Two nodes with `origin = any` can pass an update round for ever.
pub const CHANGES: usize = 10_000;
pub const SPLIT: usize = 16;
/// One `sleep`: 30 days.
pub const SLEEP_MS: u32 = 2_592_000_000;

//! How large a history may be, from the one table of limits.

use pghorizon_scenario::limits;

pub const FILE_BYTES: usize = limits::HISTORY_BYTES.max;
pub const STEPS: usize = limits::HISTORY_STEPS.max;
pub const INITIAL_ROWS: usize = limits::HISTORY_ROWS.max;
pub const CHANGES_PER_TRANSACTION: usize = limits::HISTORY_TRANSACTION.max;
/// Two nodes with `origin = any` can pass a change round for ever.
pub const CHANGES: usize = limits::HISTORY_CHANGES.max;
pub const SPLIT: usize = limits::HISTORY_SPLIT.max;
/// One `sleep`: 30 days.
pub const SLEEP_MS: u32 = 2_592_000_000;

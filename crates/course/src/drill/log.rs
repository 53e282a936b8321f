//! A server's log, as the learner sees it.

use pghorizon_analysis::{Report, log_tail};

/// The end of a log is shown, as by `tail`.
const LOG_LINES: usize = 8;

/// The end of a node's log at a moment.
pub fn log(report: &Report, node: usize, t_s: f64) -> String {
    let lines: Vec<_> = log_tail(report, node, t_s, LOG_LINES).iter().map(ToString::to_string).collect();
    if lines.is_empty() { "(nothing has been logged)".into() } else { lines.join("\n") }
}

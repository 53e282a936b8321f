//! The warnings that must be seen without asking.

use pghorizon_analysis::{State, Verdict, Warning, WarningKind, words};

/// Each once, and in a few words.
pub fn flags(verdict: &Verdict) -> Vec<String> {
    let mut flags: Vec<_> = verdict.warnings.iter().filter_map(|warning| flag(warning, verdict.state)).collect();
    flags.dedup();
    flags
}

fn flag(warning: &Warning, state: State) -> Option<String> {
    let wait = warning.in_s.map(words::duration);
    match (warning.kind, wait) {
        (WarningKind::DiskFills, Some(wait)) => Some(format!("Disk full in {wait}")),
        (WarningKind::SlotLost, Some(wait)) => Some(format!("Slot lost in {wait}")),
        (WarningKind::DiskFills, None) => Some("A disk has filled".into()),
        (WarningKind::SlotLost, None) => Some("Slot lost".into()),
        (WarningKind::RetentionStopped, _) => Some("Retention stopped".into()),
        // Any backlog that never drains runs out of xids in the end, and the verdict already reports that backlog.
        (WarningKind::Starved, Some(wait)) => (state < State::NeverCatchesUp).then(|| format!("Out of xids in {wait}")),
        (WarningKind::Starved, None) => (state != State::Stalled).then(|| "Short of workers".into()),
        (WarningKind::Extrapolation, _) => Some("Extrapolation".into()),
        _ => None,
    }
}

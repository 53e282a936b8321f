//! How long a new slot waits for the publisher's small transactions (`snapbuild.c`, `SnapBuildFindSnapshot`).
//!
//! The formula is a mean over the clients' timing. Only the table-sync study checks it.

/// Below this spread, in transactions, the mean of the next whole number would be lost in rounding.
const LEAST_SPREAD: f64 = 1e-6;

/// The wait on a publisher where `writers` are inside a transaction, on average.
///
/// A slot waits twice for the last of the running transactions to end. With m clients that comes to 2m / (m + 1)
/// transactions: one with a single client, and nearly two with many. A worker whose previous slot was made `since_s`
/// ago, between two transactions, waits only for the next whole number of transactions from then.
pub(super) fn slot_wait_s(writers: f64, commits_per_s: f64, since_s: Option<f64>, spread: f64) -> f64 {
    if commits_per_s == 0.0 {
        return 0.0;
    }
    let (length_s, clients) = (writers / commits_per_s, writers.max(1.0));
    let for_the_first = since_s.map_or(1.0, |since_s| mean_ceiling(since_s / length_s, spread) - since_s / length_s);
    let for_the_others = 2.0 * clients / (clients + 1.0) - 1.0;
    writers.min(1.0) * length_s * (for_the_first.clamp(0.0, 1.0) + for_the_others)
}

/// The mean of the next whole number, over values that lie evenly within `spread` of `middle`.
fn mean_ceiling(middle: f64, spread: f64) -> f64 {
    let area = |value: f64| (value.floor() + 1.0) * (value - 0.5 * value.floor());
    let half = middle * spread.min(1.0);
    if half > LEAST_SPREAD { (area(middle + half) - area(middle - half)) / (2.0 * half) } else { middle.floor() + 1.0 }
}

//! Models that differ from a given one in one respect.

use pghorizon_sim::Model;
use pghorizon_sim::model::{Action, ApplyPace, SubscriptionSettings};

/// The same with `retain_dead_tuples` off throughout, if it is ever on.
pub(crate) fn without_retention(model: &Model) -> Option<Model> {
    retains(model).then(|| with_subscriptions(model, |settings| settings.retain_dead_tuples = false))
}

pub(crate) fn retains(model: &Model) -> bool {
    (0..model.subscriptions.len()).flat_map(|index| settings_over_time(model, index)).any(|s| s.retain_dead_tuples)
}

/// The same with all of apply's work done `speed` times as fast.
pub(crate) fn with_apply_speed(model: &Model, speed: f64) -> Model {
    let mut model = with_subscriptions(model, |settings| {
        if let Some(ApplyPace::TxnsPerS(pace) | ApplyPace::WalBytesPerS(pace)) = &mut settings.measured_apply {
            *pace *= speed;
        }
        for extra in &mut settings.extra_row_costs {
            extra.cost_s /= speed;
        }
    });
    let machine = &mut model.machine;
    machine.apply_row_us /= speed;
    machine.apply_version_ns /= speed;
    machine.dispatch_row_us /= speed;
    machine.handover_ms /= speed;
    model
}

/// A subscription's settings at the start and after each event that changes them.
pub(crate) fn settings_over_time(model: &Model, subscription: usize) -> impl Iterator<Item = &SubscriptionSettings> {
    let later = model.events.iter().filter_map(move |event| match &event.action {
        Action::SetSubscription(index, settings) if *index == subscription => Some(settings),
        _ => None,
    });
    std::iter::once(&model.subscriptions[subscription].settings).chain(later)
}

/// How many things a step has to move, which is what its cost follows.
pub(crate) fn part_count(model: &Model) -> u64 {
    let parts: u64 = model.subscriptions.iter().map(|subscription| u64::from(subscription.split.parts)).sum();
    (parts + (model.workloads.len() + model.standbys.len()) as u64).max(1)
}

fn with_subscriptions(model: &Model, change: impl Fn(&mut SubscriptionSettings)) -> Model {
    let mut model = model.clone();
    for subscription in &mut model.subscriptions {
        change(&mut subscription.settings);
    }
    for event in &mut model.events {
        if let Action::SetSubscription(_, settings) = &mut event.action {
            change(settings);
        }
    }
    model
}

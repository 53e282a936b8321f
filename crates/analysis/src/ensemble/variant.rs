//! Models that differ from a given one in one respect, and how wrong the model is taken to be.

use pghorizon_sim::model::{
    Action, ApplyPace, Limits, NodeSettings, StandbySettings, Storage, SubscriptionSettings, WorkloadSettings,
};
use pghorizon_sim::{Machine, Model};

/// A likely error in the model's speed of replication. It is the bound that the model meets against the published
/// benchmarks.
pub(crate) const LIKELY_ERROR: f64 = 0.1;
/// The cost of a dead version is less certain than that. It may be this many times as much, or as little.
const VERSION_COST_ERROR: f64 = 1.5;
/// What a plan should allow for: the user's machine is not the one that the constants were fitted on.
pub const PLANNING_ERROR: f64 = 0.2;

/// Holders of the horizon that a run does without.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Without {
    pub retention: bool,
    /// Snapshots and open transactions, on a standby too.
    pub transactions: bool,
    pub feedback: bool,
    pub copies: bool,
}

impl Without {
    pub(crate) const RETENTION: Self = Self { retention: true, transactions: false, feedback: false, copies: false };

    pub(crate) fn apply(self, model: &Model) -> Model {
        let mut model = model.clone();
        each_subscription(&mut model, |_, settings| settings.retain_dead_tuples &= !self.retention);
        each_standby(&mut model, |_, settings| settings.hot_standby_feedback &= !self.feedback);
        model.subscriptions.iter_mut().for_each(|subscription| subscription.copy_data &= !self.copies);
        model.events.retain(|event| {
            use Action::{BigTransaction, HoldSnapshot, IdleTransaction, OpenTransaction};
            !(self.transactions
                && matches!(
                    event.action,
                    HoldSnapshot { .. } | OpenTransaction { .. } | IdleTransaction { .. } | BigTransaction { .. }
                ))
        });
        model
    }
}

/// Whether `retain_dead_tuples` is ever on.
pub(crate) fn retains(model: &Model) -> bool {
    (0..model.subscriptions.len()).flat_map(|index| settings_over_time(model, index)).any(|it| it.retain_dead_tuples)
}

/// The same with all of apply's work done `speed` times as fast.
pub fn with_apply_speed(model: &Model, speed: f64) -> Model {
    let mut model = model.clone();
    each_subscription(&mut model, |_, settings| {
        if let Some(ApplyPace::TxnsPerS(pace) | ApplyPace::WalBytesPerS(pace)) = &mut settings.measured_apply {
            *pace *= speed;
        }
        settings.extra_row_costs.iter_mut().for_each(|extra| extra.cost_s /= speed);
    });
    let machine = &mut model.machine;
    machine.apply_row_us /= speed;
    machine.apply_version_ns /= speed;
    machine.apply_scan_ns /= speed;
    machine.dispatch_row_us /= speed;
    machine.handover_ms /= speed;
    model
}

/// The same with every stage of replication out by `LIKELY_ERROR`, for better or for worse.
pub(crate) fn with_likely_error(original: &Model, for_better: bool) -> Model {
    let (speed, version_cost) = match for_better {
        true => (1.0 + LIKELY_ERROR, 1.0 / VERSION_COST_ERROR),
        false => (1.0 - LIKELY_ERROR, VERSION_COST_ERROR),
    };
    let mut model = with_apply_speed(original, speed);
    model.machine.apply_version_ns = original.machine.apply_version_ns * version_cost;
    let Machine { decode_byte_ns, decode_row_us, wal_read_ns, .. } = &mut model.machine;
    [decode_byte_ns, decode_row_us, wal_read_ns].into_iter().for_each(|cost| *cost /= speed);
    each_node(&mut model, |_, settings| slow_down(&mut settings.storage, 1.0 / speed));
    each_subscription(&mut model, |_, settings| {
        settings.network_bytes_per_s.iter_mut().for_each(|rate| *rate *= speed)
    });
    model
}

/// Makes each read and flush take `factor` times as long.
pub(super) fn slow_down(storage: &mut Storage, factor: f64) {
    storage.read_latency_s *= factor;
    storage.flush_latency_s *= factor;
    storage.iops.iter_mut().for_each(|iops| *iops /= factor);
}

/// The same with room for any number of workers, slots and walsenders.
pub fn without_limits(model: &Model) -> Model {
    let mut model = model.clone();
    each_node(&mut model, |_, settings| settings.limits = Limits::RAISED);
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

/// Defines a function that changes one kind of settings, at the start and in every event. It is told each part's place.
macro_rules! each {
    ($name:ident, $list:ident, $action:ident, $settings:ty) => {
        pub(super) fn $name(model: &mut Model, change: impl Fn(usize, &mut $settings)) {
            model.$list.iter_mut().enumerate().for_each(|(index, part)| change(index, &mut part.settings));
            for event in &mut model.events {
                if let Action::$action(index, settings) = &mut event.action {
                    change(*index, settings);
                }
            }
        }
    };
}

each!(each_node, nodes, SetNode, NodeSettings);
each!(each_standby, standbys, SetStandby, StandbySettings);
each!(each_workload, workloads, SetWorkload, WorkloadSettings);
each!(each_subscription, subscriptions, SetSubscription, SubscriptionSettings);

//! How much sooner several workers get through a stream of transactions.

use crate::Machine;

/// The way in which a stream is applied.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Lanes {
    /// So many transactions at once, with nothing to wait for. Released servers have more than one only for
    /// streamed transactions.
    Free(f64),
    /// Patch v1: so many at once, after waits on the same row, and no faster than the leader hands them out.
    Dispatched(f64),
    /// Patch v23: batches of `size`, in `waves` that wait for each other, and that commit in order.
    Ordered { size: f64, waves: f64 },
}

impl Lanes {
    /// `clash` is the chance that two transactions change the same row.
    ///
    /// With `s` transactions running, a new one waits with chance `s × clash`, for half a transaction, and behind any
    /// that wait already. Running and waiting add up to the workers, which leaves a quadratic in `s`.
    pub(super) fn unordered(workers: u32, clash: f64) -> Self {
        let (workers, clash) = (f64::from(workers), clash.min(1.0));
        let crowd = 1.0 + (workers - 0.5) * clash;
        Self::Dispatched(2.0 * workers / (crowd + (crowd * crowd - 2.0 * workers * clash).max(0.0).sqrt()))
    }

    /// A leader that finds no free worker applies the transaction itself, and its commit waits for all earlier ones
    /// (`apply_handle_begin`). So work goes in batches, and within one a clash starts a new wave.
    pub(super) fn ordered(workers: u32, clash: f64) -> Self {
        // The chance that the present wave holds 1, 2, ... transactions.
        let mut wave_sizes = vec![1.0];
        let mut waves = 1.0;
        for _ in 0..workers {
            let mut new_wave = 0.0;
            for (index, chance) in wave_sizes.iter_mut().enumerate() {
                let clashes = *chance * ((index + 1) as f64 * clash).min(1.0);
                *chance -= clashes;
                new_wave += clashes;
            }
            wave_sizes.insert(0, new_wave);
            waves += new_wave;
        }
        Self::Ordered { size: f64::from(workers + 1), waves }
    }

    /// The time between commits, for transactions that take `alone_s` and are sent as `messages` rows and commits.
    pub(super) fn spacing_s(self, alone_s: f64, messages: f64, commits: f64, machine: &Machine) -> f64 {
        let dispatch_s = (messages * machine.dispatch_row_us * 1e-6).min(alone_s);
        match self {
            Self::Free(lanes) => alone_s / lanes,
            Self::Dispatched(lanes) => dispatch_s.max(alone_s / lanes),
            Self::Ordered { size, waves } => {
                let (workers, handover_s) = (size - 1.0, machine.handover_ms * 1e-3);
                let waits = waves - 1.0 + (size - waves) * wait_chance(alone_s, handover_s, workers, machine.cores);
                let leader_s = workers * dispatch_s + alone_s;
                (leader_s.max(waves * alone_s) + waits * commits * handover_s) / size
            }
        }
    }
}

/// The chance that a worker is ready to commit before the one ahead of it has, and so sleeps
/// (`pa_wait_for_depended_transaction`).
///
/// Short transactions mostly end in the order in which they were handed out, and long ones seldom do. The curve between
/// the two is assumed, not measured. A worker also waits for one that has no core.
fn wait_chance(alone_s: f64, handover_s: f64, workers: f64, cores: f64) -> f64 {
    let in_order = if handover_s > 0.0 { handover_s / (handover_s + alone_s) } else { 1.0 };
    1.0 - in_order * (cores / workers).min(1.0)
}

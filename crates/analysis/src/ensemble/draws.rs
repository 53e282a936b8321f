//! The runs that ask how far the model may be out. In each, every uncertain input is drawn from its spread.

use std::sync::LazyLock;

use pghorizon_scenario::Scenario;
use pghorizon_scenario::doubt::Assumption;
use pghorizon_sim::model::ApplyPace;
use pghorizon_sim::{Machine, Model, Options};

use super::hypercube::hypercube;
use super::variant::{each_node, each_standby, each_subscription, each_workload, slow_down};
use super::{DRAWS, PHASES_S};

/// Eight in ten assumed values lie within a factor of 1.7 of the truth, and eight in ten measurements within 4%.
const ASSUMED_SPREAD: f64 = 0.4;
const MEASURED_SPREAD: f64 = 0.03;
/// The columns of the hypercube before those of the constants.
const FIRST_CONSTANT: usize = 9;
/// The edge of a band that holds eight in ten, in spreads.
const BAND_EDGE: f64 = 1.28;

/// Something that the model is not sure of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Input {
    /// By its place in [`Machine::CONSTANTS`].
    Constant(usize),
    /// What varies from one run to the next on the profile's own machine.
    Noise,
    /// How far waits for disks, the network and triggers are from what the file says that they take.
    Waits,
    Assumed(Assumption),
    /// An input of the same kinds that the file gives and does not mark.
    Measured(Assumption),
}

/// How sure a scenario's inputs are.
#[derive(Clone, Debug)]
pub struct Doubts {
    /// Each with the logarithm of the factor by which it is out in each draw.
    inputs: Vec<(Input, [f64; DRAWS])>,
}

impl Doubts {
    pub fn of(scenario: &Scenario) -> Self {
        use Assumption::{ApplyTps, CopyRate, MeasuredTps};
        let (spreads, assumed, model) = (scenario.spreads(), scenario.assumptions(), scenario.model());
        let own_errors: Vec<_> = (0..Machine::CONSTANTS.len()).map(|at| deviations(Input::Constant(at))).collect();
        let constants = spreads.constants.iter().enumerate().map(|(at, weights)| {
            let weighted: Vec<_> = weights.iter().zip(&own_errors).filter(|(weight, _)| **weight != 0.0).collect();
            (
                Input::Constant(at),
                std::array::from_fn(|draw| weighted.iter().map(|(weight, errors)| *weight * errors[draw]).sum()),
            )
        });
        let of_subscriptions = (0..model.subscriptions.len()).flat_map(|index| [ApplyTps(index), CopyRate(index)]);
        let measured =
            (0..model.workloads.len()).map(MeasuredTps).chain(of_subscriptions).filter(|it| !assumed.contains(it));
        let others = [(Input::Noise, spreads.noise), (Input::Waits, spreads.waits)]
            .into_iter()
            .chain(measured.map(|it| (Input::Measured(it), MEASURED_SPREAD)))
            .chain(assumed.iter().map(|&it| (Input::Assumed(it), ASSUMED_SPREAD)));
        Self {
            inputs: constants
                .chain(others.map(|(input, spread)| (input, deviations(input).map(|it| spread * it))))
                .collect(),
        }
    }

    /// One of the [`DRAWS`], with the phase of its rounds. `model` is the scenario's, or has the same parts.
    pub fn draw(&self, model: &Model, draw: usize, interval_s: f64) -> (Model, Options) {
        let mut model = model.clone();
        for (input, errors) in &self.inputs {
            input.worsen(&mut model, libm::exp(errors[draw]));
        }
        (model, Options { phase_s: PHASES_S[draw % PHASES_S.len()], ..Options::new(interval_s) })
    }

    /// Moves every assumed input to the edge of its band, for better or for worse.
    pub(crate) fn move_assumed(&self, model: &mut Model, for_better: bool) {
        let edge = if for_better { -BAND_EDGE } else { BAND_EDGE };
        for (input, _) in self.inputs.iter().filter(|(input, ..)| matches!(input, Input::Assumed(_))) {
            input.worsen(model, libm::exp(ASSUMED_SPREAD * edge));
        }
    }

    /// Of the inputs that `matters` accepts, the one that the `outcomes` of the draws follow most closely.
    pub(super) fn most_telling(&self, outcomes: &[f64], matters: impl Fn(Input) -> bool) -> Option<Input> {
        let rank = |outcome: &f64| outcomes.iter().filter(|other| *other < outcome).count() as f64;
        let closeness = |errors: &[f64]| {
            let size = errors.iter().map(|error| error * error).sum::<f64>().sqrt();
            outcomes.iter().zip(errors).map(|(outcome, error)| rank(outcome) * error).sum::<f64>().abs() / size
        };
        let candidates = self.inputs.iter().filter(|(input, ..)| matters(*input));
        candidates.max_by(|a, b| closeness(&a.1).total_cmp(&closeness(&b.1))).map(|(input, ..)| *input)
    }
}

fn deviations(input: Input) -> [f64; DRAWS] {
    static COLUMNS: LazyLock<Vec<[f64; DRAWS]>> =
        LazyLock::new(|| hypercube(FIRST_CONSTANT + Machine::CONSTANTS.len()));
    COLUMNS[input.column()]
}

impl Input {
    /// Inputs of one kind are out together, so that the order of a file's parts changes nothing.
    fn column(self) -> usize {
        match self {
            Self::Noise => 0,
            Self::Assumed(kind) | Self::Measured(kind) => match kind {
                Assumption::Machine | Assumption::Health => 1,
                Assumption::Storage(_) => 2,
                Assumption::Rate(_) => 3,
                Assumption::MeasuredTps(_) => 4,
                Assumption::ApplyTps(_) => 5,
                Assumption::CopyRate(_) => 6,
                Assumption::Backlog(_) => 7,
            },
            Self::Waits => 8,
            Self::Constant(at) => FIRST_CONSTANT + at,
        }
    }

    /// Makes it `factor` times as costly, or as large a load.
    fn worsen(self, model: &mut Model, factor: f64) {
        let kind = match self {
            Self::Constant(at) => {
                let (constant, machine) = (Machine::CONSTANTS[at], &mut model.machine);
                return (constant.set)(machine, (constant.get)(machine) * factor);
            }
            Self::Waits => {
                each_node(model, |_, it| {
                    slow_down(&mut it.storage, factor);
                    it.wal_writer_delay_s *= factor;
                });
                each_standby(model, |_, it| {
                    [&mut it.network_latency_s, &mut it.flush_latency_s].into_iter().for_each(|it| *it *= factor)
                });
                return each_subscription(model, |_, it| {
                    it.network_latency_s *= factor;
                    it.extra_row_costs.iter_mut().for_each(|extra| extra.cost_s *= factor);
                });
            }
            Self::Noise => {
                // The noise is that of TPS, which under a held horizon goes by the square root of this cost.
                model.machine.client_version_ns *= factor;
                Assumption::Machine
            }
            Self::Assumed(kind) | Self::Measured(kind) => kind,
        };
        match kind {
            Assumption::Machine => {
                // The hand-over is a sleep, which a slow machine makes no longer.
                for time in Machine::CONSTANTS
                    .iter()
                    .filter(|it| it.unit.ends_with('s') && !matches!(it.name, "cores" | "handover_ms"))
                {
                    let value = (time.get)(&model.machine);
                    (time.set)(&mut model.machine, value * factor);
                }
            }
            Assumption::Storage(node) => {
                each_node(model, |at, it| slow_down(&mut it.storage, if at == node { factor } else { 1.0 }))
            }
            Assumption::Rate(own) => each_workload(model, |at, it| {
                it.rate_tps.iter_mut().filter(|_| at == own).for_each(|tps| *tps *= factor)
            }),
            Assumption::MeasuredTps(own) => each_workload(model, |at, it| {
                it.measured.iter_mut().filter(|_| at == own).for_each(|it| it.tps *= factor)
            }),
            Assumption::ApplyTps(own) => each_subscription(model, |at, it| {
                if let Some(ApplyPace::TxnsPerS(rate) | ApplyPace::WalBytesPerS(rate)) =
                    it.measured_apply.as_mut().filter(|_| at == own)
                {
                    *rate /= factor;
                }
            }),
            Assumption::CopyRate(own) => each_subscription(model, |at, it| {
                it.copy_bytes_per_s.iter_mut().filter(|_| at == own).for_each(|rate| *rate /= factor)
            }),
            Assumption::Backlog(own) => model.subscriptions[own].backlog_bytes *= factor,
            Assumption::Health => {}
        }
    }
}

//! Near the cliff: in how many of the draws a subscription stays behind, and what to measure.

use pghorizon_scenario::doubt::Assumption;
use pghorizon_sim::model::Storage;
use pghorizon_sim::{Machine, Model};

use super::draws::{Doubts, Input};
use super::{Aim, DRAWS, Ensemble};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Odds {
    /// Of the [`DRAWS`].
    pub behind: usize,
    /// The input that affects that most.
    pub to_measure: Option<Unknown>,
}

/// What one measurement would replace.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Unknown {
    ApplyTps,
    VersionCost,
    ClientTps,
    Decoding,
    Reads,
    Assumed(Assumption),
}

impl Ensemble {
    /// By subscription. `None` if the budget runs out.
    pub(crate) async fn odds(&self, model: &Model, doubts: &Doubts) -> Option<Vec<Odds>> {
        let wanted = &Aim::everything(model).subscriptions;
        let mut outcomes = vec![(0, Vec::new()); wanted.len()];
        for draw in 0..DRAWS {
            let (model, options) = doubts.draw(model, draw, model.duration_s);
            let probe = self.probe(&model, options, &Aim::search(wanted)).await.ok()?;
            for (&index, (behind, loads)) in wanted.iter().zip(&mut outcomes) {
                *behind += usize::from(!probe.outlook(index).holds());
                loads.push(probe.run.totals.busiest[index].load);
            }
        }
        let odds = |(&index, (behind, loads)): (&usize, (usize, Vec<f64>))| {
            let input = doubts.most_telling(&loads, |input| unknown(input, model, index).is_some());
            Odds { behind, to_measure: input.and_then(|input| unknown(input, model, index)) }
        };
        Some(wanted.iter().zip(outcomes).map(odds).collect())
    }
}

/// `None` for an input that does not affect this subscription, or that no one measurement gives.
fn unknown(input: Input, model: &Model, index: usize) -> Option<Unknown> {
    let subscription = &model.subscriptions[index];
    let is_fed = |workload: usize| subscription.is_fed_by(&model.workloads[workload]);
    let is_modelled = subscription.settings.measured_apply.is_none();
    let (unknown, matters) = match input {
        Input::Assumed(assumed) => (
            Unknown::Assumed(assumed),
            match assumed {
                Assumption::Machine => true,
                Assumption::Health => false,
                Assumption::Storage(node) => node == subscription.from || node == subscription.to,
                Assumption::Rate(workload) | Assumption::MeasuredTps(workload) => is_fed(workload),
                Assumption::ApplyTps(own) | Assumption::CopyRate(own) | Assumption::Backlog(own) => own == index,
            },
        ),
        Input::Constant(at) => match Machine::CONSTANTS[at].name {
            "apply_row_us" => (Unknown::ApplyTps, is_modelled),
            "apply_version_ns" => (Unknown::VersionCost, subscription.settings.retain_dead_tuples),
            "decode_row_us" => (Unknown::Decoding, is_modelled && subscription.split.parts > 1),
            "cache_usable_pct" => {
                (Unknown::Reads, is_modelled && model.nodes[subscription.to].settings.storage != Storage::default())
            }
            "statement_us" => {
                let mut feeders =
                    (0..model.workloads.len()).filter(|&it| is_fed(it)).map(|it| &model.workloads[it].settings);
                (Unknown::ClientTps, feeders.any(|it| it.rate_tps.is_none() && it.measured.is_none()))
            }
            _ => return None,
        },
        Input::Noise | Input::Waits | Input::Measured(_) => return None,
    };
    matters.then_some(unknown)
}

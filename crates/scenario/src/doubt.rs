//! How sure a scenario's inputs are.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use pghorizon_sim::Machine;
use toml_edit::{DocumentMut, Item};

use crate::Scenario;
use crate::draft::Part;
use crate::fields::{Assumed, Key, node, profile, run, subscription, workload};

/// An input that the file marks as a guess, with the place of its part in the model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Assumption {
    /// That the servers are as fast as the profile's.
    Machine,
    Storage(usize),
    Rate(usize),
    MeasuredTps(usize),
    ApplyTps(usize),
    CopyRate(usize),
    Backlog(usize),
}

impl Scenario {
    #[doc(hidden)]
    pub fn assumptions(&self) -> Vec<Assumption> {
        fn of(parts: &[Part], key: Key<Vec<Assumed>>) -> impl Iterator<Item = Assumption> {
            parts.iter().enumerate().flat_map(move |(index, part)| {
                part.get(key).into_iter().map(move |assumed| match assumed {
                    Assumed::Machine => Assumption::Machine,
                    Assumed::Storage => Assumption::Storage(index),
                    Assumed::Rate => Assumption::Rate(index),
                    Assumed::MeasuredTps => Assumption::MeasuredTps(index),
                    Assumed::ApplyTps => Assumption::ApplyTps(index),
                    Assumed::CopyRate => Assumption::CopyRate(index),
                    Assumed::Backlog => Assumption::Backlog(index),
                })
            })
        }
        let draft = self.draft();
        (of(std::slice::from_ref(&draft.run), run::ASSUMED).chain(of(&draft.nodes, node::ASSUMED)))
            .chain(of(&draft.workloads, workload::ASSUMED))
            .chain(of(&draft.subscriptions, subscription::ASSUMED))
            .collect()
    }

    /// Those of its base profile.
    #[doc(hidden)]
    pub fn spreads(&self) -> Spreads {
        Spreads::of(self.draft().machine.text(profile::BASE))
    }
}

/// How far a profile may be out. Each value is the standard deviation of a logarithm.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Spreads {
    /// By constant: the weight in its error of each of some independent ones, which are named after constants. Constants
    /// that were fitted together share those, since the evidence often settles only what they add up to.
    pub constants: BTreeMap<String, BTreeMap<String, f64>>,
    /// Of the whole machine's speed, from one run to the next.
    pub noise: f64,
    /// Of a wait for a disk or for the network, beyond what the file says it takes.
    pub waits: f64,
}

impl Spreads {
    /// For one of the profiles that come with the product.
    pub fn of(profile: &str) -> Self {
        static FILE: LazyLock<DocumentMut> =
            LazyLock::new(|| include_str!("../profiles/spreads.toml").parse().expect("a test reads the spreads"));
        let table = &FILE[profile];
        let weights = |name: &str| {
            let own = table.get(name).and_then(Item::as_table_like).into_iter().flat_map(|it| it.iter());
            own.filter_map(|(error, weight)| Some((error.to_owned(), weight.as_float()?))).collect()
        };
        let [noise, waits] = ["noise", "waits"].map(|name| table[name].as_float().unwrap_or_default());
        Self {
            constants: Machine::CONSTANTS.iter().map(|it| (it.name.to_owned(), weights(it.name))).collect(),
            noise,
            waits,
        }
    }

    /// That of one constant by itself.
    pub fn of_constant(&self, name: &str) -> f64 {
        self.constants
            .get(name)
            .map_or(0.0, |weights| weights.values().map(|weight| weight * weight).sum::<f64>().sqrt())
    }
}

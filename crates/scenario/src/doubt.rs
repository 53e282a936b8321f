//! How sure a scenario's inputs are.

use std::sync::LazyLock;

use pghorizon_sim::{Constant, Machine};
use toml_edit::DocumentMut;

use crate::draft::Part;
use crate::fields::{Assumed, Key, node, profile, run, subscription, workload};
use crate::{Scenario, path};

/// An input that the file marks as assumed, with the place of its part in the model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Assumption {
    /// That the servers are as fast as the profile's.
    Machine,
    /// That nothing is wrong with them beyond what the scenario says.
    Health,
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
                    Assumed::Health => Assumption::Health,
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

    /// Whether the `assumed` of a part names the field at this path, or its group.
    #[doc(hidden)]
    pub fn is_assumed(&self, field_path: &str) -> bool {
        let keys = path::split(field_path).unwrap_or_default();
        let [section, name, key, ..] = &keys[..] else { return false };
        self.get(&path::join(&[section.as_str(), name, "assumed"])).is_some_and(|marks| marks.list().contains(key))
    }

    /// The uncertainty of the scenario's base profile.
    #[doc(hidden)]
    pub fn spreads(&self) -> Spreads {
        Spreads::of(self.draft().machine.text(profile::BASE))
    }
}

/// How far a profile may be out. Each value is the standard deviation of a logarithm.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Spreads {
    /// Each constant's error as a weighted sum of independent errors; rows and columns follow `Machine::CONSTANTS`.
    /// Constants that were fitted together share errors, since the evidence often settles only their sum.
    pub constants: Vec<Vec<f64>>,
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
        let [noise, waits] = ["noise", "waits"].map(|name| table[name].as_float().unwrap_or_default());
        let weights = |own: &Constant| {
            let row = table.get(own.name);
            let weight = |error: &Constant| row?.get(error.name)?.as_float();
            Machine::CONSTANTS.iter().map(|error| weight(error).unwrap_or_default()).collect()
        };
        Self { constants: Machine::CONSTANTS.iter().map(weights).collect(), noise, waits }
    }

    /// The standard deviation of one constant by itself.
    pub fn of_constant(&self, name: &str) -> f64 {
        let own = Machine::CONSTANTS.iter().zip(&self.constants).filter(|(constant, _)| constant.name == name);
        own.flat_map(|(_, weights)| weights).map(|weight| weight * weight).sum::<f64>().sqrt()
    }
}

//! The steps that take live servers from what exists to what a scenario plans: a change of their replication, or an
//! upgrade. Each step is a psql script, made from one of the `.sql` files beside the code that orders them.

#![warn(missing_docs, unreachable_pub)]

mod live;
mod script;
mod upgrade;

use std::collections::BTreeMap;
use std::fmt;

use pghorizon_analysis::Progress;
use pghorizon_paste::existing::Records;
use pghorizon_paste::export::Plan;
use pghorizon_paste::words::printable;
use pghorizon_scenario::{Scenario, Section};

pub use self::upgrade::{Estimate, Route, is_upgrade, upgrade_scenario};

/// Why there is no safe plan. Each reason is a whole sentence or more, and says what to do.
#[derive(Clone, Debug, PartialEq)]
pub struct Refusal(pub Vec<String>);

/// The runbook of an upgrade or of servers that the scenario records, or else the set-up of new servers.
///
/// `connections` has, by node, the string that other servers reach it with.
pub async fn plan(
    scenario: &Scenario,
    connections: &BTreeMap<String, String>,
    progress: Progress,
) -> Result<Plan, Refusal> {
    let records = Records::of(scenario)
        .map_err(|cause| format!("The record of the servers is damaged at {cause}. Import the servers again."))?;
    if let Some(subscription) = upgrade::subscription(scenario) {
        upgrade::plan(scenario, subscription, &records, connections, progress).await
    } else if records.all(Section::Node).next().is_some() {
        live::plan(scenario, &records, connections, progress).await
    } else {
        Ok(Plan::new(scenario, connections))
    }
}

impl Refusal {
    /// What introduces the reasons.
    pub const HEADING: &str = "No SQL is written, because it could do harm.";

    fn unless_empty(reasons: Vec<String>) -> Result<(), Self> {
        if reasons.is_empty() { Ok(()) } else { Err(Self(reasons.iter().map(|it| printable(it)).collect())) }
    }
}

impl From<String> for Refusal {
    fn from(reason: String) -> Self {
        Self(vec![printable(&reason)])
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(Self::HEADING)?;
        self.0.iter().try_for_each(|reason| write!(f, "\n  - {reason}"))
    }
}

impl std::error::Error for Refusal {}

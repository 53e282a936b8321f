//! The limits on workers, slots and walsenders that a scenario would need raised.

use pghorizon_scenario::path::Path;
use pghorizon_scenario::{Problems, Scenario, Section};
use pghorizon_sim::Model;
use pghorizon_sim::output::Pool;

use super::Forecast;

const POOLS: [Pool; 5] =
    [Pool::LogicalWorkers, Pool::WorkerProcesses, Pool::Origins, Pool::PublisherSlots, Pool::WalSenders];

/// One limit of one node, and what it must be.
#[derive(Clone, Debug, PartialEq)]
pub struct Raise {
    pub node: String,
    pub setting: &'static str,
    pub size: u32,
}

impl Raise {
    /// Those that `model` needs, given the forecast of a run of it [without limits](super::variant::without_limits).
    pub fn all(model: &Model, unlimited: &Forecast) -> Vec<Self> {
        let nodes = model.nodes.iter().zip(unlimited.limits_used());
        let raises = nodes.flat_map(|(node, &used)| {
            let too_low = POOLS.into_iter().filter(move |pool| pool.size(used) > pool.size(node.settings.limits));
            too_low.map(move |pool| Self { node: node.name.clone(), setting: pool.setting(), size: pool.size(used) })
        });
        raises.collect()
    }

    /// Such as `max_wal_senders = 12 on server pub`.
    pub fn say(raises: &[Self]) -> String {
        let said: Vec<_> =
            raises.iter().map(|it| format!("{} = {} on server {}", it.setting, it.size, it.node)).collect();
        crate::words::list(&said)
    }
}

/// For the whole run, or by an event at `from_s`.
pub fn with_raises(scenario: &Scenario, raises: &[Raise], from_s: Option<f64>) -> Result<Scenario, Problems> {
    let path = |it: &Raise| Path::of(Section::Node, &it.node).field("settings").field(it.setting);
    let values: Vec<_> = raises.iter().map(|raise| (path(raise), raise.size.to_string())).collect();
    match from_s {
        _ if raises.is_empty() => Ok(scenario.clone()),
        Some(t_s) => scenario.with_all_at(t_s, &values),
        None => scenario.with_all(values),
    }
}

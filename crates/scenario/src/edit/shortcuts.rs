//! Edits that people think of as one change, although they set several values.

use pghorizon_sim::Machine;

use crate::Section::{Subscription, Workload};
use crate::{Problems, Scenario, Value, path};

pub(super) const WORKERS: &str = "settings.max_parallel_apply_workers_per_subscription";
/// A time before any event, even one at 0.
pub(super) const START_S: f64 = -1.0;

impl Scenario {
    /// [`Self::with`] for a control on a form: it also makes the change that this one calls for.
    pub fn adjust(&self, path: &str, value: &str) -> Result<Self, Problems> {
        let field = self.field(path)?;
        let keys = path::split(path)?;
        let beside = |key: &str| format!("{}.{key}", path::join(&keys[..keys.len().min(2)]));
        let parsed = field.parse(value).unwrap_or(Value::None);
        match (field.section, field.key) {
            _ if keys[0] == "event" => self.with(path, value),
            // Otherwise `measured_tps` would refer to the new number of clients, and nothing would change.
            (Workload, "clients")
                if self.is_set(&beside("measured_tps")) && !self.is_set(&beside("measured_clients")) =>
            {
                let measured = self.get(path).and_then(|clients| clients.number()).filter(|clients| *clients > 0.0);
                let pin = measured.map(|clients| (beside("measured_clients"), clients.to_string()));
                self.with_all(pin.into_iter().chain([(path.to_owned(), value.to_owned())]))
            }
            (Workload, "script")
                if parsed.text() == "custom"
                    && self.draft().table_owner(&keys[1]).is_none_or(|owner| owner.tables.is_empty()) =>
            {
                let table = beside(&path::join(&["table", &self.free_name("items")]));
                self.without(&beside("scale"))?.with_all([(path, value), (&table, "{ updates = 1 }")])
            }
            (Workload, "tables_of") if parsed != Value::None => self
                .with(path, value)
                .or_else(|_| self.without(&beside("scale"))?.without(&beside("script"))?.with(path, value)),
            // The old publisher's workloads give way to the new one's.
            (Subscription, "from") => self.with(path, value).or_else(|problems| {
                let there = self
                    .draft()
                    .workloads
                    .iter()
                    .filter(|workload| workload.text(crate::fields::workload::NODE) == parsed.text());
                let names: Vec<String> = there.map(|workload| crate::quote(&workload.name)).collect();
                let workloads = format!("[{}]", names.join(", "));
                self.with_all([(path, value), (&beside("workloads"), &workloads)]).map_err(|_| problems)
            }),
            _ => self.with(path, value),
        }
    }

    /// The workers that apply small transactions in parallel on a node at a time: 0 on a released server.
    pub fn workers_at(&self, node: &str, t_s: f64) -> u32 {
        let node = path::join(&["node", node]);
        let patches = self.get_at(&format!("{node}.patches"), t_s).unwrap_or(Value::None);
        let workers = self.get_at(&format!("{node}.{WORKERS}"), t_s).and_then(|workers| workers.number());
        workers.filter(|_| patches.list().iter().any(|patch| is_parallel_apply(patch))).unwrap_or(0.0) as u32
    }

    /// [`Self::workers_at`] the start, before any event.
    pub fn workers(&self, node: &str) -> u32 {
        self.workers_at(node, START_S)
    }

    /// Gives a node this many parallel apply workers, with patch v1 unless it has another. 0 is a released server.
    pub fn with_workers(&self, node: &str, workers: u32) -> Result<Self, Problems> {
        let [patches, setting] = self.worker_values(node, workers, START_S);
        match workers {
            0 if patches.1 == "[]" => self.without(&setting.0)?.without(&patches.0),
            0 => self.without(&setting.0)?.with(&patches.0, &patches.1),
            _ => self.with_all([patches, setting]),
        }
    }

    /// [`Self::with_workers`], by an event.
    pub fn with_workers_at(&self, at_s: f64, node: &str, workers: u32) -> Result<Self, Problems> {
        self.with_all_at(at_s, &self.worker_values(node, workers, at_s))
    }

    /// Replaces the machine with a table of these constants.
    pub fn with_machine(&self, machine: &Machine) -> Result<Self, Problems> {
        let constants = Machine::CONSTANTS.iter();
        let values = constants.map(|it| (format!("machine.{}", it.name), format!("{:?}", (it.get)(machine))));
        let format = ("machine.format".to_owned(), crate::FORMAT.to_string());
        self.without("machine")?.with_all([format].into_iter().chain(values))
    }

    fn worker_values(&self, node: &str, workers: u32, t_s: f64) -> [(String, String); 2] {
        let node = path::join(&["node", node]);
        let patches_path = format!("{node}.patches");
        let mut patches = self.get_at(&patches_path, t_s).map_or(vec![], |patches| patches.list().to_vec());
        if workers == 0 {
            patches.retain(|patch| !is_parallel_apply(patch));
        } else if !patches.iter().any(|patch| is_parallel_apply(patch)) {
            patches.push("parallel-apply-v1".to_owned());
        }
        // A released server keeps the default of 2, which serves large streamed transactions.
        let setting = if workers == 0 { 2 } else { workers };
        [(patches_path, format!("{patches:?}")), (format!("{node}.{WORKERS}"), setting.to_string())]
    }
}

fn is_parallel_apply(patch: &str) -> bool {
    patch.starts_with("parallel-apply")
}

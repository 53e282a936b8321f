//! Edits that people think of as one change, although they set several values.

use pghorizon_sim::Machine;

use crate::{Problems, Scenario, Value, path};

const WORKERS: &str = "settings.max_parallel_apply_workers_per_subscription";

impl Scenario {
    /// The workers that apply small transactions in parallel on a node at a time: 0 on a released server.
    pub fn workers_at(&self, node: &str, t_s: f64) -> u32 {
        let node = path::join(&["node", node]);
        let patches = self.get_at(&format!("{node}.patches"), t_s).unwrap_or(Value::None);
        let workers = self.get_at(&format!("{node}.{WORKERS}"), t_s).and_then(|workers| workers.number());
        workers.filter(|_| patches.list().iter().any(|patch| is_parallel_apply(patch))).unwrap_or(0.0) as u32
    }

    /// [`Self::workers_at`] the start, before any event.
    pub fn workers(&self, node: &str) -> u32 {
        self.workers_at(node, -1.0)
    }

    /// Gives a node this many parallel apply workers, with patch v1 unless it has another. 0 is a released server.
    pub fn with_workers(&self, node: &str, workers: u32) -> Result<Self, Problems> {
        let [patches, setting] = self.worker_values(node, workers, -1.0);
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

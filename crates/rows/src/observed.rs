//! What an observer of the two servers would report: as JSON, and in sentences.

use serde_json::{Map, Value, json};

use crate::{Change, Entry, Event, FORMAT, Node, OriginFilter, Outcome, World, write};

/// Lists give the subscriber's log first.
const NODES: [Node; 2] = [Node::Subscriber, Node::Publisher];

impl World {
    /// The fields that were recorded from real servers, and `refusals`.
    pub fn observed(&self) -> Value {
        let conflicts: Vec<_> =
            NODES.iter().flat_map(|&node| self.conflicts().filter(move |(n, _)| *n == node)).collect();
        let (mut apply_state, mut vacuums, mut refusals, mut retention_log) = (Map::new(), vec![], vec![], vec![]);
        for entry @ Entry { step, node, event } in self.journal() {
            match event {
                Event::Waited { is_stuck } => {
                    apply_state
                        .insert(node.name().into(), if *is_stuck { "stuck_on_error" } else { "caught_up" }.into());
                }
                Event::Vacuumed { removed, dead_but_kept } => {
                    vacuums.push(json!({ "step": step, "removed": removed, "dead_but_kept": dead_but_kept }));
                }
                Event::Refused(error) => refusals.push(json!({ "step": step, "node": node.name(), "error": error })),
                Event::Retention { .. } => retention_log.push(self.describe(entry)),
                _ => {}
            }
        }
        let rows = |node| self.server(node).rows().into_iter().map(write::row).collect::<Value>();
        json!({
            "format": FORMAT,
            "conflict_types": conflicts.iter().map(|(_, conflict)| conflict.kind.name()).collect::<Value>(),
            "conflicts": conflicts.iter().map(|(node, conflict)| json!({
                "node": node.name(),
                "step": conflict.step,
                "remote_op": conflict.change.op(),
                "type": conflict.kind.name(),
                "level": conflict.kind.level(),
                "log_first_line": conflict.log_first_line(),
                "log_detail": conflict.masked_detail(),
            })).collect::<Value>(),
            "changes": NODES.iter().flat_map(|&node| self.row_changes(node)).collect::<Value>(),
            "apply_state": apply_state,
            "final_rows": { "publisher": rows(Node::Publisher), "subscriber": rows(Node::Subscriber) },
            "nodes_equal": self.nodes_equal(),
            "vacuums": vacuums,
            "retention_log": retention_log,
            "setup_warnings": self.setup_warnings(),
            "refusals": refusals,
        })
    }

    /// Every row change sent to a node: those that apply is done with, in its order, then those in flight.
    fn row_changes(&self, node: Node) -> Vec<Value> {
        let subscriptions = self.server(node).subscriptions();
        let mut changes = Vec::new();
        let mut add = |part: usize, step: usize, index: usize, change: &Change, outcome: Outcome| {
            let Some(id) = change.id() else { return };
            let mut value = json!({
                "step": step, "index": index, "node": node.name(), "op": change.op(), "id": id, "outcome": outcome.name(),
            });
            if self.settings.split > 1 {
                value["subscription"] = subscriptions[part].name().into();
            }
            changes.push(value);
        };
        for entry in self.journal().iter().filter(|entry| entry.node == node) {
            if let Event::Received { part, step, index, change, outcome } = &entry.event {
                add(*part, *step, *index, change, *outcome);
            }
        }
        for part in 0..subscriptions.len() {
            for transaction in self.in_flight(node, part) {
                for (index, change, outcome) in &transaction.changes {
                    add(part, transaction.step, *index, change, *outcome);
                }
            }
        }
        changes
    }

    /// What `CREATE SUBSCRIPTION` warns of (`CheckSubDeadTupleRetention`, `check_publications_origin_tables`).
    pub fn setup_warnings(&self) -> Vec<String> {
        let settings = self.settings;
        let mut warnings = Vec::new();
        for node in NODES.into_iter().filter(|_| settings.retain_dead_tuples) {
            for subscription in self.server(node).subscriptions() {
                if !settings.track_commit_timestamp {
                    warnings.push(
                        "WARNING: commit timestamp and origin data required for detecting conflicts won't be retained"
                            .into(),
                    );
                }
                if node == Node::Publisher && settings.origin == OriginFilter::Any {
                    warnings.push(format!(
                        "WARNING: subscription \"{}\" enabled retain_dead_tuples but might not reliably detect \
                         conflicts for changes from different origins",
                        subscription.name()
                    ));
                }
            }
        }
        warnings
    }

    /// An entry of the journal in one line: the server's own where it logs one.
    pub fn describe(&self, entry: &Entry) -> String {
        let name = |part: &usize| self.server(entry.node).subscriptions[*part].name();
        match &entry.event {
            Event::NoRows => "No row matched, so nothing changed.".into(),
            Event::Refused(error) => format!("ERROR:  {error}"),
            Event::NotSent { id } => {
                let split = self.settings.split as i32;
                format!("No filter matches id {id}: {id} % {split} is {}. The row is not sent.", id % split)
            }
            Event::Vacuumed { removed, dead_but_kept } => {
                format!("Dead rows: {removed} removed, {dead_but_kept} not yet removable.")
            }
            Event::Conflict { conflict, .. } => conflict.log_first_line(),
            Event::Received { part, change, outcome, .. } => {
                let by = if self.settings.split > 1 { name(part) } else { "Apply" };
                let did = match outcome {
                    Outcome::Applied => "committed",
                    Outcome::DiscardedBySkip => "discarded",
                    _ => "dropped",
                };
                format!("{by} {did} {change}.")
            }
            Event::Retention { part, is_active } => format!(
                "logical replication worker for subscription \"{}\" {} retaining the information for detecting conflicts",
                name(part),
                if *is_active { "will resume" } else { "has stopped" }
            ),
            Event::Waited { is_stuck: true } => "Apply is stuck on an error.".into(),
            Event::Waited { is_stuck: false } => "Apply has caught up.".into(),
        }
    }
}

//! A node that is a tool rather than PostgreSQL: all that it does is read slots.

use super::held;
use crate::draft::{Draft, Part};
use crate::fields::Key;
use crate::fields::{Text, node, standby, subscription, workload};
use crate::problem::Log;
use crate::{Problem, Section, Value};

pub(super) fn check(draft: &Draft, log: &mut Log) {
    let is_consumer = |part: &Part, key: Key<Text>| {
        draft.part(Section::Node, part.text(key)).is_some_and(|it| it.get(node::CONSUMER))
    };
    let refusal = |part: &Part, key: Key<Text>, lacks: &str| {
        Problem::new(format!("`{}` is a tool (consumer = true), which {lacks}", part.text(key)))
            .fix("use a PostgreSQL server")
    };
    let uses = [
        (&draft.workloads, workload::NODE, "runs no workload"),
        (&draft.standbys, standby::OF, "has no standby"),
        (&draft.subscriptions, subscription::FROM, "publishes nothing"),
    ];
    for (parts, key, lacks) in uses {
        parts
            .iter()
            .filter(|part| is_consumer(part, key))
            .for_each(|part| log.error(part.locate(key.name, refusal(part, key, lacks))));
    }
    for (key, lacks) in [
        (subscription::COPY_DATA, "has no tables to copy into"),
        (subscription::RETAIN_DEAD_TUPLES, "has no rows to retain"),
    ] {
        for it in held(draft, Section::Subscription, key.name)
            .filter(|it| it.entry.value.is_true() && is_consumer(it.part, subscription::TO))
        {
            log.error(it.locate(refusal(it.part, subscription::TO, lacks).fix("set this to false")));
        }
    }
    let heartbeats =
        held(draft, Section::Subscription, subscription::HEARTBEAT.name).filter(|it| it.entry.value != Value::None);
    for it in heartbeats.filter(|it| !is_consumer(it.part, subscription::TO)) {
        log.note(it.locate(Problem::new(
            "a heartbeat has no effect here: a PostgreSQL subscriber advances its slot without one",
        )));
    }
}

//! Inputs that a file marks as assumed.

use super::held;
use crate::draft::Draft;
use crate::fields::{node, subscription, workload};
use crate::problem::Log;
use crate::{Field, Problem, Section};

/// A mark on an input that is not given would leave the band as narrow as before, unnoticed.
pub(super) fn check(draft: &Draft, log: &mut Log) {
    let marks = [
        (Section::Node, node::ASSUMED),
        (Section::Workload, workload::ASSUMED),
        (Section::Subscription, subscription::ASSUMED),
    ];
    for (section, key) in marks {
        for mark in held(draft, section, key.name) {
            let is_given = |field: &Field| {
                held(draft, section, field.key).any(|it| it.part.name == mark.part.name && it.entry.is_stated())
            };
            for input in mark.entry.value.list() {
                let says_it = |field: &&Field| [Some(field.key), field.rival, field.group()].contains(&Some(input));
                if !section.fields().iter().filter(says_it).any(is_given) {
                    let note = Problem::new(format!(
                        "`{input}` is not set, so listing it as assumed does not widen the error band"
                    ));
                    log.note(mark.locate(note.fix("set it, or write assumed = [\"machine\"] at the top")));
                }
            }
        }
    }
}

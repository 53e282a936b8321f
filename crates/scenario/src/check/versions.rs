//! Settings and options that a node's version of PostgreSQL does not have.

use pghorizon_sim::model::{SplitBy, Streaming};

use super::held;
use crate::draft::{Draft, Part};
use crate::fields::{Choice, OLDEST_VERSION, Origin, event, node, subscription};
use crate::problem::Log;
use crate::{Field, Problem, Section};

/// False for a version that was itself refused.
pub(super) fn is_before(node: &Part, version: u32) -> bool {
    (OLDEST_VERSION..version).contains(&node.get(node::VERSION))
}

/// Whether `part` is a node whose version does not have this setting.
pub(crate) fn lacks_setting(part: &Part, field: &Field) -> bool {
    part.section == Section::Node && is_before(part, field.since)
}

pub(super) fn too_old(node: &Part, since: u32, message: &str) -> Problem {
    Problem::new(format!("{message}, and `{}` is on {}", node.name, node.get(node::VERSION)))
        .fix(format!("set {} = {since}, or do without it", node.path(node::VERSION.name)))
}

pub(super) fn check(draft: &Draft, log: &mut Log) {
    let end = |subscription: &Part, key| draft.part(Section::Node, subscription.text(key));
    let lacks = |node: Option<&Part>, since: u32, what: &str| {
        node.filter(|node| is_before(node, since))
            .map(|node| too_old(node, since, &format!("{what} is new in PostgreSQL {since}")))
    };
    let mut problems = Vec::new();
    for field in Section::Node.fields().iter().filter(|field| field.since > OLDEST_VERSION) {
        let given = held(draft, Section::Node, field.key);
        problems.extend(given.filter_map(|it| Some(it.locate(lacks(Some(it.part), field.since, "this setting")?))));
    }
    for field in Section::Subscription.fields().iter().filter(|field| field.since > OLDEST_VERSION) {
        // Its default is what an older server does anyway.
        let used = held(draft, Section::Subscription, field.key).filter(|it| it.entry.value != field.default_value);
        problems.extend(
            used.filter_map(|it| Some(it.locate(lacks(end(it.part, subscription::TO), field.since, "this option")?))),
        );
    }
    let streaming = held(draft, Section::Subscription, subscription::STREAMING.name);
    for it in streaming.filter(|it| it.entry.value.text() == Streaming::Parallel.word()) {
        problems.extend(
            lacks(end(it.part, subscription::TO), 16, "streaming = parallel").map(|problem| it.locate(problem)),
        );
    }
    for it in held(draft, Section::Node, node::PATCHES.name)
        .filter(|it| !it.entry.value.list().is_empty() && is_before(it.part, 18))
    {
        problems.push(it.locate(too_old(it.part, 18, "these patches are for PostgreSQL 18 or later")));
    }
    for part in &draft.subscriptions {
        let (publisher, is_split) = (end(part, subscription::FROM), part.get(subscription::SPLIT) > 1);
        let filters = [
            (
                subscription::SPLIT.name,
                is_split && !part.is(subscription::SPLIT_BY, SplitBy::Table),
                "the row filter that this split needs",
            ),
            (
                subscription::ROW_FILTER.name,
                part.states(subscription::ROW_FILTER) && part.get(subscription::ROW_FILTER) < 1.0,
                "a row filter",
            ),
        ];
        for (key, _, what) in filters.into_iter().filter(|(_, is_used, _)| *is_used) {
            problems.extend(lacks(publisher, 15, what).map(|problem| part.locate(key, problem)));
        }
        // An older publisher cannot leave such changes out (`libpqrcv_startstreaming`).
        if part.is(subscription::ORIGIN, Origin::None)
            && end(part, subscription::TO).is_some_and(|to| !is_before(to, 16))
        {
            problems.extend(
                lacks(publisher, 16, "origin = none").map(|problem| part.locate(subscription::ORIGIN.name, problem)),
            );
        }
    }
    for event in &draft.events {
        let skipper = draft.part(Section::Subscription, event.text(event::SKIP_SUBSCRIPTION));
        let problem = lacks(skipper.and_then(|it| end(it, subscription::TO)), 15, "SKIP");
        problems.extend(problem.map(|problem| event.locate(event::SKIP_SUBSCRIPTION.name, problem)));
    }
    problems.into_iter().for_each(|problem| log.error(problem));
}

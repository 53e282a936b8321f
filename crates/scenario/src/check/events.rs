//! Events: each does something, to a part that is there at the time.

use super::dangling;
use crate::build::{UNSEEN_RESTART, can_have_age, links_of};
use crate::draft::{Change, Draft, Part};
use crate::fields::{Choice, Verb, event, run, workload};
use crate::problem::Log;
use crate::read::set_twice;
use crate::units::spell_duration;
use crate::{Problem, Section, Value, limits, path};

pub(super) fn check(draft: &Draft, log: &mut Log) {
    let mut dropped: Vec<(&str, f64)> = Vec::new();
    let (mut late, mut made) = (0, 0);
    for event in draft.events_in_time_order() {
        let restarts = event.changes.iter().filter(|change| change.entry.field.key == UNSEEN_RESTART.name);
        made += event.changes.len() + restarts.map(|change| links_of(draft, &change.part).count()).sum::<usize>();
        if let Err(problem) = limits::ACTIONS.check(made) {
            return log.error(event.locate("", problem));
        }
        actions(draft, event, log);
        changes(draft, event, log);
        let own = event.entries.iter().filter(|entry| entry.field.name() == "subscription");
        let set = event.changes.iter().filter(|change| change.section == Section::Subscription);
        for name in own.map(|entry| entry.value.text()).chain(set.map(|change| change.part.as_str())) {
            if let Some((_, at_s)) = dropped.iter().find(|(gone, _)| *gone == name) {
                let problem = Problem::new(format!("subscription `{name}` was dropped at {}", spell_duration(*at_s)));
                log.error(event.locate(event::AT.name, problem.fix("move this event before the drop, or remove it")));
            }
        }
        if let Some(subscription) = draft.part(Section::Subscription, event.text(event::DROP_SUBSCRIPTION)) {
            dropped.push((&subscription.name, event.get(event::AT)));
        }
        if draft.run.value(run::DURATION).number().is_some_and(|end_s| event.get(event::AT) > end_s) {
            late += 1;
            if late == 1 {
                log.note(
                    event.locate(event::AT.name, Problem::new("the run ends before this event and any that follow it")),
                );
            }
        }
    }
}

fn actions(draft: &Draft, event: &Part, log: &mut Log) {
    // An event whose only key was mistyped has been reported already.
    let reported = |log: &Log| log.problems.iter().any(|it| it.path.starts_with(&format!("{}.", event.path(""))));
    if event.verbs().next().is_none() && !event.groups.contains(&"set") && !reported(log) {
        let (others, last) = Verb::WORDS.split_at(Verb::WORDS.len() - 1);
        let fix = format!("add set, {} or {}", others.join(", "), last[0]);
        log.error(event.locate("", Problem::new("this event does nothing").fix(fix)));
    }
    if event.verbs().any(|verb| verb == Verb::Outage)
        && !event.states(event::OUTAGE_SUBSCRIPTION)
        && !event.states(event::OUTAGE_STANDBY)
    {
        let problem = Problem::new("the outage does not say which link goes down")
            .fix("add subscription = \"NAME\" or standby = \"NAME\"");
        log.error(event.locate(Verb::Outage.word(), problem));
    }
    for age in [event::HOLD_SNAPSHOT_AGE, event::OPEN_TRANSACTION_AGE] {
        if event.get(age) > 0.0 && !can_have_age(draft, event, age) {
            log.note(
                event.locate(age.name, Problem::new("`age` is ignored on a standby, and in an event after time 0")),
            );
        }
    }
    if let Some(workload) = draft.part(Section::Workload, event.text(event::BIG_TRANSACTION_WORKLOAD))
        && draft.part(Section::Standby, workload.text(workload::NODE)).is_some()
    {
        let problem = Problem::new("a standby refuses writes").fix("name a workload on a primary");
        log.error(event.locate(event::BIG_TRANSACTION_WORKLOAD.name, problem));
    }
}

fn changes(draft: &Draft, event: &Part, log: &mut Log) {
    // The event's earlier changes, by part.
    let mut earlier: Vec<Vec<&Change>> = Vec::new();
    for change in &event.changes {
        let entry = &change.entry;
        let locate = |problem: Problem| problem.at(entry.line, event.path(&path::join(&["set", &change.path()])));
        if draft.index(change.section, &change.part).is_none() {
            if !log.is_full() {
                log.error(locate(draft.missing(&[change.section], &change.part)));
            }
            log.dangling.push(dangling(event, &["set", &change.path()], None));
            continue;
        }
        let Some(same_part) =
            earlier.iter_mut().find(|it| it[0].section == change.section && it[0].part == change.part)
        else {
            earlier.push(vec![change]);
            continue;
        };
        for other in same_part.iter().map(|other| &other.entry) {
            if other.is_for(entry.field.key, entry.table.as_deref()) {
                log.error(locate(set_twice(entry.field)));
            } else if Some(other.field.key) == entry.field.rival
                && ![&other.value, &entry.value].contains(&&Value::None)
            {
                log.error(locate(Problem::new(format!("`{}` is set too", other.field.key)).fix("keep one of the two")));
            }
        }
        if same_part.len() < limits::TABLE_KINDS.max {
            same_part.push(change);
        }
    }
}

//! Workloads and their tables.

use super::held;
use crate::build::table_set;
use crate::draft::{Draft, Part};
use crate::fields::{Script, Typed, table, workload};
use crate::problem::Log;
use crate::{Problem, Section, Value, limits};

/// Enough that a rate, not the number of clients, is what limits the load.
const CLIENTS_UNDER_A_RATE: f64 = 64.0;

pub(super) fn imply_defaults(draft: &mut Draft) {
    for workload in &mut draft.workloads {
        if workload.states(workload::RATE) || workload.states(workload::WAL_PER_HOUR) {
            workload.imply(workload::CLIENTS, Value::Number(CLIENTS_UNDER_A_RATE));
        }
        if !workload.tables.is_empty() && !workload.states(workload::SCALE) {
            workload.imply(workload::SCRIPT, Script::Custom.to_value());
        }
        if draft.standbys.iter().any(|standby| standby.name == workload.text(workload::NODE)) {
            workload.imply(workload::SCRIPT, Script::SelectOnly.to_value());
        }
    }
}

pub(super) fn check(draft: &Draft, log: &mut Log) {
    let mut tables = 0;
    for workload in &draft.workloads {
        let on_standby = draft.part(Section::Standby, workload.text(workload::NODE)).is_some();
        if workload.states(workload::TABLES_OF) {
            shared_tables(draft, workload, on_standby, log);
            continue;
        }
        let set = table_set(workload);
        if set.tables.is_empty() {
            let problem = Problem::new("a custom workload needs a table");
            log.error(
                workload.locate(workload::SCRIPT.name, problem.fix(format!("add [{}]", workload.path("table.NAME")))),
            );
        }
        if workload.is(workload::SCRIPT, Script::Custom) && workload.states(workload::SCALE) {
            log.note(workload.locate(workload::SCALE.name, Problem::new("`scale` has no effect on a custom workload")));
        }
        if on_standby && set.changes() > 0.0 {
            let problem = Problem::new("a standby refuses writes").fix("use select-only, or tables that are only read");
            log.error(workload.locate(workload::SCRIPT.name, problem));
        }
        for own in &workload.tables {
            let Some(table) = set.tables.iter().find(|table| table.name == own.name) else { continue };
            if table.indexed_updates > table.updates {
                let problem = Problem::new(format!("a transaction makes only {} updates in all", table.updates));
                log.error(
                    own.locate(table::INDEXED_UPDATES.name, problem.fix("lower indexed_updates, or raise updates")),
                );
            }
            // A queue starts empty, and is filled by its inserts.
            if table.hot_rows.is_some_and(|hot| hot > table.rows) && table.inserts == 0.0 {
                let problem = Problem::new(format!("the table has only {} rows", table.rows));
                log.error(own.locate(table::HOT_ROWS.name, problem.fix("lower hot_rows, or raise rows")));
            }
        }
        let before = tables;
        tables += set.tables.iter().map(|table| table.count as usize).sum::<usize>();
        if let (Ok(()), Err(problem)) = (limits::TABLES.check(before), limits::TABLES.check(tables)) {
            log.error(workload.locate("table", problem));
        }
    }
    for load in
        held(draft, Section::Workload, workload::WAL_PER_HOUR.name).filter(|load| load.entry.value != Value::None)
    {
        let on_standby = draft.part(Section::Standby, load.part.text(workload::NODE)).is_some();
        if on_standby || draft.table_owner(&load.part.name).is_some_and(|owner| table_set(owner).changes() == 0.0) {
            log.error(load.locate(Problem::new("this workload writes no WAL").fix("give its load as `rate`")));
        }
    }
    for workload in draft.workloads.iter().filter(|workload| workload.groups.contains(&"cycle")) {
        if workload.entry(workload::CYCLE_PERIOD.name).is_none() {
            let note = Problem::new("a cycle with no period leaves the load steady").fix("add period = \"1d\"");
            log.note(workload.locate(workload::CYCLE_PERIOD.name, note));
        }
    }
}

fn shared_tables(draft: &Draft, workload: &Part, on_standby: bool, log: &mut Log) {
    let Some(owner) = draft.table_owner(&workload.name) else { return };
    if owner.states(workload::TABLES_OF) {
        let problem = Problem::new(format!("`{}` has no tables of its own", owner.name));
        log.error(workload.locate(workload::TABLES_OF.name, problem.fix("name the workload that defines them")));
        return;
    }
    let (script, scale) = (workload::SCRIPT, workload::SCALE);
    let only_reads = on_standby && workload.is(script, Script::SelectOnly);
    let own = [
        (script.name, workload.states(script) && workload.value(script) != owner.value(script) && !only_reads),
        (scale.name, workload.states(scale) && workload.value(scale) != owner.value(scale)),
        (Section::Table.key(), !workload.tables.is_empty()),
    ];
    for (key, _) in own.into_iter().filter(|(_, differs)| *differs) {
        let problem = Problem::new(format!("this workload takes its tables and transaction from `{}`", owner.name));
        log.error(workload.locate(key, problem.fix(format!("remove `{key}` or `tables_of`"))));
    }
}

//! Workloads and their tables.

use super::held;
use crate::build::table_set;
use crate::draft::{Draft, Part};
use crate::problem::Log;
use crate::{Problem, Section, Value, limits};

/// Enough that a rate, not the number of clients, is what limits the load.
const CLIENTS_UNDER_A_RATE: f64 = 64.0;

pub(super) fn imply_defaults(draft: &mut Draft) {
    for workload in &mut draft.workloads {
        if workload.states("rate") || workload.states("wal_per_hour") {
            workload.imply("clients", Value::Number(CLIENTS_UNDER_A_RATE));
        }
        if !workload.tables.is_empty() && !workload.states("scale") {
            workload.imply("script", Value::Text("custom".into()));
        }
        if draft.standbys.iter().any(|standby| standby.name == workload.text("node")) {
            workload.imply("script", Value::Text("select-only".into()));
        }
    }
}

pub(super) fn check(draft: &Draft, log: &mut Log) {
    let mut tables = 0;
    for workload in &draft.workloads {
        let on_standby = draft.part(Section::Standby, workload.text("node")).is_some();
        if workload.states("tables_of") {
            shared_tables(draft, workload, on_standby, log);
            continue;
        }
        let set = table_set(workload);
        if set.tables.is_empty() {
            let problem = Problem::new("a custom workload needs a table");
            log.error(workload.locate("script", problem.fix(format!("add [{}]", workload.path("table.NAME")))));
        }
        if workload.text("script") == "custom" && workload.states("scale") {
            log.note(workload.locate("scale", Problem::new("`scale` has no effect on a custom workload")));
        }
        if on_standby && set.changes() > 0.0 {
            let problem = Problem::new("a standby refuses writes").fix("use select-only, or tables that are only read");
            log.error(workload.locate("script", problem));
        }
        for own in &workload.tables {
            let Some(table) = set.tables.iter().find(|table| table.name == own.name) else { continue };
            // A queue starts empty, and is filled by its inserts.
            if table.hot_rows.is_some_and(|hot| hot > table.rows) && table.inserts == 0.0 {
                let problem = Problem::new(format!("the table has only {} rows", table.rows));
                log.error(own.locate("hot_rows", problem.fix("lower hot_rows, or raise rows")));
            }
        }
        let before = tables;
        tables += set.tables.iter().map(|table| table.count as usize).sum::<usize>();
        if let (Ok(()), Err(problem)) = (limits::TABLES.check(before), limits::TABLES.check(tables)) {
            log.error(workload.locate("table", problem));
        }
    }
    for load in held(draft, Section::Workload, "wal_per_hour").filter(|load| load.entry.value != Value::None) {
        let on_standby = draft.part(Section::Standby, load.part.text("node")).is_some();
        if on_standby || draft.table_owner(&load.part.name).is_some_and(|owner| table_set(owner).changes() == 0.0) {
            log.error(load.locate(Problem::new("this workload writes no WAL").fix("give its load as `rate`")));
        }
    }
    for workload in draft.workloads.iter().filter(|workload| workload.groups.contains(&"cycle")) {
        if workload.entry("cycle.period").is_none() {
            let note = Problem::new("a cycle with no period leaves the load steady").fix("add period = \"1d\"");
            log.note(workload.locate("cycle.period", note));
        }
    }
}

fn shared_tables(draft: &Draft, workload: &Part, on_standby: bool, log: &mut Log) {
    let Some(owner) = draft.table_owner(&workload.name) else { return };
    if owner.states("tables_of") {
        let problem = Problem::new(format!("`{}` has no tables of its own", owner.name));
        log.error(workload.locate("tables_of", problem.fix("name the workload that defines them")));
        return;
    }
    let differs = |key: &&str| workload.states(key) && workload.value(key) != owner.value(key);
    let only_reads = |key: &&str| *key == "script" && on_standby && workload.text(key) == "select-only";
    let own = ["script", "scale"].into_iter().filter(|key| differs(key) && !only_reads(key));
    for key in own.chain((!workload.tables.is_empty()).then_some("table")) {
        let problem = Problem::new(format!("the tables and the transaction are those of `{}`", owner.name));
        log.error(workload.locate(key, problem.fix(format!("remove `{key}` or `tables_of`"))));
    }
}

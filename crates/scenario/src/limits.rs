//! The largest input of each kind. Each is well above real use. Input past a limit is refused before any work is
//! done, except that an import takes what fits and says what it left out.

use crate::{Problem, units};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limit {
    /// What is counted, as a plural.
    pub name: &'static str,
    pub max: usize,
}

impl Limit {
    /// Refuses an amount past the limit, naming it.
    pub fn check(self, amount: usize) -> Result<(), Problem> {
        if amount <= self.max { Ok(()) } else { Err(self.passed()) }
    }

    pub fn passed(self) -> Problem {
        Problem::new(format!("the limit is {} {}", units::show_whole(self.max as f64), self.name))
    }
}

macro_rules! limits {
    ($($constant:ident = $max:expr, $name:literal;)*) => {
        $(#[doc = concat!("The most ", $name, ".")] pub const $constant: Limit = Limit { name: $name, max: $max };)*

        pub const ALL: &[Limit] = &[$($constant),*];
    };
}

const KB: usize = 1024;

limits! {
    FILE_BYTES = 512 * KB, "bytes in a scenario file";
    RECORD_BYTES = 400 * KB, "bytes in a scenario's record of real servers";
    OPENINGS = 100_000, "dots and opening brackets in a scenario file";
    NESTING = 80, "levels of nesting";
    NAME_BYTES = 63, "bytes in a name";
    TEXT_BYTES = 4 * KB, "bytes in a title or description";
    NODES = 64, "servers, not counting standbys";
    STANDBYS = 64, "standbys";
    WORKLOADS = 256, "workloads";
    SUBSCRIPTIONS = 256, "subscriptions";
    SPLIT = 256, "subscriptions in a split";
    PARTS = 1024, "subscriptions, counting every subscription of each split";
    WORKERS = 1024, "parallel apply workers for a subscription";
    CLIENTS = 100_000, "clients in a workload";
    TABLE_KINDS = 1024, "table definitions";
    TABLES = 100_000, "tables";
    ROW_COSTS = 100, "tables with an extra row cost in a subscription";
    EVENTS = 5000, "events";
    ACTIONS = 50_000, "changes in all events, counting each connection that a restart ends";
    DURATION_DAYS = 366, "days in a run";
    OUTPUT_POINTS = 100_000, "output points in a series";
    SWEEP_CELLS = 65_536, "cells in a sweep";
    SWEEP_VALUES = 4_194_304, "values in a sweep, counting each output of each cell";
    LINK_BYTES = 512 * KB, "bytes in a share link once it is unpacked";
    HISTORY_BYTES = 1024 * KB, "bytes in a history file";
    HISTORY_STEPS = 2000, "steps in a history";
    HISTORY_ROWS = 1000, "initial rows in a history";
    HISTORY_TRANSACTION = 100, "changes in one transaction of a history";
    HISTORY_CHANGES = 10_000, "row changes committed in a history, on both nodes together";
    HISTORY_SPLIT = 16, "subscriptions in a history's split";
    LESSON_BYTES = 128 * KB, "bytes in a lesson or drill file";
    LESSON_STEPS = 50, "steps in a lesson";
    LESSON_CONTROLS = 8, "sliders and switches in a step of a lesson";
    DRILL_ACTIONS = 24, "actions in a drill";
    DRILL_VALUE_BYTES = 256, "bytes in a value that fills a drill's blank";
    LESSON_LIST = 100, "entries in one list or table of a lesson or drill";
    PASTE_BYTES = 8 * KB * KB, "bytes of pasted or imported text";
    PASTE_SERVERS = 1000, "servers in an import";
    PASTE_PUBLICATIONS = 1000, "publications in an import";
    PASTE_SUBSCRIPTIONS = 1000, "subscriptions in an import";
    PASTE_READERS = 1000, "subscriptions, standbys and other readers of WAL examined in an import";
    PASTE_COLUMNS = 1664, "columns in a pasted query result";
    PASTE_FILTER_TOKENS = 2000, "words and symbols in a pasted row filter";
    PASTE_UNCLOSED_QUOTES = 19, "unclosed quotes and comments in pasted SQL";
    PASTE_REMARKS = 1000, "warnings and notes listed for the text of an import";
    MEASURE_HOURS = 12, "hours in a run on real servers";
    MEASURE_GIGABYTES = 20, "GB of table data in a run on real servers";
    MEASURE_SERVERS = 16, "servers and standbys in a run on real servers";
    MEASURE_CLIENTS = 1000, "clients in a workload on real servers";
    MEASURE_TOTAL_CLIENTS = 4000, "clients in all workloads together on real servers";
    CALIBRATION_RUNS = 100, "pgbench runs and recordings in a calibration";
    CALIBRATION_STEPS = 20_000, "simulation steps for all the runs and recordings of a calibration";
}

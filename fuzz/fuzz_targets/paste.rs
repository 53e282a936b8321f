//! Any text as a paste: SQL, settings, pgbench, tables, logs or metrics. It is imported, and the result exported.
#![no_main]

use pghorizon_analysis::{Progress, finish};
use pghorizon_paste::{Source, Target, import, read};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let imported = import(read(&[Source { name: "paste", text }], None), Target::default());
    imported.sections();
    if let Some(scenario) = &imported.scenario {
        let plan = finish(pghorizon_runbook::plan(scenario, &Default::default(), Progress::default()));
        drop(plan.map(|plan| plan.script(|_| true)));
    }
});

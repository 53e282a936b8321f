//! Any text as a paste: SQL, settings, pgbench, tables, logs or metrics. It is imported, and the result exported.
#![no_main]

use pghorizon_paste::export::Plan;
use pghorizon_paste::{Source, Target, import, read};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let imported = import(read(&[Source { name: "paste", text }], None), Target::default());
    imported.sections();
    if let Some(scenario) = &imported.scenario {
        Plan::new(scenario, &Default::default()).script(|_| true);
    }
});

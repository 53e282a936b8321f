//! Any bytes as a scenario file or a profile. What opens can be listed, and opens again the same.
#![no_main]

use pghorizon_scenario::{Scenario, decode_text, machine};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(text) = decode_text(bytes) else { return };
    let _ = machine::parse(&text);
    if let Ok(scenario) = Scenario::parse(&text) {
        scenario.events();
        for path in scenario.paths().iter().step_by(7) {
            scenario.spelled(path).expect(path);
        }
        assert_eq!(Scenario::parse(scenario.text()).unwrap().model(), scenario.model());
    }
});

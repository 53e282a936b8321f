//! Any text as the value of any field. What is accepted is finite, and can be spelled and read again.
#![no_main]

use pghorizon_scenario::fields;

libfuzzer_sys::fuzz_target!(|text: &str| {
    for field in fields() {
        if let Ok(value) = field.parse(text) {
            assert!(value.number().is_none_or(|number| number.is_finite() && number >= 0.0));
            field.parse(&field.spell(&value)).expect(field.key);
        }
    }
});

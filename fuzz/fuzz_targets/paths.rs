//! Any text as a path. What splits joins back to the same keys.
#![no_main]

use pghorizon_scenario::path;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let _ = path::split_assignment(text);
    if let Ok(keys) = path::split(text) {
        assert_eq!(path::split(&path::join(&keys)).unwrap(), keys);
    }
});

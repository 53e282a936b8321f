//! Any text as a recording of real servers.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    let _ = pghorizon_paste::Recording::parse(text);
});

//! Any text as a link, and any text packed into one.
#![no_main]

use pghorizon_scenario::link;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let _ = link::decode(text);
    assert_eq!(link::unpack(&link::pack(text)).unwrap(), text);
});

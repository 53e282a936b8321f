//! Any text as a lesson or a drill.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    let _ = pghorizon_course::Material::parse(text);
});

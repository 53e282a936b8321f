//! Any text as a row-level history, which is then played.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(world) = pghorizon_rows::History::parse(text).and_then(|history| history.play()) {
        world.observed();
    }
});

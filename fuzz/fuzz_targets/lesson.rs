//! Any text as a lesson.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    let _ = pghorizon_course::Lesson::parse(text);
});

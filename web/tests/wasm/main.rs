//! The crates in a real browser. `cargo xtask` works out the native figures and passes them in.

#![cfg(target_arch = "wasm32")]

#[path = "../../../crates/rows/tests/rows/recorded.rs"]
mod histories;
mod presets;
#[path = "../../../crates/esm/examples/yardstick.rs"]
mod yardstick;

wasm_bindgen_test::wasm_bindgen_test_configure!(run_in_browser);

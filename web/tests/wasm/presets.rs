use pghorizon_analysis::Report;
use pghorizon_scenario::{link, presets};
use wasm_bindgen_test::{console_log, wasm_bindgen_test};

use crate::yardstick;

#[wasm_bindgen_test]
fn every_preset_has_its_native_digest() {
    let native = option_env!("PGHORIZON_NATIVE_DIGESTS").unwrap_or("none: run `cargo xtask wasm test`");
    assert_eq!(yardstick::digests().join(" "), native);
}

#[wasm_bindgen_test]
fn a_preset_that_came_by_link_gives_the_same_run() {
    let sent = presets::find("limit-60s").unwrap().scenario();
    let received = link::decode(&link::encode(&sent)).unwrap();
    assert_eq!(Report::new(&received, None).unwrap().digest(), Report::new(&sent, None).unwrap().digest());
}

#[wasm_bindgen_test]
#[ignore = "a benchmark: `cargo xtask bench browser`"]
fn the_collapse_against_native() {
    let clock = web_sys::window().unwrap().performance().unwrap();
    let wasm_ms = yardstick::collapse_ms(|| clock.now());
    let native_ms: f64 = option_env!("PGHORIZON_NATIVE_COLLAPSE_MS").unwrap_or("NaN").parse().unwrap();
    let ratio = wasm_ms / native_ms;
    console_log!("The collapse: {wasm_ms:.2} ms in wasm, {native_ms:.2} ms native, {ratio:.2} times (target: 2.5)");
}

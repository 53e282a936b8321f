//! What a wasm build is held to. Natively this prints the figures; `web/tests/wasm` takes them again in a browser.

use pghorizon_analysis::Report;
use pghorizon_scenario::presets;
use pghorizon_sim::Options;

const BATCHES: usize = 15;
/// Enough for a browser's coarse clock.
const RUNS_IN_A_BATCH: u32 = 40;

/// The digest of each preset, as `name=digest`.
pub fn digests() -> Vec<String> {
    let digest = |preset: &presets::Preset| Report::new(&preset.scenario(), None).expect("presets run").digest();
    presets::all()
        .iter()
        .chain(presets::questions())
        .map(|preset| format!("{}={}", preset.name, digest(preset)))
        .collect()
}

/// The time of one run of the ten-minute collapse, in the fastest batch.
pub fn collapse_ms(now_ms: impl Fn() -> f64) -> f64 {
    let scenario = presets::find("collapse").expect("it is a preset").scenario();
    let batch = |_| {
        let start_ms = now_ms();
        for _ in 0..RUNS_IN_A_BATCH {
            std::hint::black_box(pghorizon_sim::run(scenario.model(), Options::new(1.0)).expect("presets run"));
        }
        (now_ms() - start_ms) / f64::from(RUNS_IN_A_BATCH)
    };
    (0..BATCHES).map(batch).fold(f64::INFINITY, f64::min)
}

#[cfg_attr(target_arch = "wasm32", allow(dead_code))]
fn main() {
    if std::env::args().any(|argument| argument == "collapse-ms") {
        let start = std::time::Instant::now();
        println!("{}", collapse_ms(|| start.elapsed().as_secs_f64() * 1000.0));
    } else {
        println!("{}", digests().join(" "));
    }
}

//! The script functions that `web/js/boot.ts` provides to the wasm.

use js_sys::Function;
use wasm_bindgen::prelude::*;
use web_sys::{Blob, HtmlElement};

#[wasm_bindgen(js_namespace = pghorizonHost)]
extern "C" {
    /// Hands the user a file.
    #[wasm_bindgen(js_name = saveText)]
    pub fn save_text(name: &str, text: &str);

    /// Calls `done` with whether the browser allowed it.
    #[wasm_bindgen(js_name = copyText)]
    pub fn copy_text(text: &str, done: JsValue);

    /// Calls `done` with the bytes, or with nothing if they cannot be read.
    #[wasm_bindgen(js_name = readBytes)]
    pub fn read_bytes(file: &Blob, done: JsValue);

    /// Gives the worker a task in place of any earlier one. Calls `done` with its answer, or with nothing if it fails.
    #[wasm_bindgen(js_name = askWorker)]
    pub fn ask_worker(task: &str, done: JsValue);

    /// Sets the text that the user is offered if the wasm traps.
    #[wasm_bindgen(js_name = keepForTrap)]
    pub fn keep_for_trap(text: &str);
}

#[wasm_bindgen(js_namespace = pghorizonHost)]
extern "C" {
    pub type Chart;

    #[wasm_bindgen(constructor)]
    pub fn new(
        host: &HtmlElement,
        group: &str,
        format: &Function,
        on_pick: &Function,
        on_line: &Function,
        on_zoom: &Function,
    ) -> Chart;

    #[wasm_bindgen(method)]
    pub fn show(chart: &Chart, plot: JsValue, numbers: Vec<f64>);

    #[wasm_bindgen(method, js_name = setPlayhead)]
    pub fn set_playhead(chart: &Chart, x: Option<f64>, read_at: Option<f64>);

    #[wasm_bindgen(method, js_name = zoomBy)]
    pub fn zoom_by(chart: &Chart, factor: f64);

    #[wasm_bindgen(method, js_name = saveImage)]
    pub fn save_image(chart: &Chart, name: &str);

    #[wasm_bindgen(method)]
    pub fn destroy(chart: &Chart);
}

//! The pghorizon page: a thin layer that shows what the other crates work out.
//!
//! - [`ui`] has the components that know nothing of scenarios, and [`instrument`] those that show any run.
//! - [`store`] holds the scenario that the visitor is working on, for every view.
//! - [`browser`] declares the page's scripts, and [`storage`] is the only module that keeps anything across a reload.
//!
//! To add a view, give it a module here, a variant of [`route::View`], a line in `lazy.rs`, an arm in `shell/mod.rs`,
//! a style sheet in `web/styles` and a spec in `tests`. The Content-Security-Policy forbids `style` attributes: use
//! classes, or SVG attributes for geometry.

mod browser;
mod conflicts;
mod editor;
mod evidence;
mod instrument;
mod lazy;
mod lessons;
mod planner;
mod playground;
mod route;
mod servers;
mod shell;
mod shortcuts;
mod storage;
mod store;
mod ui;
mod why;

use wasm_bindgen::prelude::wasm_bindgen;

#[wasm_bindgen(start)]
fn start() {
    // The same wasm runs in the worker, which has no window.
    if let Some(root) = web_sys::window().and_then(|window| window.document()?.get_element_by_id("app")) {
        yew::platform::spawn_local(async {
            store::prepare_for(&route::Route::current()).await;
            yew::Renderer::<shell::App>::with_root(root).render();
        });
    }
}

/// What `web/js/worker.ts` calls. It gives `done` the answer to a task of the Servers view, or nothing.
#[wasm_bindgen]
pub fn work(task: String, done: js_sys::Function) {
    yew::platform::spawn_local(async move {
        let _ = done.call1(&wasm_bindgen::JsValue::NULL, &lazy::work(&task).await.ok().flatten().into());
    });
}

//! The pghorizon page: a thin layer that shows what the other crates work out.
//!
//! - [`ui`] has the components that know nothing of scenarios, and [`instrument`] those that show any run.
//! - [`store`] holds the scenario that the visitor is working on, for every view.
//! - [`browser`] is the only module that talks to scripts, files and storage.
//!
//! To add a view, give it a module here, a variant of [`route::View`], a line in `lazy.rs`, an arm in `shell/mod.rs`,
//! a style sheet in
//! `web/styles` and a spec in `tests`. The Content-Security-Policy forbids `style` attributes: use classes, or SVG
//! attributes for geometry.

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
mod store;
mod ui;
mod why;

use wasm_bindgen::prelude::wasm_bindgen;

#[wasm_bindgen(start)]
fn start() {
    if let Some(root) = browser::document().get_element_by_id("app") {
        yew::Renderer::<shell::App>::with_root(root).render();
    }
}

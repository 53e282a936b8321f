//! The chart that `web/js/chart.ts` draws, and the closures that must live as long as it does.

use std::cell::RefCell;
use std::rc::Rc;

use wasm_bindgen::prelude::*;
use web_sys::HtmlElement;
use yew::Callback;

use crate::browser::host;
use crate::ui::{Plot, Shared};

/// What the script asks for and reports to. It is replaced on every render.
#[derive(Clone)]
pub struct Latest {
    pub plot: Shared<Plot>,
    pub onpick: Callback<f64>,
    /// Called with the label of a line that was clicked.
    pub online: Callback<String>,
    pub onzoom: Callback<bool>,
}

pub struct Canvas {
    pub chart: host::Chart,
    _format: Closure<dyn Fn(String, f64, Option<f64>) -> String>,
    _pick: Closure<dyn Fn(f64)>,
    _line: Closure<dyn Fn(String)>,
    _zoom: Closure<dyn Fn(bool)>,
}

impl Canvas {
    pub fn new(node: &HtmlElement, group: &str, latest: &Rc<RefCell<Latest>>) -> Self {
        let now = || {
            let latest = latest.clone();
            move || latest.borrow().clone()
        };
        let [for_format, for_pick, for_line, for_zoom] = [now(), now(), now(), now()];
        let format = Closure::new(move |axis: String, value: f64, step: Option<f64>| {
            let plot = for_format().plot;
            match (axis == "x", step) {
                (true, Some(step)) => plot.x_unit.x_tick(value, step),
                (true, None) => plot.x_unit.place(value),
                (false, Some(_)) => plot.unit.tick(value),
                (false, None) => plot.unit.show(value),
            }
        });
        let pick = Closure::new(move |x| for_pick().onpick.emit(x));
        let line = Closure::new(move |label| for_line().online.emit(label));
        let zoom = Closure::new(move |is_zoomed| for_zoom().onzoom.emit(is_zoomed));
        let [on_format, on_pick, on_line, on_zoom] =
            [format.as_ref(), pick.as_ref(), line.as_ref(), zoom.as_ref()].map(JsValue::unchecked_ref);
        let chart = host::Chart::new(node, group, on_format, on_pick, on_line, on_zoom);
        Self { chart, _format: format, _pick: pick, _line: line, _zoom: zoom }
    }

    pub fn show(&self, plot: &Plot) {
        self.chart.show(serde_wasm_bindgen::to_value(plot).unwrap_or_default(), plot.numbers());
    }
}

impl Drop for Canvas {
    fn drop(&mut self) {
        self.chart.destroy();
    }
}

//! A chart with its title, its tools and its table view. `web/js/chart.ts` draws it.

use std::cell::RefCell;
use std::rc::Rc;

use wasm_bindgen::prelude::*;
use web_sys::HtmlElement;
use yew::prelude::*;

use super::chart_table::ChartTable;
use super::{Button, Icon, Plot, Shared};
use crate::browser::{file_name, host};

#[derive(Properties, PartialEq, Clone)]
pub struct Props {
    /// Build it in `use_memo`: a new one is drawn afresh.
    pub plot: Shared<Plot>,
    /// Charts of one group share a cursor and a zoom.
    #[prop_or_default]
    pub group: AttrValue,
    /// Lines are labelled here, and pale from here on.
    #[prop_or_default]
    pub playhead: Option<f64>,
    /// Called with the place that was clicked.
    #[prop_or_default]
    pub onpick: Callback<f64>,
    #[prop_or_default]
    pub tall: bool,
    /// Controls to go beside the title.
    #[prop_or_default]
    pub children: Html,
}

#[component]
pub fn Chart(props: &Props) -> Html {
    let node = use_node_ref();
    let (as_table, zoomed) = (use_state(|| false), use_state_eq(|| false));
    let latest = use_mut_ref(|| props.clone());
    *latest.borrow_mut() = props.clone();
    let canvas = use_mut_ref(|| None::<Canvas>);
    let on_canvas = |act: fn(&host::Chart, &Props)| {
        let (canvas, latest) = (canvas.clone(), latest.clone());
        move || canvas.borrow().iter().for_each(|canvas| act(&canvas.chart, &latest.borrow().clone()))
    };
    let tool = |act| {
        let act = on_canvas(act);
        Callback::from(move |()| act())
    };

    use_effect_with((), {
        let (node, canvas, latest, zoomed) = (node.clone(), canvas.clone(), latest.clone(), zoomed.setter());
        move |()| {
            *canvas.borrow_mut() = node.cast().map(|host| Canvas::new(&host, latest, zoomed));
            move || drop(canvas.take())
        }
    });
    let draw = on_canvas(|chart, props| chart.show(serde_wasm_bindgen::to_value(&*props.plot).unwrap_or_default()));
    use_effect_with(props.plot.clone(), move |_| draw());
    let follow = on_canvas(|chart, props| chart.set_playhead(props.playhead));
    use_effect_with(props.playhead, move |_| follow());

    // Apart from the playhead, which changes on every frame.
    let tools = use_memo((*zoomed, *as_table), |&(zoomed, shown)| {
        let look = "quiet square small";
        let as_table = as_table.setter();
        html! {
            <div class="chart-tools">
                if zoomed {
                    <Button label="Zoom out" icon={Icon::ZOOM_OUT} {look} onclick={tool(|chart, _| chart.zoom_by(f64::MAX))} />
                }
                <Button label="Zoom in" icon={Icon::ZOOM_IN} {look} onclick={tool(|chart, _| chart.zoom_by(0.5))} />
                <Button label="Show as a table" icon={Icon::TABLE} {look} pressed={shown} onclick={move |()| as_table.set(!shown)} />
                <Button label="Save as an image" icon={Icon::IMAGE} {look} onclick={tool(save_image)} />
            </div>
        }
    });
    let plot = &props.plot;
    html! {
        <figure class={classes!("chart", props.tall.then_some("tall"))} aria-label={plot.title.clone()}>
            <div class="chart-head">
                <span class="chart-title">{&plot.title}</span>
                {props.children.clone()}
                {(*tools).clone()}
            </div>
            <div ref={node} class="chart-canvas" hidden={*as_table} tabindex="0" role="group"
                aria-label={format!("{}: arrow keys move the cursor, + and - zoom", plot.title)} />
            if *as_table { <ChartTable plot={plot.clone()} /> }
            if !plot.x_title.is_empty() { <p class="chart-x-title">{&plot.x_title}</p> }
            if !plot.marks.is_empty() {
                <ul class="chart-key">
                    for marks in &plot.marks { <li class={marks.tone.class()}>{&marks.label}</li> }
                </ul>
            }
        </figure>
    }
}

fn save_image(chart: &host::Chart, props: &Props) {
    chart.save_image(&file_name(&props.plot.title, "png"));
}

/// The script's chart, and the closures that must live as long as it does.
struct Canvas {
    chart: host::Chart,
    _format: Closure<dyn Fn(String, f64, Option<f64>) -> String>,
    _pick: Closure<dyn Fn(f64)>,
    _zoom: Closure<dyn Fn(bool)>,
}

impl Canvas {
    fn new(node: &HtmlElement, latest: Rc<RefCell<Props>>, zoomed: UseStateSetter<bool>) -> Self {
        let group = latest.borrow().group.clone();
        let props = latest.clone();
        let format = Closure::new(move |axis: String, value: f64, step: Option<f64>| {
            let plot = &props.borrow().plot;
            match (axis == "x", step) {
                (true, Some(step)) => plot.x_unit.x_tick(value, step),
                (true, None) => plot.x_unit.place(value),
                (false, Some(_)) => plot.unit.tick(value),
                (false, None) => plot.unit.show(value),
            }
        });
        let pick = Closure::new(move |x| {
            let onpick = latest.borrow().onpick.clone();
            onpick.emit(x);
        });
        let zoom = Closure::new(move |is_zoomed| zoomed.set(is_zoomed));
        let [on_format, on_pick, on_zoom] = [format.as_ref(), pick.as_ref(), zoom.as_ref()].map(JsValue::unchecked_ref);
        let chart = host::Chart::new(node, &group, on_format, on_pick, on_zoom);
        Self { chart, _format: format, _pick: pick, _zoom: zoom }
    }
}

impl Drop for Canvas {
    fn drop(&mut self) {
        self.chart.destroy();
    }
}

//! A chart with its title and its tools. Its lines are shown together, apart, or as a table.

mod canvas;
mod legend;
mod multiples;
mod table;

use pghorizon_playground::Part;
use yew::prelude::*;

use self::canvas::{Canvas, Latest};
use self::legend::Legend;
use self::multiples::Multiples;
pub use self::multiples::sketch;
use self::table::ChartTable;
use super::{Button, Icon, Plot, Shared};
use crate::browser::{file_name, host};

#[derive(Properties, PartialEq, Clone)]
pub struct Props {
    /// Build it in `use_memo`: each new one is drawn from scratch.
    pub plot: Shared<Plot>,
    /// Charts of one group share a cursor and a zoom.
    #[prop_or_default]
    pub group: AttrValue,
    /// Lines are labelled here, and pale from here on.
    #[prop_or_default]
    pub playhead: Option<f64>,
    /// The `x` whose values the labels give.
    #[prop_or_default]
    pub read_at: Option<f64>,
    /// Called with the place that was clicked.
    #[prop_or_default]
    pub onpick: Callback<f64>,
    #[prop_or_default]
    pub selection: Option<Part>,
    /// Called with the part of a line that is picked out, or with none when that is undone.
    #[prop_or_default]
    pub onselect: Option<Callback<Option<Part>>>,
    #[prop_or_default]
    pub tall: bool,
    /// Controls to go beside the title.
    #[prop_or_default]
    pub children: Html,
}

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Together,
    Apart,
    Table,
}

#[component]
pub fn Chart(props: &Props) -> Html {
    let (chosen, zoomed, lists_lines) = (use_state(|| None), use_state_eq(|| false), use_state(|| false));
    let hidden = use_state(Vec::new);
    let (picked, online) = use_picking(props);
    let plot = use_memo((props.plot.clone(), (*hidden).clone(), picked.clone()), |(plot, hidden, picked)| {
        plot.arranged(hidden, picked.as_deref())
    });
    let (plot, can_part) = (Shared::from(plot), props.plot.panels().len() > 1);
    let form = match *chosen {
        Some(Form::Table) => Form::Table,
        _ if !plot.fits_together() => Form::Apart,
        Some(Form::Apart) if can_part => Form::Apart,
        None if props.plot.is_crowded() => Form::Apart,
        _ => Form::Together,
    };
    let onzoom = use_callback(zoomed.setter(), |is_zoomed, zoomed| zoomed.set(is_zoomed));
    let latest = Latest { plot: plot.clone(), onpick: props.onpick.clone(), online: online.clone(), onzoom };
    let (node, act) = use_canvas(props, latest, form == Form::Together);

    // The tools are memoised without the playhead, which changes on every frame.
    let has_choice = props.plot.lines.len() > 1 || !hidden.is_empty();
    let state = (*zoomed, form, can_part && plot.fits_together(), has_choice, *lists_lines);
    let tools = use_memo(state, |&(zoomed, form, can_part, has_choice, is_listed)| {
        let look = "quiet square small";
        let toggle = |own: Form, other: Option<Form>| {
            let chosen = chosen.setter();
            move |()| chosen.set(if form == own { other } else { Some(own) })
        };
        let lists_lines = lists_lines.setter();
        html! {
            <div class="chart-tools">
                if form == Form::Together {
                    if zoomed {
                        <Button label="Zoom out" icon={Icon::ZOOM_OUT} {look} onclick={act.reform(|()| zoom_out as Act)} />
                    }
                    <Button label="Zoom in" icon={Icon::ZOOM_IN} {look} onclick={act.reform(|()| zoom_in as Act)} />
                    <Button label="Save as an image" icon={Icon::IMAGE} {look} onclick={act.reform(|()| save_image as Act)} />
                }
                if has_choice {
                    <Button label="Choose lines" icon={Icon::LINES} {look} pressed={is_listed} onclick={move |()| lists_lines.set(!is_listed)} />
                }
                if can_part {
                    <Button label="Show lines apart" icon={Icon::GRID} {look} pressed={form == Form::Apart}
                        onclick={toggle(Form::Apart, Some(Form::Together))} />
                }
                <Button label="Show as a table" icon={Icon::TABLE} {look} pressed={form == Form::Table} onclick={toggle(Form::Table, None)} />
            </div>
        }
    });
    let hidden_count = props.plot.lines.len() - plot.lines.len();
    html! {
        <figure class={classes!("chart", props.tall.then_some("tall"), (form == Form::Apart).then_some("apart"))}
            aria-label={plot.title.clone()}>
            <div class="chart-head">
                <span class="chart-title">{&plot.title}</span>
                {props.children.clone()}
                if hidden_count > 0 { <span class="badge tone-muted">{format!("{hidden_count} hidden")}</span> }
                {(*tools).clone()}
            </div>
            if *lists_lines && has_choice { <Legend plot={props.plot.clone()} {hidden} {picked} online={&online} /> }
            <div ref={node} class="chart-canvas" hidden={form != Form::Together} tabindex="0" role="group"
                aria-label={format!("{}: arrow keys move the cursor, + and - zoom", plot.title)} />
            if form == Form::Apart { <Multiples plot={plot.clone()} read_at={props.read_at} {online} /> }
            if form == Form::Table { <ChartTable plot={plot.clone()} /> }
            if !plot.x_title.is_empty() { <p class="chart-x-title">{&plot.x_title}</p> }
            if !plot.marks.is_empty() && form != Form::Apart {
                <ul class="chart-key">
                    for marks in &plot.marks { <li class={marks.tone.class()}>{&marks.label}</li> }
                </ul>
            }
        </figure>
    }
}

/// The label of the highlighted line, and the callback that picks one. A change of selection ends the highlight.
#[hook]
fn use_picking(props: &Props) -> (Option<String>, Callback<String>) {
    let last = use_state(|| None::<(String, Option<Part>)>);
    let picked = (*last).clone().filter(|(_, selection)| *selection == props.selection).map(|(label, _)| label);
    let inputs = (props.plot.clone(), props.selection.clone(), props.onselect.clone(), picked.clone());
    let last = last.setter();
    let pick = use_callback(inputs, move |label: String, (plot, selection, onselect, picked)| {
        let is_picked = picked.as_ref() == Some(&label);
        let part = plot.lines.iter().find(|line| line.label == label).and_then(|line| line.part.clone());
        let mut selection = selection.clone();
        if let Some((onselect, part)) = onselect.as_ref().zip(part) {
            selection = (!is_picked).then_some(part);
            onselect.emit(selection.clone());
        }
        last.set((!is_picked).then_some((label, selection)));
    });
    (picked, pick)
}

type Act = fn(&host::Chart, &Plot);

fn zoom_in(chart: &host::Chart, _: &Plot) {
    chart.zoom_by(0.5);
}

fn zoom_out(chart: &host::Chart, _: &Plot) {
    chart.zoom_by(f64::MAX);
}

fn save_image(chart: &host::Chart, plot: &Plot) {
    chart.save_image(&file_name(&plot.title, "png"));
}

/// Keeps a canvas up to date while it `is_shown`. Gives the element for it, and the way to act on it.
#[hook]
fn use_canvas(props: &Props, now: Latest, is_shown: bool) -> (NodeRef, Callback<Act>) {
    let (node, canvas, plot) = (use_node_ref(), use_mut_ref(|| None::<Canvas>), now.plot.clone());
    let latest = use_mut_ref(|| now.clone());
    latest.replace(now);
    use_effect_with((is_shown, props.group.clone()), {
        let (node, canvas, latest) = (node.clone(), canvas.clone(), latest.clone());
        move |(_, group)| {
            canvas.replace(node.cast().filter(|_| is_shown).map(|host| Canvas::new(&host, group, &latest)));
            move || drop(canvas.take())
        }
    });
    let [to_draw, to_follow] = [canvas.clone(), canvas.clone()];
    use_effect_with((props.playhead, props.read_at, is_shown), move |&(playhead, read_at, _)| {
        to_follow.borrow().iter().for_each(|canvas| canvas.chart.set_playhead(playhead, read_at));
    });
    use_effect_with((plot, is_shown), move |(plot, _)| to_draw.borrow().iter().for_each(|canvas| canvas.show(plot)));
    let act = use_callback((), move |act: Act, ()| {
        let plot = latest.borrow().plot.clone();
        canvas.borrow().iter().for_each(|canvas| act(&canvas.chart, &plot));
    });
    (node, act)
}

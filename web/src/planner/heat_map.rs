//! A sweep as coloured cells with the cliff drawn over them. The pointer or the arrow keys pick a cell.

use std::cell::RefCell;
use std::fmt::Write;

use pghorizon_analysis::Figure;
use pghorizon_planner::{Axis, Grid};
use web_sys::Element;
use yew::prelude::*;

use crate::ui::Shared;

/// Viridis (van der Walt and Smith, CC0), which reads the same to colour-blind eyes and on either background.
#[rustfmt::skip]
const COLOURS: [&str; 16] = [
    "#440154", "#481a6c", "#472f7d", "#414487", "#39568c", "#31688e", "#2a788e", "#23888e",
    "#1f988b", "#22a884", "#35b779", "#54c568", "#7ad151", "#a5db36", "#d2e21b", "#fde725",
];
/// The colour of a value that is the same everywhere.
const FLAT: usize = 7;
const MOST_TICKS: usize = 8;
/// Up to this many values that are not numbers are all named.
const MOST_NAMES: usize = 12;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub grid: Shared<RefCell<Grid>>,
    pub output: usize,
    /// How many cells have run. The grid fills in place, so this is what tells a change.
    pub done: usize,
    pub onopen: Callback<usize>,
}

#[component]
pub fn HeatMap(props: &Props) -> Html {
    let (node, cursor) = (use_node_ref(), use_state_eq(|| None::<usize>));
    let shapes =
        use_memo((props.grid.clone(), props.output, props.done), |(grid, output, _)| shapes(&grid.borrow(), *output));
    let grid = props.grid.borrow();
    let (sweep, described) = (&grid.sweep, &grid.sweep.outputs[props.output]);
    let (columns, rows) = (sweep.columns(), sweep.rows());
    let picked = cursor.filter(|&cell| cell < columns * rows);

    let under = {
        let node = node.clone();
        move |event: &MouseEvent| {
            let area = node.cast::<Element>()?.get_bounding_client_rect();
            let place =
                |offset: f64, length: f64, count: usize| ((offset / length * count as f64) as usize).min(count - 1);
            let row = place(area.bottom() - f64::from(event.client_y()), area.height(), rows);
            Some(row * columns + place(f64::from(event.client_x()) - area.left(), area.width(), columns))
        }
    };
    let onmousemove = {
        let (cursor, under) = (cursor.setter(), under.clone());
        move |event| cursor.set(under(&event))
    };
    let onopen = props.onopen.clone();
    let onclick = move |event| under(&event).into_iter().for_each(|cell| onopen.emit(cell));
    let onkeydown = {
        let (cursor, onopen) = (cursor.setter(), props.onopen.clone());
        move |event: KeyboardEvent| {
            let (column, row) = picked.map_or((0, 0), |cell| (cell % columns, cell / columns));
            let (column, row) = match event.key().as_str() {
                "ArrowLeft" => (column.saturating_sub(1), row),
                "ArrowRight" => ((column + 1).min(columns - 1), row),
                "ArrowDown" => (column, row.saturating_sub(1)),
                "ArrowUp" => (column, (row + 1).min(rows - 1)),
                "Enter" => return onopen.emit(row * columns + column),
                _ => return,
            };
            event.prevent_default();
            cursor.set(Some(row * columns + column));
        }
    };
    let onfocus = {
        let cursor = cursor.setter();
        move |_| cursor.set(picked.or(Some(0)))
    };
    let scale = match ends(&grid, props.output) {
        None => Html::default(),
        Some([least, most]) => {
            let colours = if least == most { &COLOURS[FLAT..=FLAT] } else { &COLOURS[..] };
            html! {
                <span class="heat-key">
                    if least != most { {least} }
                    <svg class={classes!((colours.len() == 1).then_some("flat"))} viewBox={format!("0 0 {} 1", colours.len())}
                        preserveAspectRatio="none" aria-hidden="true">
                        for (index, colour) in colours.iter().enumerate() { <path d={format!("M{index} 0h1v1h-1z")} fill={*colour} /> }
                    </svg>
                    {most}
                </span>
            }
        }
    };
    html! {
        <figure class="heat">
            <figcaption class="row">
                <strong class="spacer">{&described.label}</strong>
                {scale}
                if !shapes.never.is_empty() { <span class="heat-key heat-key-never">{"not within the run"}</span> }
                if !shapes.beyond.is_empty() { <span class="heat-key heat-key-cliff">{"replication stays behind"}</span> }
            </figcaption>
            <p class="heat-y-title code">{sweep.y.as_ref().map_or("", |y| y.path.as_str())}</p>
            {sweep.y.as_ref().map_or(html! { <span /> }, |y| ticks(y, true))}
            <div ref={node} class={classes!("heat-cells", (rows == 1).then_some("strip"))} tabindex="0" role="application"
                aria-label="Heat map. The arrow keys move, and Enter opens a run." {onmousemove} {onclick} {onkeydown} {onfocus}>
                <svg viewBox={format!("0 0 {columns} {rows}")} preserveAspectRatio="none" aria-hidden="true">
                    for (shape, colour) in shapes.shades.iter().zip(COLOURS) { <path d={shape.clone()} fill={colour} /> }
                    <path class="heat-never" d={shapes.never.clone()} />
                    <path class="heat-beyond" d={shapes.beyond.clone()} />
                    <path class="heat-casing" d={shapes.cliff.clone()} />
                    <path class="heat-cliff" d={shapes.cliff.clone()} />
                    for class in ["heat-casing", "heat-cursor"] {
                        <path {class} d={picked.map(|cell| format!("M{}h1v1h-1z", corner(&grid, cell))).unwrap_or_default()} />
                    }
                </svg>
            </div>
            {ticks(&sweep.x, false)}
            <p class="heat-x-title code">{&sweep.x.path}</p>
            <p class="heat-readout" aria-live="polite">
                {picked.map_or("Point at a cell to read it.".into(), |cell| readout(&grid, cell, props.output))}
            </p>
        </figure>
    }
}

/// SVG paths in units of one cell. A path for each colour keeps the document small however many cells there are.
#[derive(Default)]
struct Shapes {
    shades: [String; COLOURS.len()],
    /// The cells in which what is timed does not happen.
    never: String,
    /// Hatching over the cells that never catch up.
    beyond: String,
    cliff: String,
}

/// The least and the greatest value in words.
fn ends(grid: &Grid, output: usize) -> Option<[String; 2]> {
    Some(grid.extent(output)?.map(|end| grid.sweep.outputs[output].unit.say(Figure::Number(end))))
}

fn shapes(grid: &Grid, output: usize) -> Shapes {
    let mut shapes = Shapes::default();
    let [least, most] = grid.extent(output).unwrap_or_default();
    let is_flat = ends(grid, output).is_some_and(|[least, most]| least == most);
    for cell in 0..grid.cells.len() {
        let shown = grid.nearest_done(cell).unwrap_or(cell);
        if let Some(figure) = grid.cell(shown).map(|cell| cell.figures[output].number()) {
            let shade = |figure: f64| {
                (((figure - least) / (most - least) * COLOURS.len() as f64) as usize).min(COLOURS.len() - 1)
            };
            let shape = figure
                .map_or(&mut shapes.never, |figure| &mut shapes.shades[if is_flat { FLAT } else { shade(figure) }]);
            let _ = write!(shape, "M{}h1v1h-1z", corner(grid, cell));
        }
        if grid.is_over_cliff(shown) == Some(true) {
            let _ = write!(shapes.beyond, "M{}m0 1l1-1", corner(grid, cell));
        }
    }
    let columns = grid.sweep.columns();
    for [low, high] in grid.cliff() {
        let side = if low / columns == high / columns { "m1 0v1" } else { "h1" };
        let _ = write!(shapes.cliff, "M{}{side}", corner(grid, low));
    }
    shapes
}

/// A cell's top left. Rows count upwards, and SVG counts down.
fn corner(grid: &Grid, cell: usize) -> String {
    let columns = grid.sweep.columns();
    format!("{} {}", cell % columns, grid.sweep.rows() - 1 - cell / columns)
}

fn ticks(axis: &Axis, upright: bool) -> Html {
    let (count, class) = (axis.values.len(), if upright { "heat-y" } else { "heat-x" });
    let name =
        |value: &str| Some(value.replace(['[', ']', '"'], "")).filter(|name| !name.is_empty()).unwrap_or("none".into());
    if axis.numbers.is_none() && count <= MOST_NAMES {
        return html! { <div class={classes!(class, "heat-names")} aria-hidden="true">for value in &axis.values { <span>{name(value)}</span> }</div> };
    }
    let is_wide = !upright && axis.values.iter().any(|value| value.len() > 4);
    let stride = count.div_ceil(if is_wide { MOST_TICKS / 2 } else { MOST_TICKS });
    let tick = |(index, value): (usize, &String)| {
        let along = 100.0 * (index as f64 + 0.5) / count as f64;
        let (x, y) = if upright { (100.0, 100.0 - along) } else { (along, 50.0) };
        html! { <text x={format!("{x}%")} y={format!("{y}%")}>{name(value)}</text> }
    };
    html! { <svg {class} aria-hidden="true">{for axis.values.iter().enumerate().skip(stride - 1).step_by(stride).map(tick)}</svg> }
}

pub fn readout(grid: &Grid, cell: usize, output: usize) -> String {
    let settings = grid.sweep.settings(cell).into_iter();
    let settings: Vec<_> =
        settings.map(|(path, value)| format!("{} {value}", path.rsplit('.').next().unwrap_or(path))).collect();
    let result = match &grid.cells[cell] {
        Some(Ok(cell)) => {
            format!("{}, {}", grid.sweep.outputs[output].unit.say(cell.figures[output]), cell.outcome.label())
        }
        Some(Err(why)) => why.clone(),
        None => "not run yet".into(),
    };
    format!("{}: {result}", settings.join(", "))
}

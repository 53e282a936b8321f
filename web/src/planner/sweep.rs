//! A sweep's controls and its picture, which fills in between frames.

use std::cell::RefCell;
use std::convert::Infallible;

use pghorizon_analysis::{Job, Output, words};
use pghorizon_planner::{Axis, Grid, Sweep, assumed_note};
use pghorizon_scenario::units::Dimension;
use yew::prelude::*;

use super::choice::{self, Choice};
use super::heat_map::{HeatMap, readout};
use super::{open, options, problem, sentence, subscription};
use crate::browser::{is_touch, save_text};
use crate::instrument::{Work, use_job};
use crate::store::use_store;
use crate::ui::{
    Button, Chart, Flag, Icon, Line, Plot, Select, Shared, Stroke, TextField, Tone, Unit, notify, offer, use_remembered,
};

/// What a control does to the choice, given its text.
type Edit = Box<dyn Fn(&mut Choice, String)>;

thread_local! {
    static CHOSEN: RefCell<Option<Choice>> = RefCell::default();
}

#[component]
pub fn SweepCard() -> Html {
    let (store, (chosen, choose)) = (use_store(), use_remembered(&CHOSEN));
    let scenario = store.scenario();
    let lists = use_memo(scenario.clone(), |scenario| {
        let outputs = Output::all(scenario.model()).into_iter().map(|output| (output.path.into(), output.label.into()));
        (options(Axis::paths(scenario).iter().map(String::as_str)), outputs.collect::<Vec<_>>())
    });
    let planned = use_memo((scenario.clone(), chosen, subscription(&store)), |(scenario, chosen, subscription)| {
        let choice = Choice::suited(chosen.as_ref(), scenario, *subscription);
        (choice.sweep(scenario), choice)
    });
    let (sweep, choice) = &*planned;
    let grid =
        use_memo(sweep.clone(), |sweep| sweep.clone().map(|sweep| Shared::new(RefCell::new(Grid::empty(sweep)))));
    let work = use_job(grid.as_ref().clone().ok(), 0.0, |grid| fill(grid.clone()));

    let change = |edit: Edit| {
        let (choice, choose) = (choice.clone(), choose.clone());
        Callback::from(move |text| {
            let mut choice = choice.clone();
            edit(&mut choice, text);
            choose.emit(Some(choice));
        })
    };
    let axis = |index: usize, label: &'static str, first: &[(AttrValue, AttrValue)]| {
        let ((path, values), [for_path, for_values]) =
            (choice.axes[index].clone(), [scenario.clone(), scenario.clone()]);
        let set_path = change(Box::new(move |choice, path| choice.axes[index] = choice::usual(&for_path, path)));
        let keep_values = change(Box::new(move |choice, values| choice.axes[index].1 = values));
        let of = path.clone();
        let set_values = move |values: String| Axis::new(&for_values, &of, &values).map(|_| keep_values.emit(values));
        html! {
            <>
                <Select {label} wide=true options={[first, &lists.0].concat()} value={path.clone()} onchange={set_path} />
                if !path.is_empty() {
                    <TextField label={format!("Values {}", label.to_lowercase())} wide=true value={values} onchange={set_values} />
                }
            </>
        }
    };
    let onopen = {
        let (store, sweep, choice) = (store.clone(), sweep.clone(), choice.clone());
        Callback::from(move |cell| {
            // The usual values follow the scenario, which is about to change.
            CHOSEN.set(Some(choice.clone()));
            match sweep.as_ref().map_err(String::clone).and_then(|sweep| sweep.scenario_at(cell)) {
                Ok(scenario) => open(&store, scenario),
                Err(why) => notify(Tone::Bad, sentence(&why)),
            }
        })
    };
    html! {
        <section class="card planner-sweep" aria-label="Sweep" aria-busy={matches!(work, Work::Busy(_)).to_string()}>
            <div class="stack">
                <h2>{"Sweep"}</h2>
                <Select label="Show" wide=true options={lists.1.clone()} value={choice.output.clone()}
                    onchange={change(Box::new(|choice, output| choice.output = output))} />
                {axis(0, "Across", &[])}
                {axis(1, "Up", &[("".into(), "nothing: draw a curve".into())])}
                <p class="field-help">{"Give a list such as 1,2,4, or a range such as 1..32, 0..90s:10 (ten values) or 1GB..1TB:log."}</p>
                if let Some(note) = sweep.as_ref().ok().and_then(Sweep::patch_note) { <p class="note tone-warn">{note}</p> }
            </div>
            {match &*grid {
                Ok(grid) => picture(grid, &choice.output, onopen),
                Err(why) => problem(why),
            }}
        </section>
    }
}

fn fill(grid: Option<Shared<RefCell<Grid>>>) -> Job<Result<(), Infallible>> {
    Job::start(|progress| async move {
        let Some(grid) = grid else { return Ok(()) };
        let sweep = grid.borrow().sweep.clone();
        for (done, cell) in sweep.coarse_to_fine().into_iter().enumerate() {
            let result = sweep.run_cell(cell, progress.piece(done, sweep.cell_count())).await;
            grid.borrow_mut().cells[cell] = Some(result);
        }
        Ok(())
    })
}

fn picture(shared: &Shared<RefCell<Grid>>, output: &str, onopen: Callback<usize>) -> Html {
    let grid = shared.borrow();
    let output = grid.sweep.outputs.iter().position(|known| known.path == output).unwrap_or_default();
    let (done, all) = (grid.cells.iter().flatten().count(), grid.cells.len());
    // A finger cannot point at a place without pressing it.
    let onopen = {
        let grid = shared.clone();
        Callback::from(move |cell| match is_touch() {
            true => {
                offer(Tone::Ink, readout(&grid.borrow(), cell, output), "Open this run", onopen.reform(move |()| cell))
            }
            false => onopen.emit(cell),
        })
    };
    let save = {
        let grid = shared.clone();
        move |()| save_text("sweep.csv", &grid.borrow().to_csv())
    };
    html! {
        <div class="stack">
            if let (Some(numbers), None) = (grid.sweep.x.numbers.clone(), &grid.sweep.y) {
                <Chart plot={Shared::new(curve(&grid, output, &numbers))} tall=true
                    onpick={onopen.reform(move |x| nearest(&numbers, x))} />
            } else {
                <HeatMap grid={shared.clone()} {output} {done} {onopen} />
            }
            <div class="planner-findings">
                if done < all {
                    <label class="row muted">
                        <progress value={done.to_string()} max={all.to_string()} />
                        {format!("{done} of {}", words::plural(all as f64, "run"))}
                    </label>
                } else {
                    <p role="status">{format!("{}. {} Choose a point to open its run.", words::plural(all as f64, "run"), grid.findings(output).join(" "))}</p>
                }
                <Button label="Save CSV" icon={Icon::SAVE} look="small" disabled={done < all} onclick={save} />
            </div>
            if let Some(note) = assumed_note(&grid.sweep.scenario) { <p class="note tone-warn">{note}</p> }
        </div>
    }
}

fn nearest(numbers: &[f64], x: f64) -> usize {
    numbers.windows(2).take_while(|pair| pair[0].midpoint(pair[1]) < x).count()
}

fn curve(grid: &Grid, output: usize, numbers: &[f64]) -> Plot {
    use pghorizon_analysis::Unit as Of;
    let (x, described) = (&grid.sweep.x, &grid.sweep.outputs[output]);
    let unit = match described.unit {
        Of::Tps => Unit::Tps,
        Of::Seconds => Unit::Seconds,
        Of::Bytes => Unit::Bytes,
        Of::Percent => Unit::Percent,
        Of::Count | Of::Flag => Unit::Count,
    };
    let x_unit = match x.dimension {
        Dimension::Time => Unit::Seconds,
        Dimension::Size | Dimension::HourlySize => Unit::Bytes,
        Dimension::Rate => Unit::BytesPerSecond,
        Dimension::Count | Dimension::Fraction => Unit::Count,
    };
    let cliff = |[low, high]: [usize; 2]| Flag {
        x: numbers[low].midpoint(numbers[high]),
        label: "cliff".into(),
        tone: Tone::Bad,
    };
    let (title, x_title, flags) =
        (described.label.clone(), x.path.clone(), grid.cliff().into_iter().map(cliff).collect());
    let mut plot = Plot { title, unit, x_unit, x_title, x: numbers.to_vec(), flags, ..Plot::default() };
    let figure = |cell| grid.cell(cell).and_then(|cell| cell.figures[output].number()).unwrap_or(f64::NAN);
    let part = pghorizon_scenario::path::split(&described.path).ok().and_then(|keys| keys.get(1).cloned());
    plot.lines.push(Line::new(
        part.unwrap_or_default(),
        Tone::Ink,
        Stroke::Solid,
        (0..numbers.len()).map(figure).collect(),
    ));
    plot
}

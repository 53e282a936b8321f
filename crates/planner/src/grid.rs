//! A sweep's results, whole or so far.

use std::io::{self, Write};

use pghorizon_analysis::{Figure, Measure, Output, csv_cell, written};
use serde::{Serialize, Serializer};
use serde_json::{Map, Value, json};

use crate::{Axis, Cell, Outcome, Sweep};

/// The version of the JSON.
const FORMAT: u32 = 1;

#[derive(Clone, Debug, PartialEq)]
pub struct Grid {
    pub sweep: Sweep,
    /// `None` until it has run; an error where the scenario refuses the cell's values.
    pub cells: Vec<Option<Result<Cell, String>>>,
}

/// Two neighbouring cells with the cliff between them. The first has the lower number.
pub type Edge = [usize; 2];

impl Grid {
    pub fn empty(sweep: Sweep) -> Self {
        Self { cells: vec![None; sweep.cell_count()], sweep }
    }

    pub fn cell(&self, cell: usize) -> Option<&Cell> {
        self.cells[cell].as_ref()?.as_ref().ok()
    }

    /// Why cells could not run.
    pub fn refusals(&self) -> impl Iterator<Item = &String> {
        self.cells.iter().filter_map(|cell| cell.as_ref()?.as_ref().err())
    }

    /// The cell itself if it has run, or else the corner of the finest lattice around it that has.
    pub fn nearest_done(&self, cell: usize) -> Option<usize> {
        let columns = self.sweep.columns();
        let corner = |level: u32| ((cell / columns) >> level << level) * columns + ((cell % columns) >> level << level);
        (0..usize::BITS).map(corner).find(|&corner| self.cells[corner].is_some())
    }

    /// Whether a cell stays behind, if it has run.
    pub fn is_over_cliff(&self, cell: usize) -> Option<bool> {
        self.cell(cell).map(|cell| cell.outcome == Outcome::FallsBehind)
    }

    pub fn cliff(&self) -> Vec<Edge> {
        let (columns, count) = (self.sweep.columns(), self.cells.len());
        let across = (0..count).filter(|cell| !(cell + 1).is_multiple_of(columns)).map(|cell| [cell, cell + 1]);
        let up = (columns..count).map(|cell| [cell - columns, cell]);
        let divides = |[a, b]: &Edge| self.is_over_cliff(*a).zip(self.is_over_cliff(*b)).is_some_and(|(a, b)| a != b);
        across.chain(up).filter(divides).collect()
    }

    /// The least and the greatest value of an output.
    pub fn extent(&self, output: usize) -> Option<[f64; 2]> {
        let figures = (0..self.cells.len()).filter_map(|cell| self.cell(cell)?.figures[output].number());
        figures.map(|figure| [figure; 2]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
    }

    /// What the picture shows, in a few sentences.
    pub fn findings(&self, output: usize) -> Vec<String> {
        let (sweep, count) = (&self.sweep, self.cells.len());
        let described = &sweep.outputs[output];
        let say = |value| described.unit.say(Figure::Number(value));
        let nevers =
            (0..count).filter(|&cell| self.cell(cell).is_some_and(|it| it.figures[output] == Figure::Never)).count();
        let (every, rest) = match nevers {
            0 => ("every run", String::new()),
            _ => (
                "the runs in which it happens",
                format!(" In {nevers} of {count} runs it does not happen before the end."),
            ),
        };
        let mut findings = vec![match self.extent(output).map(|extent| extent.map(say)) {
            Some([least, most]) if least == most => format!("{} is {least} in {every}.{rest}", described.label),
            Some([least, most]) => format!("{} ranges from {least} to {most}.{rest}", described.label),
            None => format!("{} has no value in any run.", described.label),
        }];
        let over = (0..count).filter(|&cell| self.is_over_cliff(cell) == Some(true)).count();
        let cliff = self.cliff();
        match cliff.as_slice() {
            _ if sweep.scenario.model().subscriptions.is_empty() => {}
            [] if over == 0 => findings.push("Replication keeps up or catches up in every run.".into()),
            edges @ ([_] | [_, _]) if sweep.y.is_none() => findings.extend(edges.iter().map(|&[low, high]| {
                let (safe, lost) = if self.is_over_cliff(high) == Some(true) { (low, high) } else { (high, low) };
                let values = &sweep.x.values;
                format!(
                    "Replication keeps up or catches up at {}, and stays behind at {}. The cliff lies between them.",
                    values[safe], values[lost]
                )
            })),
            _ => findings.push(format!("Replication stays behind in {over} of {count} runs.")),
        }
        findings.extend(self.idle_axes(output).map(|axis| match self.lacks_patch(axis) {
            true => format!("{} changes nothing: small transactions need the patch parallel-apply-v1.", axis.path),
            false => format!("{} does not change it.", axis.path),
        }));
        let refusals: Vec<_> = self.refusals().collect();
        findings.extend(
            refusals
                .first()
                .map(|first| format!("{} of the runs could not be made. The first reason: {first}", refusals.len())),
        );
        findings
    }

    /// Whether an axis sets the number of parallel apply workers on a node that has the patch in no cell.
    fn lacks_patch(&self, axis: &Axis) -> bool {
        let node = axis.path.strip_suffix(".settings.max_parallel_apply_workers_per_subscription");
        node.is_some_and(|node| {
            let workers = self.sweep.scenario.control_value(&format!("{node}.workers"), None);
            workers.and_then(|workers| workers.number()) == Some(0.0) && self.sweep.patch_note().is_none()
        })
    }

    /// The axes along which an output stays the same.
    fn idle_axes(&self, output: usize) -> impl Iterator<Item = &Axis> {
        let (columns, figure) = (self.sweep.columns(), move |cell| self.cell(cell).map(|cell| cell.figures[output]));
        let is_flat = |first_in_line: &dyn Fn(usize) -> usize| {
            (0..self.cells.len()).all(|cell| figure(cell) == figure(first_in_line(cell)))
        };
        let x = is_flat(&|cell| cell - cell % columns).then_some(&self.sweep.x);
        let y = self.sweep.y.as_ref().filter(|_| is_flat(&|cell| cell % columns));
        x.into_iter().chain(y).filter(|axis| axis.values.len() > 1)
    }

    /// A row for each cell. A range takes two columns, and what never happens is left empty.
    pub fn to_csv(&self) -> String {
        written(|text| self.write_csv(text))
    }

    /// [`Self::to_csv`], a value at a time.
    pub fn write_csv(&self, mut csv: impl Write) -> io::Result<()> {
        let sweep = &self.sweep;
        let is_range = |output: &Output| output.measure() == Measure::StopRange;
        let mut header: Vec<String> = sweep.settings(0).into_iter().map(|(path, _)| path.into()).collect();
        for output in &sweep.outputs {
            let ends: &[&str] = if is_range(output) { &[".earliest", ".latest"] } else { &[""] };
            header.extend(ends.iter().map(|end| format!("{output}{end}")));
        }
        writeln!(csv, "{}outcome", header.iter().map(|name| csv_cell(name) + ",").collect::<String>())?;
        for cell in 0..self.cells.len() {
            for (_, value) in sweep.settings(cell) {
                let is_number = value.parse::<f64>().is_ok();
                write!(csv, "{},", if is_number { value.into() } else { csv_cell(value) })?;
            }
            for (index, output) in sweep.outputs.iter().enumerate() {
                match self.cell(cell).map(|cell| cell.figures[index]) {
                    Some(Figure::Number(value)) => write!(csv, "{value},"),
                    Some(Figure::Range([low, high])) => write!(csv, "{low},{high},"),
                    _ => write!(csv, "{}", if is_range(output) { ",," } else { "," }),
                }?;
            }
            match &self.cells[cell] {
                Some(Ok(cell)) => writeln!(csv, "{}", cell.outcome.label()),
                Some(Err(refusal)) => writeln!(csv, "{}", csv_cell(&format!("refused: {refusal}"))),
                None => writeln!(csv),
            }?;
        }
        Ok(())
    }

    /// The axes, the cells and the cliff as JSON, a cell at a time.
    pub fn write_json(&self, out: impl Write) -> io::Result<()> {
        let json = Json { format: FORMAT, x: &self.sweep.x, y: &self.sweep.y, cells: self, cliff: self.cliff() };
        Ok(serde_json::to_writer(out, &json)?)
    }

    /// [`Self::write_json`] as one string.
    pub fn to_json(&self) -> String {
        written(|text| self.write_json(text))
    }

    fn cell_json(&self, index: usize) -> Value {
        let settings = self.sweep.settings(index).into_iter().map(|(path, value)| (path.to_owned(), json!(value)));
        let set = Value::Object(settings.collect());
        match &self.cells[index] {
            Some(Ok(cell)) => {
                let figures = self.sweep.outputs.iter().zip(&cell.figures);
                let summary: Map<_, _> = figures.map(|(output, figure)| (output.path.clone(), json!(figure))).collect();
                json!({ "set": set, "outcome": cell.outcome, "summary": summary })
            }
            Some(Err(refusal)) => json!({ "set": set, "refused": refusal }),
            None => json!({ "set": set }),
        }
    }
}

#[derive(Serialize)]
struct Json<'a> {
    format: u32,
    x: &'a Axis,
    y: &'a Option<Axis>,
    #[serde(serialize_with = "each_cell")]
    cells: &'a Grid,
    cliff: Vec<Edge>,
}

fn each_cell<S: Serializer>(grid: &&Grid, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq((0..grid.cells.len()).map(|index| grid.cell_json(index)))
}

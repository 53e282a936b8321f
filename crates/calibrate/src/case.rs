//! One thing that was measured, and the same values from the model.

use std::collections::BTreeMap;

use pghorizon_scenario::Section;
use pghorizon_scenario::path::Path;
use pghorizon_sim::model::Action;
use pghorizon_sim::{Machine, Model, Options, Run, TooLarge};

/// A series is compared as its means over this many stretches, so that noise averages out.
const STRETCHES: usize = 12;
/// About how much two runs on one machine differ.
pub(crate) const TOLERANCE: f64 = 0.05;

pub(crate) struct Case {
    pub label: String,
    model: Model,
    interval_s: f64,
    points: Vec<Point>,
}

struct Point {
    figure: Figure,
    /// Readings, by index.
    readings: Vec<usize>,
    measured: f64,
    /// What its error is a fraction of.
    scale: f64,
}

/// By workload or subscription.
#[derive(Clone, Copy)]
enum Figure {
    Tps(usize),
    AppliedTps(usize),
    Lag(usize),
    TablesPending(usize),
}

impl Case {
    /// `series` has `t_s`, and any of a run's series under their paths.
    pub(crate) fn new(label: String, mut model: Model, interval_s: f64, series: &BTreeMap<String, Vec<f64>>) -> Self {
        drop_overrides(&mut model);
        let t_s = series.get("t_s").map_or(&[][..], Vec::as_slice);
        let reading_at = |t_s: f64| ((t_s / interval_s - 0.25).ceil().max(1.0) as usize) - 1;
        let named = |section, name: &str, figure| {
            series.get(&*Path::of(section, name).field(figure)).filter(|it| it.len() == t_s.len())
        };
        let peak = |values: Option<&Vec<f64>>| values.into_iter().flatten().copied().fold(0.0, f64::max);
        // Each with the least scale of its errors, so that a value near zero does not outweigh the rest.
        let mut figures = Vec::new();
        for (index, workload) in model.workloads.iter().enumerate() {
            let tps = named(Section::Workload, &workload.name, "tps");
            figures.push((Figure::Tps(index), tps, peak(tps) / 10.0));
        }
        for (index, subscription) in model.subscriptions.iter().enumerate() {
            let [applied, lag, pending] = ["applied_tps", "lag_txns", "tables_pending"]
                .map(|it| named(Section::Subscription, &subscription.name, it));
            figures.push((Figure::AppliedTps(index), applied, peak(applied) / 2.0));
            figures.push((Figure::Lag(index), lag, peak(lag).max(peak(applied) * 5.0)));
            figures.push((Figure::TablesPending(index), pending, peak(pending)));
        }
        let stretch = t_s.len().div_ceil(STRETCHES).max(1);
        let mut points = Vec::new();
        for (figure, values, least_scale) in figures.into_iter().filter(|&(_, _, least_scale)| least_scale > 0.0) {
            for (values, times) in values.into_iter().flat_map(|values| values.chunks(stretch).zip(t_s.chunks(stretch)))
            {
                let measured = values.iter().sum::<f64>() / values.len() as f64;
                let readings = times.iter().copied().map(reading_at).collect();
                points.push(Point { figure, readings, measured, scale: measured.max(least_scale) });
            }
        }
        Self { label, model, interval_s, points }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.points.is_empty()
    }

    pub(crate) fn retains(&self) -> bool {
        let starts_to = |action: &Action| matches!(action, Action::SetSubscription(_, new) if new.retain_dead_tuples);
        self.model.subscriptions.iter().any(|it| it.settings.retain_dead_tuples)
            || self.model.events.iter().any(|it| starts_to(&it.action))
    }

    pub(crate) fn run(&self, machine: &Machine) -> Result<Run, TooLarge> {
        pghorizon_sim::run(&Model { machine: machine.clone(), ..self.model.clone() }, Options::new(self.interval_s))
    }

    /// The model's error at each point, as a fraction.
    pub(crate) fn errors(&self, machine: &Machine) -> Vec<f64> {
        let Ok(run) = self.run(machine) else { return vec![1.0; self.points.len()] };
        let error = |point: &Point| {
            let values =
                point.readings.iter().map(|&index| index.min(run.t_s.len() - 1)).map(|index| match point.figure {
                    Figure::Tps(workload) => run.workloads[workload][index].tps,
                    Figure::AppliedTps(feed) => run.subscriptions[feed][index].applied_tps,
                    Figure::Lag(feed) => run.subscriptions[feed][index].lag_txns,
                    Figure::TablesPending(feed) => run.subscriptions[feed][index].tables_pending,
                });
            (values.sum::<f64>() / point.readings.len() as f64 - point.measured) / point.scale
        };
        self.points.iter().map(error).collect()
    }
}

/// Removes measured throughputs, which would override the constants that are being fitted.
fn drop_overrides(model: &mut Model) {
    model.workloads.iter_mut().for_each(|workload| workload.settings.measured = None);
    model.subscriptions.iter_mut().for_each(|subscription| subscription.settings.measured_apply = None);
    for event in &mut model.events {
        match &mut event.action {
            Action::SetWorkload(_, settings) => settings.measured = None,
            Action::SetSubscription(_, settings) => settings.measured_apply = None,
            _ => {}
        }
    }
}

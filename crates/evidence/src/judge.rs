//! Predicts a case's points, and holds each to its bound.

use pghorizon_analysis::ensemble::Ensemble;
use pghorizon_analysis::finish;
use pghorizon_sim::output::Kind;
use pghorizon_sim::{Machine, Model, Options, Run, TooLarge};

use crate::figure::{Bound, Figure, Point, Unit, Value, curve_error};
use crate::recording::Recording;
use crate::validation::known_cause;
use crate::{Case, Preset, Role};

/// One measured figure beside its prediction.
#[derive(Clone, Debug)]
pub struct Outcome {
    pub study: &'static str,
    pub case: String,
    pub role: Role,
    pub label: String,
    pub unit: Unit,
    /// `None` where the figure is itself an error.
    pub measured: Option<Value>,
    /// `None` where the model cannot express the case, or its run failed.
    pub predicted: Option<Value>,
    /// Why the run failed. That is a miss, whatever the bound.
    pub failure: Option<TooLarge>,
    pub status: Status,
    pub(crate) figure: Figure,
    pub(crate) bound: Option<Bound>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Met,
    /// The point has no bound.
    Shown,
    /// With its likely cause.
    KnownMiss(&'static str),
    Miss,
}

impl Status {
    pub fn name(self) -> &'static str {
        match self {
            Self::Met => "met",
            Self::Shown => "shown",
            Self::KnownMiss(_) => "known miss",
            Self::Miss => "miss",
        }
    }
}

impl Outcome {
    /// Its case, role, figure, measured and predicted values, error and bound, as a table shows them.
    pub fn cells(&self) -> [String; 7] {
        let show = |value: Option<Value>| value.map_or_else(String::new, |value| self.unit.show(value));
        let error = match (self.error(), self.predicted) {
            (None, _) => String::new(),
            // It would read as an exact hit.
            (Some(0.0), Some(Value::Range(_))) => "inside".to_owned(),
            (Some(error), _) => format!("{:+.1}%", 100.0 * error).replace("+0.0", "0.0").replace("-0.0", "0.0"),
        };
        let measured = show(self.measured);
        let predicted = self.failure.map_or_else(|| show(self.predicted), |_| "run too large".to_owned());
        [self.case.clone(), self.role.name().to_owned(), self.label.clone(), measured, predicted, error, self.bound()]
    }

    /// The prediction's error as a signed fraction of the measured figure. Inside a predicted range it is 0.
    pub fn error(&self) -> Option<f64> {
        let Some(Value::Number(measured)) = self.measured.filter(|&value| value != Value::Number(0.0)) else {
            return None;
        };
        match self.predicted? {
            Value::Number(predicted) => Some(predicted / measured - 1.0),
            Value::Range([low, high]) => Some(measured.clamp(low, high) / measured - 1.0),
            Value::Never => None,
        }
    }

    /// Whether its bound is on the distance between the two figures.
    pub fn is_bound_by_its_error(&self) -> bool {
        matches!(self.bound, Some(Bound::Within(_) | Bound::InRange | Bound::OffBy(0.1..)))
    }

    /// The bound in words; empty where there is none.
    pub fn bound(&self) -> String {
        let show = |value| self.unit.show(Value::Number(value));
        match self.bound {
            None => String::new(),
            Some(Bound::Within(fraction)) => format!("within {:.0}%", 100.0 * fraction),
            Some(Bound::OffBy(0.0)) => "the same".to_owned(),
            Some(Bound::OffBy(most)) => format!("within {}", show(most)),
            Some(Bound::AtLeast(least)) => format!("at least {}", show(least)),
            Some(Bound::AtMost(most)) => format!("at most {}", show(most)),
            Some(Bound::Between(range)) => self.unit.show(Value::Range(range)),
            Some(Bound::InRange) if self.measured == Some(Value::Never) => "no stop".to_owned(),
            Some(Bound::InRange) => "in the range".to_owned(),
        }
    }
}

impl Bound {
    fn admits(self, measured: Option<Value>, predicted: Value) -> bool {
        use Value::{Never, Number, Range};
        match (self, measured, predicted) {
            (Self::InRange, Some(Never), Never) => true,
            (Self::InRange, Some(Number(t_s)), Range([low, high])) => {
                high <= 2.0 * low && (0.9 * low..=1.1 * high).contains(&t_s)
            }
            (Self::Within(fraction), Some(Number(measured)), Number(value)) => {
                (value - measured).abs() <= fraction * measured
            }
            (Self::OffBy(most), Some(Number(measured)), Number(value)) => (value - measured).abs() <= most,
            (Self::AtLeast(least), _, Number(value)) => value >= least,
            (Self::AtMost(most), _, Number(value)) => value <= most,
            (Self::Between([low, high]), _, Number(value)) => (low..=high).contains(&value),
            _ => false,
        }
    }
}

impl Preset<'_> {
    /// Every point of the case, as the committed profiles predict it.
    pub fn judge(&self) -> Vec<Outcome> {
        Trial::new(*self).judge(None, &[0.0])
    }
}

/// A case with its models built, so that it can be run on many machines.
pub(crate) struct Trial {
    study: &'static str,
    case: Case,
    /// By point.
    models: Vec<Model>,
}

impl Trial {
    pub fn new(preset: Preset) -> Self {
        let scenario = preset.scenario();
        let model_of = |point: &Point| match &point.without {
            Some(path) => scenario.without(path).expect("a test judges every case").model().clone(),
            None => scenario.model().clone(),
        };
        Self {
            study: preset.study.name,
            case: preset.case.clone(),
            models: preset.case.points.iter().map(model_of).collect(),
        }
    }

    pub fn duration_s(&self) -> f64 {
        self.models[0].duration_s
    }

    /// Each figure is the mean over `phases_s` of the staircase, of which there is at least one.
    pub fn judge(&self, machine: Option<&Machine>, phases_s: &[f64]) -> Vec<Outcome> {
        let Self { study, case, .. } = self;
        let mut last: Option<(Model, Result<Vec<Run>, TooLarge>)> = None;
        let judge_point = |(point, model): (&Point, &Model)| {
            let model = Model { machine: machine.unwrap_or(&model.machine).clone(), ..model.clone() };
            if last.as_ref().is_none_or(|(known, _)| *known != model) {
                let runs = phases_s.iter().map(|&phase_s| simulate(&model, point, &case.recording, phase_s)).collect();
                last = Some((model, runs));
            }
            let prediction = last
                .as_ref()
                .filter(|_| !case.unmodelled)
                .map(|(model, runs)| predict(point, model, runs.as_ref().map_err(|failure| *failure)?, &case.recording))
                .transpose();
            let (predicted, failure) = (prediction.ok().flatten(), prediction.err());
            let measured = point.measured.or_else(|| point.read(&case.recording)).map_or(Value::Never, Value::Number);
            let measured = (point.figure != Figure::LagError).then_some(measured);

            let (name, unit) = point.figure.describe();
            let label = match point.to_s {
                Some(to_s) => format!("{name}, {} to {to_s} s", point.from_s),
                None if point.figure == Figure::PublisherTps && point.from_s > 0.0 => {
                    format!("{name}, from {} s", point.from_s)
                }
                None => name.to_owned(),
            };
            let status = match point.bound.zip(predicted) {
                None if failure.is_some() => Status::Miss,
                None => Status::Shown,
                Some((bound, predicted)) if bound.admits(measured, predicted) => Status::Met,
                Some(_) => {
                    known_cause(&format!("{study}/{}", case.name), &label).map_or(Status::Miss, Status::KnownMiss)
                }
            };
            let (figure, bound) = (point.figure, point.bound);
            Outcome {
                study,
                case: case.name.clone(),
                role: case.role,
                label,
                unit,
                measured,
                predicted,
                failure,
                status,
                figure,
                bound,
            }
        };
        case.points.iter().zip(&self.models).map(judge_point).collect()
    }
}

fn simulate(model: &Model, point: &Point, recording: &Recording, phase_s: f64) -> Result<Run, TooLarge> {
    let needs_curves = !matches!(point.figure, Figure::Speedup | Figure::SyncS);
    let interval_s = if needs_curves { recording.interval_s } else { model.duration_s };
    pghorizon_sim::run(model, Options { phase_s, ..Options::new(interval_s) })
}

fn predict(point: &Point, model: &Model, runs: &[Run], recording: &Recording) -> Result<Value, TooLarge> {
    if point.figure == Figure::StopS {
        return Ok(finish(Ensemble::unlimited().stop_range_s(model, 0))?.map_or(Value::Never, Value::Range));
    }
    let values: Result<Vec<_>, _> = runs.iter().map(|run| read(point, model, run, recording)).collect();
    let sum: Option<f64> = values?.into_iter().sum();
    Ok(sum.map_or(Value::Never, |sum| Value::Number(sum / runs.len() as f64)))
}

fn read(point: &Point, model: &Model, run: &Run, recording: &Recording) -> Result<Option<f64>, TooLarge> {
    let times_s = |kind: Kind| run.occurrences.iter().filter(move |it| it.kind == kind).map(|it| it.t_s);
    let curves = || Recording::of(run, recording.interval_s);
    Ok(match point.figure {
        Figure::ResumeS => times_s(Kind::RetentionResumed).next(),
        Figure::StopsAndResumes => {
            Some(times_s(Kind::RetentionStopped).chain(times_s(Kind::RetentionResumed)).count() as f64)
        }
        Figure::SyncS => times_s(Kind::SyncFinished).next_back(),
        Figure::DrainS => drain_s(run, point),
        Figure::Speedup => {
            unpatched_drain_s(model, point)?.zip(drain_s(run, point)).map(|(serial_s, own_s)| serial_s / own_s)
        }
        Figure::Commits => run.totals.commits.first().copied(),
        Figure::LagError => curve_error(&recording.lag_txns, &curves().lag_txns),
        _ => point.read(&curves()),
    })
}

fn drain_s(run: &Run, point: &Point) -> Option<f64> {
    Some((*run.totals.caught_up_s.first()?)? - point.from_s)
}

/// How long a released server takes to drain the backlog, which a speed-up is measured against.
pub(crate) fn unpatched_drain_s(model: &Model, point: &Point) -> Result<Option<f64>, TooLarge> {
    let mut released = model.clone();
    released.nodes.iter_mut().for_each(|node| node.settings.patches.parallel_apply = None);
    Ok(drain_s(&pghorizon_sim::run(&released, Options::new(model.duration_s))?, point))
}

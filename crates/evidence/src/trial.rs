//! Runs a case, and predicts each of its points.

use pghorizon_analysis::ensemble::{DRAWS, Doubts, Ensemble, PHASES_S};
use pghorizon_analysis::{Extremes, finish};
use pghorizon_sim::output::{Kind, Occurrence};
use pghorizon_sim::{Machine, Model, Options, Run, TooLarge};

use crate::figure::{Bound, Figure, Point, Value, curve_error};
use crate::recording::Recording;
use crate::validation::known_cause;
use crate::{Case, Outcome, Preset, Role, Status};

/// An error above this is a miss, whatever the point's bound and role.
const GREATEST_ERROR: f64 = 0.25;

impl Preset<'_> {
    /// Every point of the case, as the committed profiles predict it.
    pub fn judge(&self) -> Vec<Outcome> {
        let (trial, doubts) = (Trial::new(*self), Doubts::of(&self.scenario()));
        let mut outcomes = trial.judge(None);
        let has_band =
            |it: &Outcome| it.role == Role::Check && !it.is_repeat && matches!(it.bound, Some(Bound::Within(_)));
        if outcomes.iter().any(has_band) {
            let mut all = vec![Extremes::default(); outcomes.len()];
            for draw in 0..DRAWS {
                let phase_s = doubts.draw(&trial.models[0].0, draw, 1.0).1.phase_s;
                let drawn =
                    trial.predict(|model| doubts.draw(model, draw, 1.0).0, &[phase_s], |at| has_band(&outcomes[at]));
                let number = |it| if let Ok(Some(Value::Number(value))) = it { value } else { f64::INFINITY };
                all.iter_mut().zip(drawn).for_each(|(extremes, prediction)| extremes.add(number(prediction)));
            }
            for (outcome, extremes) in outcomes.iter_mut().zip(all).filter(|(outcome, _)| has_band(outcome)) {
                outcome.band =
                    if let Some(Value::Number(own)) = outcome.predicted { Some(extremes.around(own)) } else { None };
            }
        }
        outcomes
    }
}

/// `None` where the model cannot express the case.
type Prediction = Result<Option<Value>, TooLarge>;

/// A case with its models built, so that it can be run on many machines.
pub(crate) struct Trial {
    study: &'static str,
    case: Case,
    phases_s: &'static [f64],
    /// By point: its own, and that of the case which it is a multiple of.
    models: Vec<(Model, Option<Model>)>,
}

impl Trial {
    pub(crate) fn new(preset: Preset) -> Self {
        let scenario = preset.scenario();
        let models_of = |point: &Point| {
            let own = point
                .without
                .as_ref()
                .map_or(scenario.clone(), |path| scenario.without(path).expect("a test judges every case"));
            let against = preset.study.presets().find(|other| Some(&other.case.name) == point.against.as_ref());
            (own.model().clone(), against.map(|other| other.scenario().model().clone()))
        };
        Self {
            study: preset.study.name,
            case: preset.case.clone(),
            phases_s: if preset.study.over_phases { &PHASES_S } else { &PHASES_S[..1] },
            models: preset.case.points.iter().map(models_of).collect(),
        }
    }

    pub(crate) fn duration_s(&self) -> f64 {
        self.models[0].0.duration_s
    }

    /// On another machine, or with `None` on its own.
    pub(crate) fn judge(&self, machine: Option<&Machine>) -> Vec<Outcome> {
        let on_machine = |model: &Model| Model { machine: machine.unwrap_or(&model.machine).clone(), ..model.clone() };
        let predictions = self.predict(on_machine, self.phases_s, |_| true);
        self.case.points.iter().zip(predictions).map(|(point, prediction)| self.outcome(point, prediction)).collect()
    }

    /// For each point whose place `is_wanted`, the mean over `phases_s` in a variant of its model.
    fn predict(
        &self,
        vary: impl Fn(&Model) -> Model,
        phases_s: &[f64],
        is_wanted: impl Fn(usize) -> bool,
    ) -> Vec<Prediction> {
        let recording = &self.case.recording;
        let mut last: Option<(Model, Vec<Run>)> = None;
        let predict_point = |(at, (point, (model, against))): (usize, (&Point, &(Model, Option<Model>)))| {
            if self.case.unmodelled || !is_wanted(at) {
                return Ok(None);
            }
            let model = vary(model);
            let (model, runs) = match last.take().filter(|(known, _)| *known == model) {
                Some(known) => last.insert(known),
                None => last.insert((model.clone(), simulate(&model, point, recording, phases_s)?)),
            };
            let own = predict(point, model, runs, recording)?;
            let Some(against) = against.as_ref().map(&vary) else { return Ok(Some(own)) };
            let unit = Point {
                figure: if point.figure == Figure::IndexBuildTime { Figure::CopyTime } else { point.figure },
                ..point.clone()
            };
            Ok(Some(
                match (own, predict(&unit, &against, &simulate(&against, point, recording, phases_s)?, recording)?) {
                    (Value::Number(own), Value::Number(unit)) => Value::Number(own / unit),
                    _ => Value::Never,
                },
            ))
        };
        self.case.points.iter().zip(&self.models).enumerate().map(predict_point).collect()
    }

    fn outcome(&self, point: &Point, prediction: Prediction) -> Outcome {
        let Self { study, case, .. } = self;
        let measured = point.measured.or_else(|| point.read(&case.recording)).map_or(Value::Never, Value::Number);
        let (name, unit) = point.figure.describe();
        let label = match point.to_s {
            Some(to_s) => format!("{name}, {} to {to_s} s", point.from_s),
            None if point.figure == Figure::PublisherTps && point.from_s > 0.0 => {
                format!("{name}, from {} s", point.from_s)
            }
            None => name.to_owned(),
        };
        let mut outcome = Outcome {
            study,
            case: case.name.clone(),
            role: case.role,
            label,
            unit,
            measured: (point.figure != Figure::LagError).then_some(measured),
            predicted: prediction.ok().flatten(),
            band: None,
            is_repeat: point.repeats.is_some(),
            failure: prediction.err(),
            status: if point.bound.is_some() && !case.unmodelled { Status::Met } else { Status::Shown },
            figure: point.figure,
            bound: point.bound,
        };
        if outcome.breaks_its_bound() || outcome.error().is_some_and(|error| error.abs() > GREATEST_ERROR) {
            let cause =
                known_cause(&format!("{study}/{}", case.name), &outcome.label).filter(|_| outcome.failure.is_none());
            outcome.status = cause.map_or(Status::Miss, Status::KnownMiss);
        }
        outcome
    }
}

/// A run for each phase, or one if the phase makes no difference.
fn simulate(model: &Model, point: &Point, recording: &Recording, phases_s: &[f64]) -> Result<Vec<Run>, TooLarge> {
    let needs_curves = !matches!(point.figure, Figure::Speedup | Figure::SyncS);
    let (interval_s, mut runs) =
        (if needs_curves { recording.interval_s } else { model.duration_s }, Vec::<Run>::new());
    for &phase_s in phases_s {
        if runs.last().is_none_or(|run| run.totals.depends_on_phase) {
            runs.push(pghorizon_sim::run(model, Options { phase_s, ..Options::new(interval_s) })?);
        }
    }
    Ok(runs)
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
    let first_s = |is_wanted: fn(&Occurrence) -> bool| run.occurrences.iter().find(|it| is_wanted(it)).map(|it| it.t_s);
    let (feed, copy) = (run.subscriptions.first().and_then(|it| it.last()), run.table_syncs.first());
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
        Figure::WalBytes => run.nodes[0].last().map(|it| it.wal_position_bytes),
        Figure::PeakRetainedWal => Some(run.totals.peak_retained_wal_bytes[0]),
        Figure::TableBytes => run.nodes[1].last().map(|it| it.table_bytes),
        Figure::FirstErrorS => first_s(|it| matches!(it.kind, Kind::WorkerStopped(cause) if cause.is_error())),
        Figure::Errors => feed.map(|it| it.apply_errors),
        Figure::SenderTimeoutS => times_s(Kind::SenderTimedOut).next(),
        Figure::RecoveryS => {
            times_s(Kind::WorkerStarted).next_back().filter(|_| feed.is_some_and(|it| it.leaders > 0.0))
        }
        Figure::SlotLostS => first_s(|it| matches!(it.kind, Kind::SlotLost(_))),
        Figure::CopyTries => Some(run.table_syncs.len() as f64),
        Figure::TablesReady => Some(run.table_syncs.iter().filter(|it| it.ready_s.is_some()).count() as f64),
        Figure::ApplyTime => feed.map(|it| it.apply_load / it.published_tps_now),
        Figure::DecodeTime => feed.zip(run.workloads[0].last()).map(|(feed, load)| feed.decode_load / load.tps_now),
        Figure::CopyTime => copy.and_then(|it| Some(it.copy_finished_s? - it.copy_started_s?)),
        Figure::IndexBuildTime => copy.and_then(|it| Some(it.catch_up_started_s? - it.copy_finished_s?)),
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

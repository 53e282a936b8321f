//! Retention's rounds as messages between the two servers, over the staircase that they make of the horizon.

mod draw;

use pghorizon_analysis::words::count;
use pghorizon_analysis::{Moment, Report};
use pghorizon_playground::{Part, scope_of};
use pghorizon_sim::Model;
use pghorizon_sim::model::Action;
use pghorizon_sim::output::{Holder, Round, Subject, SubscriptionReading};
use pghorizon_sim::retention::Outcome;

use crate::{highest, peak, time};

/// The picture is as long as so many of the latest rounds.
const ROUNDS_IN_SIGHT: usize = 3;
const MOST_DRAWN: usize = 40;

/// An apply worker that runs rounds.
#[derive(Clone, Debug, PartialEq)]
pub struct Retainer {
    /// Its subscription's index.
    pub subscription: usize,
    /// Of a split, the one whose horizon gets oldest.
    pub part: usize,
    rounds: Vec<Round>,
    /// From here on the run has kept no rounds.
    kept_until_s: f64,
}

/// The latest rounds at one moment.
#[derive(Clone, Debug, PartialEq)]
pub struct Rounds {
    /// Those in sight, as far as they have come. The last may be under way.
    pub rounds: Vec<Round>,
    /// Whether they stand for rounds that the run has taken as a mean.
    pub is_typical: bool,
    /// The worker's horizon from the left edge on: when it moved, and where to. `None` while it holds nothing.
    pub stairs: Vec<(f64, Option<f64>)>,
    /// The left edge and the present.
    span_s: [f64; 2],
    age_s: f64,
    lag_s: f64,
    latency_s: f64,
    /// Why no round is under way or about to begin.
    rest: Option<&'static str>,
    names: [String; 2],
}

fn readings(report: &Report, subscription: usize, part: usize) -> &[SubscriptionReading] {
    report.run.parts[subscription].get(part).unwrap_or(&report.run.subscriptions[subscription])
}

impl Retainer {
    pub(crate) fn of(report: &Report, selection: Option<&Part>) -> Option<Self> {
        let (model, run) = (report.model(), &report.run);
        let is_turned_on = |index: usize, action: &Action| match action {
            Action::SetSubscription(own, settings) => *own == index && settings.retain_dead_tuples,
            _ => false,
        };
        let retaining = scope_of(selection, &report.scenario).subscriptions.into_iter().filter(|&index| {
            model.subscriptions[index].settings.retain_dead_tuples
                || model.events.iter().any(|event| is_turned_on(index, &event.action))
        });
        let workers = retaining.flat_map(|index| (0..run.parts[index].len().max(1)).map(move |part| (index, part)));
        let (subscription, part) =
            highest(workers, |&(index, part)| peak(readings(report, index, part), |it| it.horizon_age_s))?;
        let own = run.rounds.iter().filter(|(subject, _)| *subject == Subject::Part { subscription, part });
        let kept_until_s = run.rounds.get(Round::MOST_KEPT - 1).map_or(f64::INFINITY, |(_, last)| last.picked_s);
        Some(Self { subscription, part, rounds: own.map(|(_, round)| *round).collect(), kept_until_s })
    }

    pub(crate) fn title(&self, model: &Model) -> String {
        let subscription = &model.subscriptions[self.subscription];
        match subscription.split.parts {
            1 => format!("Retention rounds of subscription {}", subscription.name),
            parts => {
                format!("Retention rounds of {}, subscription {} of {parts}", subscription.name, self.part + 1)
            }
        }
    }

    /// Its rounds up to a moment.
    pub fn at(&self, report: &Report, t_s: f64) -> Rounds {
        let now = Moment::at(report, t_s);
        let (t_s, reading) = (now.t_s, &readings(report, self.subscription, self.part)[now.index]);
        let (age_s, is_typical) = (reading.horizon_age_s, reading.healthy_round_s > 0.0);
        let settings = now.subscription_settings(self.subscription);
        let subscription = &now.model.subscriptions[self.subscription];
        let is_frozen = matches!(now.holder(subscription.to), Some(Holder::FrozenConflictSlot(_)));
        let rests = [
            (!settings.retain_dead_tuples, "Retention is off"),
            (reading.leaders == 0.0, "No worker runs, so no round can end"),
            (is_frozen, "Another subscription has no worker, so the conflict slot cannot move"),
            (t_s > self.kept_until_s && !is_typical, "The run has too many rounds to record them all"),
        ];
        let rest = rests.into_iter().find_map(|(applies, why)| applies.then_some(why));
        let mut rounds: Vec<_> = match is_typical {
            true => typical(t_s, reading, settings.network_latency_s),
            false if t_s > self.kept_until_s => Vec::new(),
            false => {
                let begun = &self.rounds[..self.rounds.partition_point(|round| round.picked_s < t_s)];
                begun[begun.len().saturating_sub(MOST_DRAWN)..].iter().map(|round| so_far(*round, t_s)).collect()
            }
        };
        let longest_s = rounds.iter().rev().take(ROUNDS_IN_SIGHT).map(length_s).fold(0.0, f64::max);
        let span_s = (ROUNDS_IN_SIGHT as f64 * longest_s).max(if is_typical { 3.0 } else { 1.5 } * age_s).max(0.3);
        let from_s = if is_typical { t_s - span_s } else { (t_s - span_s).max(0.0) };
        rounds.retain(|round| round.until_s > from_s);

        let stairs = stairs(&rounds, [from_s, t_s], (reading.retaining > 0.0).then_some(t_s - age_s));
        Rounds {
            rounds,
            is_typical,
            stairs,
            span_s: [from_s, t_s],
            age_s,
            lag_s: reading.lag_s,
            latency_s: settings.network_latency_s,
            rest,
            names: [subscription.from, subscription.to].map(|node| now.model.nodes[node].name.clone()),
        }
    }
}

/// The moves that `rounds` make of the horizon, which the run has at `present` by the end of the span.
fn stairs(rounds: &[Round], [from_s, t_s]: [f64; 2], present: Option<f64>) -> Vec<(f64, Option<f64>)> {
    let mut stairs = vec![(from_s, rounds.first().map_or(present, |round| round.held_s))];
    for round in rounds {
        stairs.push((round.picked_s.max(from_s), round.held_s));
        match round.outcome {
            Some(Outcome::Advanced) => stairs.push((round.until_s, Some(round.candidate_s))),
            Some(Outcome::Stopped) => stairs.push((round.until_s, None)),
            None if round.until_s < t_s && present.is_none() => stairs.push((round.until_s, None)),
            _ => {}
        }
    }
    // The slot may have stood still for another subscription's sake, or been created again.
    if let Some(present_s) = present {
        stairs.iter_mut().filter_map(|(_, horizon_s)| horizon_s.as_mut()).for_each(|it| *it = it.min(present_s));
        let &(moved_s, last_s) = stairs.last().expect("the first is at the left edge");
        if last_s.is_none_or(|last_s| present_s - last_s > 0.01 * (t_s - present_s)) {
            stairs.push((moved_s.max(present_s), present));
        }
    }
    stairs.dedup_by(|later, earlier| later.1 == earlier.1);
    stairs
}

fn length_s(round: &Round) -> f64 {
    round.until_s - round.picked_s
}

fn so_far(round: Round, t_s: f64) -> Round {
    match round.until_s > t_s {
        true => Round { until_s: t_s, outcome: None, read_s: round.read_s.filter(|read_s| *read_s <= t_s), ..round },
        false => round,
    }
}

/// Identical rounds, at the moment between two moves when the horizon is as old as it is on average.
fn typical(t_s: f64, reading: &SubscriptionReading, latency_s: f64) -> Vec<Round> {
    let period_s = (2.0 * (reading.horizon_age_s - reading.healthy_round_s)).max(reading.healthy_round_s);
    // Next to the pause between two, a round may be too short to see.
    let round_s = reading.healthy_round_s.max(0.3 * period_s);
    let picks = (-5..=1).map(|it| t_s - reading.horizon_age_s + f64::from(it) * period_s);
    let round = |picked_s: f64| Round {
        picked_s,
        candidate_s: picked_s,
        held_s: Some(picked_s - period_s),
        read_s: Some(picked_s + 2.0 * latency_s),
        until_s: picked_s + round_s,
        outcome: Some(Outcome::Advanced),
    };
    picks.filter(|picked_s| *picked_s < t_s).map(|picked_s| so_far(round(picked_s), t_s)).collect()
}

impl Rounds {
    fn ended(&self) -> impl Iterator<Item = &Round> {
        self.rounds.iter().rev().filter(|round| round.outcome.is_some())
    }

    pub(crate) fn last_length_s(&self) -> Option<f64> {
        self.ended().next().filter(|_| !self.is_typical).map(length_s)
    }

    pub(crate) fn caption(&self) -> String {
        let is_holding = self.stairs.last().is_some_and(|(_, horizon_s)| horizon_s.is_some());
        let mut text = match self.rest {
            Some(rest) => format!("{rest}. "),
            None if is_holding => String::new(),
            None => "Retention has stopped, and resumes once a round ends within max_retention_duration. ".into(),
        };
        let lengths_s: Vec<_> = self.ended().take(2).map(length_s).collect();
        let under_way = self.rounds.last().filter(|it| it.outcome.is_none() && it.until_s >= self.span_s[1]);
        match lengths_s[..] {
            [_, _] if self.is_typical => {
                let period = time(self.rounds[1].picked_s - self.rounds[0].picked_s);
                text +=
                    &format!("Apply keeps up, so a round ends every {period}. These are typical ones, not to scale. ");
            }
            _ if self.is_typical => {}
            [last_s, before_s] if last_s > 1.1 * before_s && before_s > 0.0 => {
                text += &format!(
                    "The last round took {}, {} times the one before. ",
                    time(last_s),
                    count(last_s / before_s)
                );
            }
            [last_s, ..] => text += &format!("The last round took {}. ", time(last_s)),
            [] => {}
        }
        if let Some(round) = under_way.filter(|_| !self.is_typical) {
            text +=
                &format!("This round has lasted {}, and apply is {} behind. ", time(length_s(round)), time(self.lag_s));
        }
        text += &match is_holding {
            true => format!("The xmin horizon is {} old.", time(self.age_s)),
            false => "This worker does not hold back the xmin horizon.".into(),
        };
        text + " A round is one advance of the conflict slot's xmin."
    }
}

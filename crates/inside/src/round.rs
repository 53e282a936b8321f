//! Retention's rounds as messages between the two servers, over the staircase that they make of the horizon.

use pghorizon_analysis::words::count;
use pghorizon_analysis::{Moment, Report};
use pghorizon_playground::names::shortened;
use pghorizon_playground::{Part, scope_of};
use pghorizon_sim::Model;
use pghorizon_sim::model::Action;
use pghorizon_sim::output::{Holder, Round, Subject, SubscriptionReading};
use pghorizon_sim::retention::Outcome;

use crate::drawing::{Drawing, MARGIN, along, text_width};
use crate::{Frame, highest, peak, time};

const PUBLISHER_Y: f64 = 26.0;
const SUBSCRIBER_Y: f64 = 84.0;
/// The top and the bottom of the staircase.
const STAIRS: [f64; 2] = [122.0, 206.0];
/// The picture is as long as so many of the latest rounds.
const ROUNDS_IN_SIGHT: usize = 3;
const MOST_DRAWN: usize = 40;
/// A message is drawn as taking at least this long, so that its direction shows.
const LEAST_SLANT: f64 = 9.0;
const MOTION_S: f64 = 5.0;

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
        let is_turned_on = |index: usize, action: &Action| matches!(action, Action::SetSubscription(own, it) if *own == index && it.retain_dead_tuples);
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
            1 => format!("The retention rounds of {}", subscription.name),
            parts => {
                format!("The retention rounds of {}, subscription {} of {parts}", subscription.name, self.part + 1)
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
        let rest = match () {
            () if !settings.retain_dead_tuples => Some("Retention is off"),
            () if reading.leaders == 0.0 => Some("No worker runs, so no round can end"),
            () if is_frozen => Some("Another subscription has no worker, so the conflict slot cannot move"),
            () if t_s > self.kept_until_s && !is_typical => Some("The run has too many rounds to keep them all"),
            () => None,
        };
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

        let present = (reading.retaining > 0.0).then_some(t_s - age_s);
        let mut stairs = vec![(from_s, rounds.first().map_or(present, |round| round.held_s))];
        for round in &rounds {
            stairs.push((round.picked_s.max(from_s), round.held_s));
            match round.outcome {
                Some(Outcome::Advanced) => stairs.push((round.until_s, Some(round.candidate_s))),
                Some(Outcome::Stopped) => stairs.push((round.until_s, None)),
                None if round.until_s < t_s && present.is_none() => stairs.push((round.until_s, None)),
                _ => {}
            }
        }
        // The slot may have stood still for another subscription's sake, or been made afresh.
        if let Some(present_s) = present {
            stairs.iter_mut().filter_map(|(_, horizon_s)| horizon_s.as_mut()).for_each(|it| *it = it.min(present_s));
            let &(moved_s, last_s) = stairs.last().expect("the first is at the left edge");
            if last_s.is_none_or(|last_s| present_s - last_s > 0.01 * age_s) {
                stairs.push((moved_s.max(present_s), present));
            }
        }
        stairs.dedup_by(|later, earlier| later.1 == earlier.1);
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

fn length_s(round: &Round) -> f64 {
    round.until_s - round.picked_s
}

fn so_far(round: Round, t_s: f64) -> Round {
    match round.until_s > t_s {
        true => Round { until_s: t_s, outcome: None, read_s: round.read_s.filter(|read_s| *read_s <= t_s), ..round },
        false => round,
    }
}

/// Like rounds, at the moment between two moves when the horizon is as old as it is on average.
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
            None => "Retention has stopped, and resumes once a round ends within the limit. ".into(),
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
        text + &if is_holding {
            format!("The horizon is {} old.", time(self.age_s))
        } else {
            "It holds no horizon.".into()
        }
    }

    pub(crate) fn draw(&self, shown: &Self, frame: Frame) -> Drawing {
        let layers = ["faint", "wire", "guide", "applied", "work", "message", "stairs", "ink"];
        let mut drawing = Drawing::new(frame.width, STAIRS[1] + 20.0, &layers);
        let names = self.names.each_ref().map(|name| shortened(name, 9));
        let left = MARGIN + 8.0 + names.iter().map(|name| text_width(name)).fold(text_width("xmin"), f64::max);
        let (right, [from_s, now_s]) = (frame.width - MARGIN - 4.0, self.span_s);
        let x = |t_s: f64| left + (right - left) * ((t_s - from_s) / (now_s - from_s)).clamp(0.0, 1.0);
        for (name, y) in names.into_iter().zip([PUBLISHER_Y, SUBSCRIBER_Y]) {
            drawing.line("wire", &[[left, y], [right, y]]);
            drawing.text("strong", [MARGIN, y + 4.0], name);
        }
        let applied_x = x(now_s - self.lag_s);
        drawing.line("applied", &[[left, PUBLISHER_Y], [applied_x, PUBLISHER_Y]]);
        let (class, at_x, applied) = match applied_x - left {
            _ if now_s - self.lag_s < from_s => ("aside", left, format!("← applied up to {} ago", time(shown.lag_s))),
            ..120.0 => ("aside", applied_x - 3.0, "▾ applied up to here".into()),
            _ => ("aside end", applied_x + 3.0, "applied up to here ▾".into()),
        };
        drawing.text(class, [at_x, PUBLISHER_Y - 11.0], applied);

        let drawn: Vec<_> = self.rounds.iter().map(|round| (round, self.draw_round(&mut drawing, round, &x))).collect();
        let width = |route: &[[f64; 2]; 4]| route[3][0] - route[0][0];
        if let Some((round, route)) =
            highest(drawn.iter().rev().filter(|(it, _)| it.picked_s >= from_s), |it| width(&it.1).round())
        {
            label_round(&mut drawing, round, route);
            if let Some(phase) = frame.phase(MOTION_S) {
                let legs = if round.read_s.is_some() { 3 } else { 1 };
                drawing.dot("lookup", along(&route[..=legs], 1.15 * phase), 4.5);
            }
        }
        if drawn.is_empty() {
            drawing.text("aside middle", [left.midpoint(right), PUBLISHER_Y.midpoint(SUBSCRIBER_Y) + 4.0], "no rounds");
        }
        self.draw_stairs(&mut drawing, shown, [left, right], &x);
        drawing.text("aside", [left, STAIRS[1] + 15.0], format!("{} ago", time(shown.span_s[1] - shown.span_s[0])));
        if let Some(last_s) = shown.last_length_s() {
            drawing.text(
                "strong middle",
                [left.midpoint(right) + 14.0, STAIRS[1] + 15.0],
                format!("last round {}", time(last_s)),
            );
        }
        drawing.text("aside end", [right, STAIRS[1] + 15.0], "now");
        drawing
    }

    /// Returns its route: the pick, the publisher's answer, the reply and the end.
    fn draw_round(&self, drawing: &mut Drawing, round: &Round, x: &impl Fn(f64) -> f64) -> [[f64; 2]; 4] {
        let (start_x, end_x) = (x(round.picked_s), x(round.until_s));
        let slant = LEAST_SLANT.min((end_x - start_x) / 3.0);
        let answer_x = x(round.picked_s + self.latency_s).max(start_x + slant).min(end_x);
        let read_x = round.read_s.map_or(end_x, |read_s| x(read_s).max(answer_x + slant).min(end_x));
        let route = [[start_x, SUBSCRIBER_Y], [answer_x, PUBLISHER_Y], [read_x, SUBSCRIBER_Y], [end_x, SUBSCRIBER_Y]];
        let clear = |[x, y]: [f64; 2]| [x, y + if y == PUBLISHER_Y { 5.0 } else { -5.0 }];
        if round.picked_s >= self.span_s[0] && end_x - start_x >= LEAST_SLANT {
            drawing.arrow("message", clear(route[0]), clear(route[1]));
            drawing.dot("ink", route[0], 3.0);
            drawing.dot("ring", route[1], 3.5);
            match round.read_s {
                Some(_) => drawing.arrow("message", clear(route[1]), clear(route[2])),
                None => drawing.line("guide", &[clear(route[1]), clear(route[2])]),
            }
        }
        drawing.rect("work", [read_x, end_x - 1.0], [SUBSCRIBER_Y - 4.0, SUBSCRIBER_Y + 4.0]);
        if matches!(round.outcome, Some(Outcome::Stopped | Outcome::Abandoned)) {
            for down in [-5.0, 5.0] {
                drawing.line("cross", &[[end_x - 5.0, SUBSCRIBER_Y - down], [end_x + 5.0, SUBSCRIBER_Y + down]]);
            }
        }
        route
    }

    fn draw_stairs(&self, drawing: &mut Drawing, shown: &Self, [left, right]: [f64; 2], x: &impl Fn(f64) -> f64) {
        let [from_s, now_s] = self.span_s;
        let oldest_s = self.stairs.iter().filter_map(|(_, horizon_s)| *horizon_s).fold(from_s, f64::min);
        let y = |xid_s: f64| STAIRS[1] - (STAIRS[1] - STAIRS[0]) * (xid_s - oldest_s) / (now_s - oldest_s);
        drawing.line("edge", &[[left, y(from_s)], [right, y(now_s)]]);
        drawing.text("strong", [MARGIN, STAIRS[1]], "xmin");
        let middle_s = from_s.midpoint(now_s);
        drawing.text("aside end", [x(middle_s) - 12.0, y(middle_s) - 4.0], "newest xid");
        let ends_s = self.stairs.iter().skip(1).map(|(t_s, _)| *t_s).chain([now_s]);
        let mut last_y = None;
        for (&(start_s, horizon_s), end_s) in self.stairs.iter().zip(ends_s) {
            // Before the first round that the run has kept, the horizon followed the newest xid.
            let start_s = start_s.max(horizon_s.unwrap_or(start_s)).min(end_s);
            let (start_x, end_x, own_y) = (x(start_s), x(end_s), horizon_s.map(y));
            if let Some(own_y) = own_y {
                drawing.shape("faint", &[[start_x, own_y], [end_x, own_y], [end_x, y(end_s)], [start_x, y(start_s)]]);
                drawing.line("stairs", &[[start_x, last_y.unwrap_or(own_y)], [start_x, own_y], [end_x, own_y]]);
                if last_y.is_some() {
                    drawing.line("guide", &[[start_x, SUBSCRIBER_Y + 24.0], [start_x, own_y]]);
                }
            }
            last_y = own_y;
        }
        match last_y {
            // Above its step if that has room, and otherwise below.
            Some(last_y) => {
                let label_y = if last_y - STAIRS[0] > 45.0 { last_y - 6.0 } else { STAIRS[1] - 6.0 };
                drawing.text("strong toned end", [right - 4.0, label_y], format!("{} old", time(shown.age_s)));
            }
            None => drawing.text("strong alarm end", [right, STAIRS[1] - 6.0], "not retaining"),
        }
    }
}

fn label_round(drawing: &mut Drawing, round: &Round, [pick, answer, read, end]: &[[f64; 2]; 4]) {
    let between_y = PUBLISHER_Y.midpoint(SUBSCRIBER_Y);
    if end[0] - pick[0] < 70.0 {
        return;
    }
    drawing.text("over end", [pick[0].midpoint(answer[0]) - 5.0, between_y - 6.0], "how far?");
    drawing.text("over", [answer[0].midpoint(read[0]) + 7.0, between_y - 6.0], "up to here");
    let waits = if round.read_s.is_some() { "apply up to there" } else { "wait for the reply" };
    let then = if round.outcome == Some(Outcome::Advanced) { ", then move" } else { "" };
    let steps = format!("pick an xid, {waits}{then}");
    drawing.text("aside middle", [pick[0].midpoint(end[0]), SUBSCRIBER_Y + 19.0], steps);
}

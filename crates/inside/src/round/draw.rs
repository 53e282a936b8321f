//! The rounds and their staircase as a drawing.

use pghorizon_playground::names::shortened;
use pghorizon_sim::output::Round;
use pghorizon_sim::retention::Outcome;

use super::Rounds;
use crate::drawing::{Drawing, MARGIN, along, text_width};
use crate::{Frame, highest, time};

const PUBLISHER_Y: f64 = 26.0;
const SUBSCRIBER_Y: f64 = 84.0;
/// The top and the bottom of the staircase.
const STAIRS: [f64; 2] = [122.0, 206.0];
/// A message is drawn as taking at least this long, so that its direction shows.
const LEAST_SLANT: f64 = 9.0;
const MOTION_S: f64 = 5.0;

impl Rounds {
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
    drawing.text("over end", [pick[0].midpoint(answer[0]) - 5.0, between_y - 6.0], "your LSN?");
    drawing.text("over", [answer[0].midpoint(read[0]) + 7.0, between_y - 6.0], "this LSN");
    let waits = if round.read_s.is_some() { "apply to that LSN" } else { "wait for the reply" };
    let then = if round.outcome == Some(Outcome::Advanced) { ", move xmin" } else { "" };
    let steps = format!("pick an xid, {waits}{then}");
    drawing.text("aside middle", [pick[0].midpoint(end[0]), SUBSCRIBER_Y + 19.0], steps);
}

//! The lanes as a drawing.

use super::{Activity, Lanes, stalled};
use crate::drawing::{Drawing, MARGIN};
use crate::{Frame, time};

const LEFT: f64 = 68.0;
/// The lanes share this height, within the least and the most for one.
const HEIGHT: f64 = 132.0;
const PITCH: [f64; 2] = [12.0, 60.0];
const MOTION_S: f64 = 6.0;

impl Activity {
    /// Its class, and its name in the key.
    pub(super) fn look(self) -> (&'static str, &'static str) {
        match self {
            Self::Work => ("work", "changing rows"),
            Self::Versions => ("versions", "dead rows"),
            Self::Page => ("read", "page reads"),
            Self::Flush => ("flush", "the commit's flush"),
            Self::Row => ("wait-row", "waits for a row"),
            Self::Turn => ("wait-turn", "waits for a commit"),
            Self::HandOut => ("ink", "assigns a transaction"),
            Self::Copy => ("faint", "copies a table"),
        }
    }
}

impl Lanes {
    pub(crate) fn draw(&self, frame: Frame) -> Drawing {
        let layers = [
            "tape",
            "faint",
            "read",
            "flush",
            "versions",
            "work",
            "ink",
            "wait-row",
            "wait-turn",
            "tie",
            "gap",
            "veil",
        ];
        let mut drawing = Drawing::new(frame.width, 0.0, &layers);
        let (right, pitch) = (frame.width - MARGIN, (HEIGHT / self.lanes.len() as f64).clamp(PITCH[0], PITCH[1]));
        let x = |share: f64| LEFT + (right - LEFT) * share;
        let middle = |lane: f64| MARGIN + pitch * (lane + 0.5);
        let half = (0.5 * pitch - 1.5).min(0.4 * pitch);
        for (index, lane) in self.lanes.iter().enumerate() {
            let y = middle(index as f64);
            drawing.text(if pitch > 14.0 { "aside end" } else { "aside end tiny" }, [LEFT - 6.0, y + 4.0], &lane.name);
            drawing.rect(if lane.stall.is_some() { "halted" } else { "tape" }, [LEFT, right], [y - half, y + half]);
            if let Some(stall) = lane.stall.filter(|_| index == 0 || self.lanes[index - 1].stall != lane.stall) {
                drawing.text("strong alarm middle", [x(0.5), y + 4.0], stalled(stall));
            }
            for span in &lane.spans {
                let half = match span.activity {
                    Activity::Row | Activity::Turn => 1.5,
                    Activity::HandOut => 0.4 * half,
                    _ => half,
                };
                drawing.rect(
                    span.activity.look().0,
                    [x(span.from), x(span.to).max(x(span.from) + 0.8)],
                    [y - half, y + half],
                );
                if let Some(below) = span.holder {
                    let holder = [x(span.to), middle(index as f64 + below as f64)];
                    drawing.line("tie", &[[x(span.to), y], holder]);
                    drawing.dot("wait-row", holder, 2.5);
                }
            }
            // Transactions that follow at once would run together.
            for &commit in lane.commits.iter().filter(|_| self.txn_s > 0.01 * self.length_s) {
                drawing.line("gap", &[[x(commit) + 0.7, y - half], [x(commit) + 0.7, y + half]]);
            }
        }
        let bottom = middle(self.lanes.len() as f64 - 0.5);
        let is_moving = self.lanes.iter().any(|lane| !lane.spans.is_empty());
        if let Some(phase) = frame.phase(MOTION_S).filter(|_| is_moving) {
            let now_x = x((1.2 * phase).min(1.0));
            drawing.rect("veil", [now_x, right + 1.0], [MARGIN, bottom]);
            drawing.line("edge", &[[now_x, MARGIN - 3.0], [now_x, bottom + 2.0]]);
        }
        drawing.height = bottom + MARGIN;
        if is_moving {
            drawing.text("aside", [LEFT, bottom + 14.0], "0");
            drawing.text("strong toned middle", [x(0.5), bottom + 14.0], format!("{} busy", self.busy()));
            drawing.text("aside end", [right, bottom + 14.0], time(self.length_s));
            let occurs =
                |activity: &Activity| self.lanes.iter().flat_map(|it| &it.spans).any(|it| it.activity == *activity);
            let others = [Activity::Row, Activity::Turn, Activity::HandOut, Activity::Copy].into_iter().filter(occurs);
            let key = others.map(|it| (it.look().0, it.look().1.to_owned())).chain([("tape", "idle".into())]).collect();
            let parts = self.shares().map(|(activity, share)| (activity.look().0, activity.look().1, share));
            let what = if self.is_in_large { "One small transaction" } else { "One transaction" };
            drawing.transaction(bottom + 24.0, format!("{what}: {}", time(self.txn_s)), &parts, key);
        }
        drawing
    }
}

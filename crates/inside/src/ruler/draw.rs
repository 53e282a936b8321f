//! The ruler as a drawing.

use super::Ruler;
use crate::drawing::{Drawing, MARGIN, text_width};
use crate::{Frame, size, time};

/// The top and the bottom of the tape.
const TAPE: [f64; 2] = [62.0, 96.0];

impl Ruler {
    pub(crate) fn draw(&self, shown: &Self, frame: Frame) -> Drawing {
        let layers = ["tape", "faint", "versions", "work", "notch", "wire", "edge"];
        let mut drawing = Drawing::new(frame.width, 0.0, &layers);
        let [left, right] = [MARGIN, frame.width - MARGIN - 14.0];
        let x = |behind_bytes: f64| right - (right - left) * (behind_bytes / self.span_bytes).min(1.0);
        drawing.rect("tape", [left, right], TAPE);
        drawing.shape(
            "work",
            &[[right + 2.0, TAPE[0]], [right + 14.0, TAPE[0].midpoint(TAPE[1])], [right + 2.0, TAPE[1]]],
        );
        let mut key = vec![("tape", "may be removed".to_owned())];
        if let Some(kept_bytes) = self.mark("restart") {
            let waiting_bytes = self.mark("applied").unwrap_or(kept_bytes);
            drawing.rect("faint", [x(kept_bytes), right], TAPE);
            drawing.rect("work", [x(waiting_bytes), right], TAPE);
            drawing.line(
                "edge",
                &[
                    [x(kept_bytes), TAPE[0] - 7.0],
                    [x(kept_bytes), TAPE[0] - 12.0],
                    [right, TAPE[0] - 12.0],
                    [right, TAPE[0] - 7.0],
                ],
            );
            let is_logical = self.mark("applied").is_some();
            key.extend(is_logical.then(|| ("faint", "kept, though applied".into())));
            key.push(("work", if is_logical { "still to apply" } else { "still to send" }.into()));
        }
        let kept = match shown.mark("restart") {
            Some(kept_bytes) if !shown.is_active => {
                ("strong alarm end", format!("{} kept, and no reader", size(kept_bytes)))
            }
            Some(kept_bytes) => ("strong toned end", format!("{} kept", size(kept_bytes))),
            None => ("strong alarm end", if shown.is_lost { "slot lost" } else { "no slot" }.into()),
        };
        drawing.text(kept.0, [right, TAPE[0] - 18.0], kept.1);

        // The notches belong to the WAL, so they slide past as it is written.
        let notch_bytes = libm::exp2(libm::log2(self.span_bytes / 40.0).ceil());
        let notches = (0..).map(|it| self.position_bytes % notch_bytes + f64::from(it) * notch_bytes);
        for bytes in notches.take_while(|bytes| *bytes < self.span_bytes) {
            drawing.line("notch", &[[x(bytes), TAPE[1]], [x(bytes), TAPE[1] - 8.0]]);
        }
        let are_apart = self.checkpoints.windows(2).all(|pair| x(pair[0]) - x(pair[1]) >= 9.0);
        let checkpoints = if are_apart { &self.checkpoints[..] } else { &[] };
        for &bytes in checkpoints {
            drawing.shape(
                "ink",
                &[[x(bytes) - 4.0, TAPE[0] - 3.0], [x(bytes) + 4.0, TAPE[0] - 3.0], [x(bytes), TAPE[0] + 6.0]],
            );
        }
        if let Some(((name, bytes), (_, shown_bytes))) = self.wall().zip(shown.wall()) {
            let label = format!("{name} at {}", size(shown_bytes));
            if bytes <= self.span_bytes {
                drawing.line("limit", &[[x(bytes), 20.0], [x(bytes), TAPE[1] + 4.0]]);
                drawing.text("strong alarm middle", [x(bytes), 14.0], label);
            } else {
                drawing.text("aside", [left, 14.0], format!("← {label}"));
            }
        }
        self.draw_marks(&mut drawing, shown, x);
        let every = format!("checkpoint every {}", time(shown.checkpoint_interval_s));
        key.push(if checkpoints.is_empty() { ("", format!("a {every}")) } else { ("ink", every) });
        drawing.height = drawing.key(TAPE[1] + 84.0, key) + MARGIN;
        drawing
    }

    /// Positions may coincide, so each label takes the nearest place that leaves room for the others.
    fn draw_marks(&self, drawing: &mut Drawing, shown: &Self, x: impl Fn(f64) -> f64) {
        let pitch = text_width("confirmed") + 3.0;
        let mut rightmost = drawing.width - pitch / 2.0 + 4.0;
        for (place, &(name, bytes)) in self.marks.iter().enumerate().rev() {
            let label_x = x(bytes).max(pitch * (place as f64 + 0.5)).min(rightmost);
            rightmost = label_x - pitch;
            let [top, bottom] = [TAPE[1] + 3.0, TAPE[1] + 30.0];
            drawing.line("edge", &[[x(bytes), top], [x(bytes), top + 5.0], [label_x, bottom - 5.0], [label_x, bottom]]);
            drawing.dot("ink", [x(bytes), top - 3.0], 2.5);
            drawing.text("strong middle", [label_x, bottom + 13.0], name);
            if let Some(bytes) = shown.mark(name).filter(|_| name != "now") {
                drawing.text("aside middle", [label_x, bottom + 28.0], size(bytes));
            }
        }
    }
}

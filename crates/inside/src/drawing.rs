//! A picture as paths and labels, and the strokes that it is made with.

use std::fmt::Write;

/// Between the edge and what is drawn.
pub(crate) const MARGIN: f64 = 6.0;
/// The mean width of a letter, on the generous side.
const LETTER: f64 = 6.5;

/// What an `svg` needs. Each class is in [`crate::STYLES`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Drawing {
    /// Of the view box.
    pub width: f64,
    /// Of the view box.
    pub height: f64,
    /// The class and the `d` of each path, from the back. All shapes of one class are one path.
    pub paths: Vec<(&'static str, String)>,
    /// In front of the paths.
    pub labels: Vec<Label>,
}

/// A line of text. It may hold the user's names.
#[derive(Clone, Debug, PartialEq)]
pub struct Label {
    /// `middle` or `end` among them moves its anchor.
    pub class: &'static str,
    /// Of its anchor.
    pub x: f64,
    /// Of its baseline.
    pub y: f64,
    /// Plain text.
    pub text: String,
}

pub(crate) fn text_width(text: &str) -> f64 {
    LETTER * text.chars().count() as f64
}

impl Drawing {
    /// `layers` gives the order of the classes that overlap, from the back.
    pub(crate) fn new(width: f64, height: f64, layers: &[&'static str]) -> Self {
        Self { width, height, paths: layers.iter().map(|class| (*class, String::new())).collect(), labels: Vec::new() }
    }

    fn path(&mut self, class: &'static str) -> &mut String {
        let place = self.paths.iter().position(|(known, _)| *known == class);
        let place = place.unwrap_or_else(|| {
            self.paths.push((class, String::new()));
            self.paths.len() - 1
        });
        &mut self.paths[place].1
    }

    pub(crate) fn line(&mut self, class: &'static str, points: &[[f64; 2]]) {
        let path = self.path(class);
        for (index, [x, y]) in points.iter().enumerate() {
            let _ = write!(path, "{}{} {}", if index == 0 { 'M' } else { 'L' }, tenths(*x), tenths(*y));
        }
    }

    pub(crate) fn shape(&mut self, class: &'static str, points: &[[f64; 2]]) {
        self.line(class, points);
        self.path(class).push('Z');
    }

    pub(crate) fn rect(&mut self, class: &'static str, [left, right]: [f64; 2], [top, bottom]: [f64; 2]) {
        if right > left {
            self.shape(class, &[[left, top], [right, top], [right, bottom], [left, bottom]]);
        }
    }

    pub(crate) fn dot(&mut self, class: &'static str, [x, y]: [f64; 2], radius: f64) {
        let [left, y, across] = [x - radius, y, 2.0 * radius].map(tenths);
        let _ = write!(self.path(class), "M{left} {y}a1 1 0 0 0 {across} 0a1 1 0 0 0 -{across} 0Z");
    }

    pub(crate) fn arrow(&mut self, class: &'static str, from: [f64; 2], to: [f64; 2]) {
        let length = libm::hypot(to[0] - from[0], to[1] - from[1]).max(1.0);
        let [along_x, along_y] = [0, 1].map(|axis| (to[axis] - from[axis]) / length);
        let barb = |side: f64| [to[0] - 6.0 * along_x + side * along_y, to[1] - 6.0 * along_y - side * along_x];
        self.line(class, &[from, to]);
        self.line(class, &[barb(3.0), to, barb(-3.0)]);
    }

    /// It is moved sideways as far as it takes to keep it inside.
    pub(crate) fn text(&mut self, class: &'static str, [x, y]: [f64; 2], text: impl Into<String>) {
        let text = text.into();
        let (width, has) = (text_width(&text), |anchor| class.split(' ').any(|it| it == anchor));
        let before = width * if has("end") { 1.0 } else { f64::from(has("middle")) / 2.0 };
        let x = x.min(self.width - width + before).max(before);
        self.labels.push(Label { class, x: tenths(x), y: tenths(y), text });
    }

    /// A row of swatches with their meanings, which wraps. An empty class has no swatch. Returns the baseline of its last line.
    pub(crate) fn key(&mut self, mut y: f64, entries: impl IntoIterator<Item = (&'static str, String)>) -> f64 {
        let mut x = MARGIN;
        for (class, meaning) in entries {
            let width = 14.0 + text_width(&meaning);
            if x > MARGIN && x + width > self.width {
                (x, y) = (MARGIN, y + 16.0);
            }
            let half = if class.starts_with("wait") { 1.5 } else { 5.0 };
            if !class.is_empty() {
                self.rect(class, [x, x + 10.0], [y - 4.0 - half, y - 4.0 + half]);
            }
            self.text("aside", [x + 14.0, y], meaning);
            x += width + 8.0;
        }
        y
    }

    /// One transaction's time as a bar under `title`, with a key of its `parts`, their shares and `more`. It ends the
    /// drawing.
    pub(crate) fn transaction(
        &mut self,
        top: f64,
        title: String,
        parts: &[(&'static str, &str, f64)],
        more: Vec<(&'static str, String)>,
    ) {
        self.text("strong", [MARGIN, top + 10.0], title);
        let (mut x, width) = (MARGIN, self.width - 2.0 * MARGIN);
        let parts = parts.iter().filter(|(.., share)| *share >= 0.005);
        for (class, _, share) in parts.clone() {
            self.rect(class, [x, x + share * width - 1.0], [top + 16.0, top + 26.0]);
            x += share * width;
        }
        let key = parts
            .map(|(class, name, share)| (*class, format!("{name} {}", pghorizon_analysis::words::percent(*share))));
        self.height = self.key(top + 42.0, key.chain(more)) + MARGIN;
    }
}

/// Finer would only make the paths longer.
fn tenths(length: f64) -> f64 {
    (length * 10.0).round() / 10.0
}

/// The point at a share of the way along a line, where each leg takes an equal share.
pub(crate) fn along(points: &[[f64; 2]], share: f64) -> [f64; 2] {
    let legs = share.clamp(0.0, 1.0) * (points.len() - 1) as f64;
    let (from, to) = (points[legs.floor() as usize], points[legs.ceil() as usize]);
    [0, 1].map(|axis| from[axis] + (to[axis] - from[axis]) * legs.fract())
}

//! A line as an SVG path, for charts too small to have axes.

use std::fmt::Write;

use super::{Line, Stroke, Tone};

/// A longer line is thinned to the least and greatest value of this many stretches.
const STRETCHES: usize = 80;

/// One line in a box of 1000 by 1000.
#[derive(Clone, Debug, PartialEq)]
pub struct Sketch {
    /// Its colour.
    pub tone: Tone,
    /// Its kind.
    pub stroke: Stroke,
    /// The `d` of the path.
    pub path: String,
}

impl Sketch {
    /// The box reaches from 0 to `top`, and from 0 to the last of `x`.
    pub fn new(line: &Line, x: &[f64], top: f64) -> Self {
        let points: Vec<_> = x.iter().zip(&line.values).filter(|(_, value)| value.is_finite()).collect();
        let (mut path, end) = (String::new(), x.last().copied().unwrap_or(1.0));
        for stretch in points.chunks(points.len().div_ceil(STRETCHES).max(1)) {
            let least = stretch.iter().fold(stretch[0], |least, it| if it.1 < least.1 { *it } else { least });
            let most = stretch.iter().fold(stretch[0], |most, it| if it.1 >= most.1 { *it } else { most });
            for (x, value) in if least.0 < most.0 { [least, most] } else { [most, least] } {
                let [x, y] = [x / end, 1.0 - value / top].map(|share| (1000.0 * share).round() as i32);
                let _ = write!(path, "{}{x} {y}", if path.is_empty() { 'M' } else { 'L' });
            }
        }
        Self { tone: line.tone, stroke: line.stroke, path }
    }
}

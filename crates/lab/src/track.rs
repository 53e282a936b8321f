//! A value that was sampled over time.

#[derive(Clone, Debug, Default)]
pub(crate) struct Track {
    /// Time and value, in order of time. A NULL is not a number.
    points: Vec<(f64, f64)>,
}

impl Track {
    pub(crate) fn push(&mut self, t_s: f64, value: f64) {
        self.points.push((t_s, value));
    }

    /// Between samples it moves in a straight line, and beyond them it stands still.
    pub(crate) fn at(&self, t_s: f64) -> f64 {
        self.between(self.points.partition_point(|point| point.0 <= t_s), t_s, |point| point)
    }

    /// The last sample by then.
    pub(crate) fn latest(&self, t_s: f64) -> f64 {
        let index = self.points.partition_point(|point| point.0 <= t_s).saturating_sub(1);
        self.points.get(index).map_or(0.0, |point| point.1)
    }

    /// How long before `t_s` a counter moved beyond a value; 0 if it has not, or the value is NULL.
    pub(crate) fn age_s(&self, value: f64, t_s: f64) -> f64 {
        let index = self.points.partition_point(|point| point.1 <= value);
        if value.is_nan() || index == self.points.len() {
            return 0.0;
        }
        (t_s - self.between(index, value, |(t_s, value)| (value, t_s))).max(0.0)
    }

    fn between(&self, index: usize, x: f64, axes: fn((f64, f64)) -> (f64, f64)) -> f64 {
        let point = |index: usize| self.points.get(index).copied().map(axes);
        match (index.checked_sub(1).and_then(point), point(index)) {
            (Some((x0, y0)), Some((x1, y1))) => y0 + (y1 - y0) * (x - x0) / (x1 - x0),
            (Some((_, y)), None) | (None, Some((_, y))) => y,
            (None, None) => 0.0,
        }
    }

    pub(crate) fn map(&self, mut figure: impl FnMut(f64, f64) -> f64) -> Self {
        Self { points: self.points.iter().map(|&(t_s, value)| (t_s, figure(t_s, value))).collect() }
    }

    /// Each time at which it differs from the sample before, with the two values.
    pub(crate) fn changes(&self) -> impl Iterator<Item = (f64, f64, f64)> {
        self.points
            .windows(2)
            .map(|pair| (pair[1].0, pair[0].1, pair[1].1))
            .filter(|(_, old, new)| (old - new).abs() > 0.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_age_counts_from_when_the_counter_moved_on() {
        let counter = Track { points: vec![(0.0, 10.0), (1.0, 10.0), (2.0, 20.0), (3.0, 20.0)] };
        assert_eq!([10.0, 15.0, 20.0, 5.0, f64::NAN].map(|value| counter.age_s(value, 3.0)), [2.0, 1.5, 0.0, 3.0, 0.0]);
        assert_eq!([counter.at(1.5), counter.latest(1.5), counter.at(9.0)], [15.0, 10.0, 20.0]);
    }
}

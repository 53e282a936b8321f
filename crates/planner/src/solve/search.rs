//! Finds which values of one knob pass, without assuming that more is better.

use pghorizon_analysis::words::round_down;

/// Neighbouring rungs of a span's ladder differ by at most this factor.
const RUNG_RATIO: f64 = 1.4;

/// The values that a search may try.
#[derive(Clone, Copy, Debug)]
pub(super) enum Domain {
    /// Every whole number from one to the other. The least that passes is wanted.
    Whole(u32, u32),
    /// A ladder of equal ratios, and then each edge narrowed down. The most up to which all pass is wanted.
    Span { least: f64, most: f64, digits: usize },
}

/// A search that is asked for the next value to try, and told how it went. It goes from low values to high.
pub(super) struct Search {
    domain: Domain,
    /// Those still to try, the next last.
    rungs: Vec<f64>,
    /// In rising order of value.
    tried: Vec<(f64, bool)>,
    /// Whether it climbs only while the answer is open.
    is_paused: bool,
    /// A pass and a failure within this factor of each other are close enough.
    edge_ratio: f64,
}

impl Search {
    pub(super) fn new(domain: Domain) -> Self {
        let mut search = Self { domain, rungs: Vec::new(), tried: Vec::new(), is_paused: false, edge_ratio: 1.0 };
        search.rungs = match domain {
            Domain::Whole(least, most) => (least..=most).rev().map(f64::from).collect(),
            Domain::Span { least, most, .. } => {
                let below = std::iter::successors(Some(most), |rung| Some(rung / RUNG_RATIO));
                below.take_while(|&rung| rung > least).chain([least]).map(|rung| search.round(rung)).collect()
            }
        };
        search.rungs.dedup();
        search
    }

    /// How much of the ladder has been climbed, from 0 to 1.
    pub(super) fn progress(&self) -> f64 {
        self.tried.len() as f64 / (self.tried.len() + self.rungs.len() + 1) as f64
    }

    pub(super) fn next_value(&mut self) -> Option<f64> {
        let climbs = !self.is_paused || self.is_open();
        self.rungs.pop_if(|_| climbs).or_else(|| self.next_edge())
    }

    pub(super) fn record(&mut self, value: f64, passed: bool) {
        self.tried.retain(|&(tried, _)| tried != value);
        self.tried.insert(self.tried.partition_point(|&(tried, _)| tried < value), (value, passed));
    }

    /// From now on it tries no rung that the answer does not need.
    pub(super) fn pause(&mut self) {
        self.is_paused = true;
    }

    pub(super) fn leave_edges_within(&mut self, ratio: f64) {
        self.edge_ratio = ratio;
    }

    /// Whether some lower value failed, although a still lower one passed.
    pub(super) fn is_past_an_edge(&self, value: f64) -> bool {
        self.tried.windows(2).any(|pair| pair[0].1 && !pair[1].1 && pair[1].0 < value)
    }

    /// Leaves the rest of the ladder untried, and returns whether there was any.
    pub(super) fn stop(&mut self) -> bool {
        !std::mem::take(&mut self.rungs).is_empty()
    }

    /// Whether higher rungs could still change the answer.
    pub(super) fn is_open(&self) -> bool {
        match self.domain {
            Domain::Whole(..) => self.best().is_none(),
            Domain::Span { .. } => self.best().is_none_or(|best| best == self.searched()[1]),
        }
    }

    /// Goes on with values of fewer digits. Those that passed are rounded down, and an answer must be confirmed anew.
    pub(super) fn coarsen(&mut self, fewer: usize) {
        if let Domain::Span { digits, .. } = &mut self.domain {
            *digits = fewer;
        }
        let passed: Vec<_> =
            self.tried.iter().filter(|(_, passed)| *passed).map(|&(value, _)| self.round(value)).collect();
        self.tried.retain(|(_, passed)| !passed);
        passed.into_iter().for_each(|value| self.record(value, true));
    }

    pub(super) fn best(&self) -> Option<f64> {
        let [least, most] = *self.ranges(true).first()?;
        Some(if matches!(self.domain, Domain::Whole(..)) { least } else { most })
    }

    /// The least and the greatest value tried.
    pub(super) fn searched(&self) -> [f64; 2] {
        [self.tried.first(), self.tried.last()].map(|end| end.map_or(0.0, |&(value, _)| value))
    }

    /// Each stretch of tried values with this result, from its least to its greatest.
    pub(super) fn ranges(&self, passed: bool) -> Vec<[f64; 2]> {
        let stretches = self.tried.chunk_by(|a, b| a.1 == b.1).filter(|stretch| stretch[0].1 == passed);
        stretches.map(|stretch| [stretch[0].0, stretch[stretch.len() - 1].0]).collect()
    }

    fn next_edge(&self) -> Option<f64> {
        let edges = self.tried.windows(2).filter(|pair| pair[0].1 != pair[1].1).map(|pair| (pair[0].0, pair[1].0));
        edges
            .filter(|(low, high)| matches!(self.domain, Domain::Span { .. }) && *high > self.edge_ratio * low)
            .find_map(|(low, high)| {
                let middles = [low.midpoint(high), high * (1.0 - 1e-6)].map(|middle| self.round(middle));
                middles.into_iter().find(|&middle| low < middle && middle < high)
            })
    }

    /// Down to the domain's digits, and to a whole number where its least is one.
    fn round(&self, value: f64) -> f64 {
        match self.domain {
            Domain::Span { least, digits, .. } if least < 1.0 => round_down(value, digits),
            Domain::Span { digits, .. } => round_down(value, digits).floor(),
            Domain::Whole(..) => value,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn run(search: &mut Search, passes: impl Fn(f64) -> bool) {
        while let Some(value) = search.next_value() {
            search.record(value, passes(value));
        }
    }

    #[test]
    fn whole_numbers_are_all_tried() {
        let mut search = Search::new(Domain::Whole(1, 10));
        run(&mut search, |n| [3.0, 4.0, 7.0].contains(&n));
        assert_eq!((search.best(), search.ranges(true)), (Some(3.0), vec![[3.0, 4.0], [7.0, 7.0]]));
    }

    #[test]
    fn an_island_beyond_the_first_edge_is_found_but_is_not_the_answer() {
        let mut search = Search::new(Domain::Span { least: 1.0, most: 1e4, digits: 2 });
        run(&mut search, |value| value <= 12.5 || (100.0..=150.0).contains(&value));
        assert_eq!((search.best(), search.ranges(true)), (Some(12.0), vec![[1.0, 12.0], [100.0, 150.0]]));
    }

    #[test]
    fn a_rough_edge_errs_on_the_safe_side() {
        let mut search = Search::new(Domain::Span { least: 10.0, most: 1e4, digits: 3 });
        search.leave_edges_within(1.15);
        run(&mut search, |value| value <= 4_367.0);
        assert!((4_367.0 / 1.15..4_360.0).contains(&search.best().unwrap()));
    }

    #[test]
    fn fewer_digits_round_the_answer_down() {
        let mut search = Search::new(Domain::Span { least: 10.0, most: 1e4, digits: 3 });
        run(&mut search, |value| value <= 4_367.0);
        assert_eq!(search.best(), Some(4_360.0));
        search.coarsen(2);
        run(&mut search, |value| value <= 4_367.0);
        assert_eq!(search.best(), Some(4_300.0));
    }
}

//! Finds which values of one knob pass, without assuming that more is better.

use pghorizon_analysis::words::significant;

/// The values that a search may try.
#[derive(Clone, Copy, Debug)]
pub(super) enum Domain {
    /// Every whole number from one to the other.
    Whole(u32, u32),
    /// Numbers of three significant digits between the two: a ladder of equal ratios, then each edge narrowed down.
    Span(f64, f64),
}

/// Neighbouring rungs of a span's ladder differ by at most this factor.
const RUNG_RATIO: f64 = 1.4;

/// A search that is asked for the next value to try, and told how it went.
pub(super) struct Search {
    rungs: Vec<f64>,
    narrows: bool,
    /// In rising order of value.
    tried: Vec<(f64, bool)>,
    /// Whether to stop at the first value that passes, coming from the end that is wanted.
    hurried: bool,
    wants_most: bool,
}

impl Search {
    pub fn new(domain: Domain, wants_most: bool, hurried: bool) -> Self {
        let mut rungs: Vec<f64> = match domain {
            Domain::Whole(least, most) => (least..=most).map(f64::from).collect(),
            Domain::Span(least, most) => {
                let below = std::iter::successors(Some(most), |rung| Some(rung / RUNG_RATIO));
                let mut rungs: Vec<_> = below.take_while(|&rung| rung > least).chain([least]).collect();
                rungs.reverse();
                rungs.into_iter().map(|rung| significant(rung, 3)).collect()
            }
        };
        rungs.dedup();
        // They are taken from the back.
        if !wants_most {
            rungs.reverse();
        }
        Self { rungs, narrows: matches!(domain, Domain::Span(..)), tried: Vec::new(), hurried, wants_most }
    }

    /// Roughly how many values it will try in all.
    pub fn expected(&self) -> usize {
        self.tried.len() + self.rungs.len() + if self.narrows { 6 } else { 0 }
    }

    pub fn next_value(&mut self) -> Option<f64> {
        let found = self.hurried && self.best().is_some();
        (!found).then(|| self.rungs.pop()).flatten().or_else(|| self.next_edge())
    }

    fn next_edge(&self) -> Option<f64> {
        let edges = self.tried.windows(2).filter(|pair| self.narrows && pair[0].1 != pair[1].1);
        edges
            .map(|pair| (pair[0].0, significant(pair[0].0.midpoint(pair[1].0), 3), pair[1].0))
            .find_map(|(low, middle, high)| (low < middle && middle < high && high > 1.005 * low).then_some(middle))
    }

    pub fn record(&mut self, value: f64, passed: bool) {
        self.tried.insert(self.tried.partition_point(|&(tried, _)| tried < value), (value, passed));
    }

    pub fn best(&self) -> Option<f64> {
        let mut passing = self.tried.iter().filter(|(_, passed)| *passed).map(|&(value, _)| value);
        if self.wants_most { passing.next_back() } else { passing.next() }
    }

    /// Each stretch of tried values with this result, from its least to its greatest.
    pub fn ranges(&self, passed: bool) -> Vec<[f64; 2]> {
        let stretches = self.tried.chunk_by(|a, b| a.1 == b.1).filter(|stretch| stretch[0].1 == passed);
        stretches.map(|stretch| [stretch[0].0, stretch[stretch.len() - 1].0]).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn run(mut search: Search, passes: impl Fn(f64) -> bool) -> Search {
        while let Some(value) = search.next_value() {
            search.record(value, passes(value));
        }
        search
    }

    #[test]
    fn whole_numbers_are_all_tried() {
        let search = run(Search::new(Domain::Whole(1, 10), false, false), |n| [3.0, 4.0, 7.0].contains(&n));
        assert_eq!((search.best(), search.ranges(true)), (Some(3.0), vec![[3.0, 4.0], [7.0, 7.0]]));
    }

    #[test]
    fn a_span_finds_an_island_beyond_the_first_edge() {
        let passes = |value: f64| value <= 12.0 || (100.0..=150.0).contains(&value);
        for hurried in [false, true] {
            assert_eq!(run(Search::new(Domain::Span(1.0, 1e4), true, hurried), passes).best(), Some(150.0));
        }
        let search = run(Search::new(Domain::Span(1.0, 1e4), true, false), passes);
        assert_eq!(search.ranges(true), [[1.0, 12.0], [100.0, 150.0]]);
    }
}

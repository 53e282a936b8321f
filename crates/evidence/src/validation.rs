//! The whole evidence against the model: every point, the bounds on groups of points, and the known misses.

use std::sync::LazyLock;

use serde::Deserialize;

use crate::figure::Figure;
use crate::study::read;
use crate::{Outcome, Role, Status, Value, presets, studies};

const MOST_KNOWN_MISSES: f64 = 5.0;

#[derive(Clone, Debug, Default)]
pub struct Validation {
    pub outcomes: Vec<Outcome>,
}

/// A statistic over a group of points, with its bound if it has one.
#[derive(Clone, Debug)]
pub struct Criterion {
    pub label: String,
    pub points: usize,
    /// A fraction, or a count of points.
    pub value: f64,
    pub is_count: bool,
    pub at_most: Option<f64>,
    pub at_least: Option<f64>,
}

impl Criterion {
    /// A bound on a group with no points does not hold: nothing was checked.
    pub fn holds(&self) -> bool {
        let is_within =
            self.at_most.is_none_or(|most| self.value <= most) && self.at_least.is_none_or(|least| self.value >= least);
        is_within && (self.points > 0 || self.bound().is_none())
    }

    /// In words, if it has one.
    pub fn bound(&self) -> Option<String> {
        let least = self.at_least.map(|least| format!("at least {}", self.show(least)));
        self.at_most.map(|most| format!("at most {}", self.show(most))).or(least)
    }

    fn new(label: impl Into<String>, points: usize, value: f64) -> Self {
        Self { label: label.into(), points, value, is_count: false, at_most: None, at_least: None }
    }

    /// Writes its value or its bound.
    pub fn show(&self, value: f64) -> String {
        if self.is_count { format!("{value}") } else { format!("{:.1}%", 100.0 * value) }
    }
}

impl Validation {
    /// Judges every case.
    pub fn run() -> Self {
        Self { outcomes: presets().flat_map(|preset| preset.judge()).collect() }
    }

    /// The first two are the headline.
    pub fn criteria(&self) -> Vec<Criterion> {
        let published = || {
            self.outcomes
                .iter()
                .filter(|it| studies().iter().any(|study| study.name == it.study && study.is_published()))
        };
        let tps = |role, is_repeat: Option<bool>| {
            errors(
                published()
                    .filter(move |it| is_tps(it) && it.role == role && is_repeat.is_none_or(|own| own == it.is_repeat)),
            )
        };
        let syncs = |role| errors(published().filter(move |it| it.figure == Figure::SyncS && it.role == role));
        let of_study = |study: &'static str| errors(self.outcomes.iter().filter(move |it| it.study == study));
        let (median, worst, decile) = (("median", 0.5), ("worst", 1.0), ("9th decile", 0.9));
        let groups = [
            ("Published TPS, check, distinct", tps(Role::Check, Some(false)), [(median, None), (worst, Some(0.1))]),
            (
                "Published TPS, check, repeats of fit",
                tps(Role::Check, Some(true)),
                [(median, None), (worst, Some(0.1))],
            ),
            ("Published TPS, check", tps(Role::Check, None), [(median, Some(0.03)), (worst, Some(0.1))]),
            ("Published TPS, fit", tps(Role::Fit, None), [(median, None), (worst, None)]),
            ("Published sync times, check", syncs(Role::Check), [(median, Some(0.08)), (decile, Some(0.2))]),
            ("Published sync times, fit", syncs(Role::Fit), [(median, None), (decile, None)]),
            ("Recorded WAL", of_study("recorded-wal"), [(median, Some(0.08)), (worst, None)]),
            ("Recorded synchronous commits", of_study("recorded-commit"), [(median, Some(0.08)), (worst, None)]),
        ];
        let of_errors = groups.iter().flat_map(|(group, errors, ranks)| {
            ranks.map(|((rank, share), at_most)| Criterion {
                at_most,
                ..Criterion::new(format!("{group}: {rank} error"), errors.len(), quantile(errors, share))
            })
        });
        of_errors.chain(self.of_bands(published().collect())).chain(self.of_misses()).collect()
    }

    pub fn passes(&self) -> bool {
        self.criteria().iter().all(Criterion::holds)
    }

    fn of_bands(&self, published: Vec<&Outcome>) -> [Criterion; 3] {
        let held = |label, outcomes: Vec<&Outcome>| {
            let verdicts: Vec<bool> = outcomes.into_iter().filter_map(Outcome::is_in_band).collect();
            let share = verdicts.iter().filter(|is_in| **is_in).count() as f64 / verdicts.len().max(1) as f64;
            Criterion { at_least: Some(0.7), ..Criterion::new(label, verdicts.len(), share) }
        };
        let half_width = |it: &Outcome| match (it.band?, it.predicted?) {
            ([low, high], Value::Number(own)) => Some((high - low) / 2.0 / own),
            _ => None,
        };
        let mut widths: Vec<f64> = self.outcomes.iter().filter(|it| is_tps(it)).filter_map(half_width).collect();
        widths.sort_by(f64::total_cmp);
        [
            held("Bands that hold a distinct published TPS", published.into_iter().filter(|it| is_tps(it)).collect()),
            held("Bands that hold any distinct check point", self.outcomes.iter().collect()),
            Criterion {
                at_most: Some(0.15),
                ..Criterion::new("Bands on distinct TPS: median half-width", widths.len(), quantile(&widths, 0.5))
            },
        ]
    }

    fn of_misses(&self) -> [Criterion; 4] {
        let count = |label: &str, at_most, is_one: &dyn Fn(&Outcome) -> bool| {
            let misses = self.outcomes.iter().filter(|outcome| is_one(outcome)).count();
            Criterion { is_count: true, at_most, ..Criterion::new(label, self.outcomes.len(), misses as f64) }
        };
        let is_known = |it: &Outcome| matches!(it.status, Status::KnownMiss(_));
        let is_bounded = |it: &Outcome| is_known(it) && it.role != Role::Context;
        let is_capped = |it: &Outcome| it.breaks_its_bound() || it.is_bound_by_its_error();
        [
            count("Known misses", Some(MOST_KNOWN_MISSES), &|it| is_bounded(it) && is_capped(it)),
            count("Known misses that meet a threshold, but are over 25% out", None, &|it| {
                is_bounded(it) && !is_capped(it)
            }),
            count("Known misses among context points", None, &|it| is_known(it) && it.role == Role::Context),
            count("Other misses", Some(0.0), &|it| it.status == Status::Miss),
        ]
    }
}

fn is_tps(outcome: &Outcome) -> bool {
    matches!(outcome.figure, Figure::PublisherTps | Figure::SubscriberTps)
}

/// From least to greatest. An event that was predicted never to happen counts as an error of 100%.
fn errors<'a>(outcomes: impl Iterator<Item = &'a Outcome>) -> Vec<f64> {
    let mut errors: Vec<f64> = outcomes.map(|outcome| outcome.error().map_or(1.0, f64::abs)).collect();
    errors.sort_by(f64::total_cmp);
    errors
}

/// The least value that `share` of the sorted values do not exceed, or between two where that is a tie.
fn quantile(sorted: &[f64], share: f64) -> f64 {
    let rank = share * sorted.len() as f64;
    let at = |rank: f64| sorted.get((rank as usize).min(sorted.len()).wrapping_sub(1)).copied().unwrap_or(0.0);
    at(rank.ceil()).midpoint(at(rank.floor() + 1.0))
}

pub(crate) fn known_cause(case: &str, label: &str) -> Option<&'static str> {
    #[derive(Deserialize)]
    struct File {
        miss: Vec<KnownMiss>,
    }
    #[derive(Deserialize)]
    struct KnownMiss {
        case: String,
        point: String,
        cause: String,
    }
    static FILE: LazyLock<File> = LazyLock::new(|| read(include_str!("../data/known-misses.toml")));
    FILE.miss.iter().find(|miss| miss.case == case && miss.point == label).map(|miss| miss.cause.as_str())
}

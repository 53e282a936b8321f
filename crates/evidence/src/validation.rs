//! The whole evidence against the model: every point, the bounds on groups of points, and the known misses.

use std::sync::LazyLock;

use serde::Deserialize;

use crate::figure::Figure;
use crate::study::read;
use crate::{Outcome, Role, Status, presets, studies};

const MOST_KNOWN_MISSES: f64 = 5.0;

#[derive(Clone, Debug, Default)]
pub struct Validation {
    pub outcomes: Vec<Outcome>,
}

/// A figure over a group of points.
#[derive(Clone, Debug)]
pub struct Criterion {
    pub label: String,
    pub points: usize,
    /// An error as a fraction, or a count of points.
    pub value: f64,
    pub is_count: bool,
    pub at_most: Option<f64>,
}

impl Criterion {
    /// A bound on a group with no points does not hold: nothing was checked.
    pub fn holds(&self) -> bool {
        self.at_most.is_none_or(|most| self.points > 0 && self.value <= most)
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

    pub fn criteria(&self) -> Vec<Criterion> {
        let tps: &[Figure] = &[Figure::PublisherTps, Figure::SubscriberTps];
        let groups = [
            ("Published TPS", tps, [("median", 0.5, 0.03), ("worst", 1.0, 0.1)]),
            ("Published sync times", &[Figure::SyncS], [("median", 0.5, 0.08), ("9th decile", 0.9, 0.2)]),
        ];
        let mut criteria = Vec::new();
        for (group, figures, ranks) in groups {
            for role in [Role::Check, Role::Fit] {
                let errors = self.published_errors(figures, role);
                criteria.extend(ranks.map(|(rank, share, most)| Criterion {
                    label: format!("{group}, {}: {rank} error", role.name()),
                    points: errors.len(),
                    value: quantile(&errors, share),
                    is_count: false,
                    at_most: (role == Role::Check).then_some(most),
                }));
            }
        }
        let count = |label: &str, most: f64, is_one: fn(Status) -> bool| Criterion {
            label: label.to_owned(),
            points: self.outcomes.iter().filter(|outcome| outcome.status != Status::Shown).count(),
            value: self.outcomes.iter().filter(|outcome| is_one(outcome.status)).count() as f64,
            is_count: true,
            at_most: Some(most),
        };
        criteria.push(count("Known misses", MOST_KNOWN_MISSES, |status| matches!(status, Status::KnownMiss(_))));
        criteria.push(count("Other misses", 0.0, |status| status == Status::Miss));
        criteria
    }

    pub fn passes(&self) -> bool {
        self.criteria().iter().all(Criterion::holds)
    }

    /// From least to greatest. A figure that never came is wrong by all of it.
    fn published_errors(&self, figures: &[Figure], role: Role) -> Vec<f64> {
        let is_published = |name| studies().iter().any(|study| study.name == name && study.is_published());
        let outcomes =
            self.outcomes.iter().filter(|it| it.role == role && figures.contains(&it.figure) && is_published(it.study));
        let mut errors: Vec<f64> = outcomes.map(|outcome| outcome.error().map_or(1.0, f64::abs)).collect();
        errors.sort_by(f64::total_cmp);
        errors
    }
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

//! Who holds a node's xmin horizon (`procarray.c`, `ComputeXidHorizons`).
//!
//! An xid is named by the time at which it was handed out, so the age of an xmin is a subtraction.

use crate::output::Holder;

/// A horizon either stands or moves with the clock. Below this share of the clock's speed it counts as standing.
const STANDING_SPEED: f64 = 0.5;

/// What one holder does to the horizon during a step.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Hold {
    from_s: f64,
    max_age_s: f64,
}

impl Hold {
    pub(crate) fn pinned(at_s: f64) -> Self {
        Self { from_s: at_s, max_age_s: f64::INFINITY }
    }

    /// The mean of a sawtooth that is too fine to follow.
    pub(crate) fn trailing(from_s: f64, age_s: f64) -> Self {
        Self { from_s, max_age_s: age_s }
    }

    /// Its xmin at a time.
    pub(crate) fn at(self, t_s: f64) -> f64 {
        self.from_s.max(t_s - self.max_age_s)
    }

    pub(crate) fn not_before(self, t_s: f64) -> Self {
        Self { from_s: self.from_s.max(t_s), ..self }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Horizon {
    holds: Vec<(Holder, Hold)>,
    /// Versions from before this may be gone, so a holder that arrives later cannot bring them back.
    cleaned_s: f64,
}

impl Horizon {
    /// As a run starts, when it has been held for `age_s` already.
    pub(crate) fn opening(age_s: f64) -> Self {
        let cleaned_s = 0.0 - age_s;
        Self { holds: Vec::from_iter((age_s > 0.0).then_some((Holder::Snapshot, Hold::pinned(cleaned_s)))), cleaned_s }
    }

    /// Begins a step, whose holders are then added.
    pub(crate) fn release_all(&mut self, now_s: f64) {
        self.cleaned_s = self.at(now_s);
        self.holds.clear();
    }

    pub(crate) fn add(&mut self, holder: Holder, hold: Hold) {
        self.holds.push((holder, hold));
    }

    /// The xmin at a time within the step.
    pub(crate) fn at(&self, t_s: f64) -> f64 {
        self.holds.iter().map(|(_, hold)| hold.at(t_s)).fold(t_s, f64::min).max(self.cleaned_s)
    }

    /// The oldest xmin among some of the holders.
    pub(crate) fn held_by(&self, is_wanted: impl Fn(Holder) -> bool, t_s: f64) -> Option<f64> {
        self.holds.iter().filter(|(holder, _)| is_wanted(*holder)).map(|(_, hold)| hold.at(t_s)).reduce(f64::min)
    }

    /// Whether dead versions pile up between these times.
    pub(crate) fn stands(&self, from_s: f64, to_s: f64) -> bool {
        self.at(to_s) - self.at(from_s) < STANDING_SPEED * (to_s - from_s)
    }

    /// The oldest holder at the start of a step and at its end, each with the time from which it is the oldest.
    pub(crate) fn oldest_holders(&self, from_s: f64, to_s: f64) -> [(f64, Option<Holder>); 2] {
        let oldest = |t_s: f64| {
            let holding = self.holds.iter().filter(|(_, hold)| hold.at(to_s) < to_s);
            holding.min_by(|(one, a), (other, b)| a.at(t_s).total_cmp(&b.at(t_s)).then(other.cmp(one)))
        };
        let (Some((first, overtaken)), Some((last, hold))) = (oldest(from_s), oldest(to_s)) else {
            return [(from_s, None); 2];
        };
        // Only a hold that trails the clock can be overtaken, once the other is as old as it ever gets.
        let overtaken_s = (hold.at(to_s) + overtaken.max_age_s).clamp(from_s, to_s);
        [(from_s, Some(*first)), (overtaken_s, Some(*last))]
    }
}

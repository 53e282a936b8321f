//! Who holds a node's xmin horizon (`procarray.c`, `ComputeXidHorizons`).
//!
//! An xid is named by the time at which it was handed out.

/// What one holder does to the horizon during a step.
#[derive(Clone, Copy, Debug)]
pub struct Hold {
    from_s: f64,
    max_age_s: f64,
}

impl Hold {
    pub fn pinned(at_s: f64) -> Self {
        Self { from_s: at_s, max_age_s: f64::INFINITY }
    }

    /// The mean of a sawtooth that is too fine to follow.
    pub fn trailing(from_s: f64, age_s: f64) -> Self {
        Self { from_s, max_age_s: age_s }
    }

    pub fn at(self, t_s: f64) -> f64 {
        self.from_s.max(t_s - self.max_age_s)
    }

    pub fn not_before(self, t_s: f64) -> Self {
        Self { from_s: self.from_s.max(t_s), ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holder {
    ConflictSlot,
    Feedback,
    Snapshot,
    Copy,
}

#[derive(Clone, Debug, Default)]
pub struct Horizon {
    holds: Vec<(Holder, Hold)>,
    /// Versions from before this may be gone, so a holder that arrives later cannot bring them back.
    cleaned_s: f64,
}

impl Horizon {
    /// Begins a step, whose holders are then added.
    pub fn release_all(&mut self, now_s: f64) {
        self.cleaned_s = self.at(now_s);
        self.holds.clear();
    }

    pub fn add(&mut self, holder: Holder, hold: Hold) {
        self.holds.push((holder, hold));
    }

    pub fn at(&self, t_s: f64) -> f64 {
        self.holds.iter().map(|(_, hold)| hold.at(t_s)).fold(t_s, f64::min).max(self.cleaned_s)
    }

    pub fn held_by(&self, holder: Holder, t_s: f64) -> Option<f64> {
        self.holds.iter().filter(|(other, _)| *other == holder).map(|(_, hold)| hold.at(t_s)).reduce(f64::min)
    }

    /// Whether dead versions pile up between these times.
    pub fn stands(&self, from_s: f64, to_s: f64) -> bool {
        self.at(to_s) - self.at(from_s) < 0.5 * (to_s - from_s)
    }
}

/// Whether a sawtooth has repeated so often since the last disturbance that its mean may stand for it.
pub fn is_too_fine(period_s: f64, calm_s: f64) -> bool {
    const TEETH_TO_SHOW: f64 = 500.0;
    period_s < 1.0_f64.max(calm_s / TEETH_TO_SHOW)
}

//! The one table of what is next due. It is filled from scratch in every step, so no entry can be left over.

/// A tenth of the shortest round of retention, which is the quickest thing that the model follows.
pub(crate) const SHORTEST_STEP_S: f64 = 0.01;

/// What can end a step.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Timer {
    /// The step is as long as accuracy allows, or the run ends.
    Accuracy,
    Event,
    TransactionEnd,
    Autovacuum,
    /// A standby reports its xmin.
    Feedback,
    /// A standby's query, outage or backlog ends.
    Replay,
    /// An apply worker's fault ends, or the launcher tries it again.
    Worker,
    TableSync,
    /// A disk fills, xids run out, or a slot passes one of its limits.
    Limit,
    /// A checkpoint ends that may invalidate a slot.
    Checkpoint,
    /// Apply gets to the end of its backlog, or of a big transaction.
    Applied,
    /// A round of retention moves the conflict slot, stops or resumes.
    Round,
}

#[derive(Clone, Debug)]
pub(crate) struct Timers {
    now_s: f64,
    /// As `Options::step_scale`.
    step_scale: f64,
    /// The earliest of each kind.
    due_s: [f64; Timer::Round as usize + 1],
}

impl Timers {
    pub(crate) fn new(now_s: f64, step_scale: f64) -> Self {
        Self { now_s, step_scale, due_s: [f64::INFINITY; _] }
    }

    /// For a time that is known exactly. One that has come already is ignored.
    pub(crate) fn set(&mut self, timer: Timer, t_s: f64) {
        if t_s > self.now_s {
            self.due_s[timer as usize] = self.due_s[timer as usize].min(t_s);
        }
    }

    /// For a time that follows from the present rates. It never makes a step shorter than the shortest, or a run could
    /// creep towards it for ever.
    pub(crate) fn expect(&mut self, timer: Timer, t_s: f64) {
        self.expect_within(timer, t_s, 0.0);
    }

    /// The same, for something that need not be noticed within `patience_s` from now.
    pub(crate) fn expect_within(&mut self, timer: Timer, t_s: f64, patience_s: f64) {
        self.set(timer, t_s.max(self.now_s + self.step_scale * SHORTEST_STEP_S.max(patience_s)));
    }

    pub(crate) fn now_s(&self) -> f64 {
        self.now_s
    }

    pub(crate) fn next_s(&self) -> f64 {
        self.due_s.into_iter().fold(f64::INFINITY, f64::min)
    }
}

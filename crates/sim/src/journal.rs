//! The time, and what has happened so far.

use crate::output::{Kind, Occurrence, Round, Subject, TableSync};

/// A sawtooth with a shorter period than this is finer than a chart's readings.
const FINEST_PERIOD_S: f64 = 1.0;
/// A chart cannot tell more than this many teeth of a sawtooth apart.
const MOST_TEETH: f64 = 500.0;

#[derive(Clone, Debug, Default)]
pub(crate) struct Journal {
    now_s: f64,
    /// The last time at which rates may have jumped. Steps start short again from there.
    disturbed_s: f64,
    /// A forecast may skip over anything shorter than this. It is 0 in a run whose readings are kept.
    blur_s: f64,
    averages_sawteeth: bool,
    occurrences: Vec<Occurrence>,
    table_syncs: Vec<TableSync>,
    rounds: Vec<(Subject, Round)>,
}

impl Journal {
    pub(crate) fn new(averages_sawteeth: bool) -> Self {
        Self { averages_sawteeth, ..Self::default() }
    }

    pub(crate) fn now_s(&self) -> f64 {
        self.now_s
    }

    pub(crate) fn advance(&mut self, to_s: f64) {
        self.now_s = to_s;
    }

    pub(crate) fn blur_s(&self) -> f64 {
        self.blur_s
    }

    pub(crate) fn set_blur_s(&mut self, blur_s: f64) {
        self.blur_s = blur_s;
    }

    /// Logs what happens now.
    pub(crate) fn note(&mut self, subject: Subject, kind: Kind) {
        self.occurrences.push(Occurrence { t_s: self.now_s, subject, kind });
        if !matches!(kind, Kind::Starved(_) | Kind::QueryCancelled) {
            self.disturb();
        }
    }

    /// Logs what happens within the step that is about to be taken.
    pub(crate) fn note_at(&mut self, t_s: f64, subject: Subject, kind: Kind) {
        let place = self.occurrences.partition_point(|earlier| earlier.t_s <= t_s);
        self.occurrences.insert(place, Occurrence { t_s, subject, kind });
    }

    /// Keeps a round, in place of `record` if that is the same one at an earlier time.
    pub(crate) fn note_round(&mut self, record: &mut Option<usize>, subject: Subject, round: Round) {
        let is_same = |kept: Round| kept.picked_s == round.picked_s && kept.outcome.is_none();
        if let Some(place) = record.filter(|&place| is_same(self.rounds[place].1)) {
            self.rounds[place].1 = round;
        } else if self.rounds.len() < Round::MOST_KEPT {
            *record = Some(self.rounds.len());
            self.rounds.push((subject, round));
        }
    }

    /// For a change that no server logs.
    pub(crate) fn disturb(&mut self) {
        self.disturb_at(self.now_s);
    }

    pub(crate) fn disturb_at(&mut self, t_s: f64) {
        self.disturbed_s = self.disturbed_s.max(t_s);
    }

    pub(crate) fn undisturbed_for_s(&self) -> f64 {
        self.now_s - self.disturbed_s
    }

    /// Whether a sawtooth has repeated so often since the last disturbance that its mean may replace it.
    pub(crate) fn is_too_fine(&self, period_s: f64) -> bool {
        self.averages_sawteeth || period_s < FINEST_PERIOD_S.max(self.undisturbed_for_s() / MOST_TEETH).max(self.blur_s)
    }

    /// Returns the record's number, for [`Self::table_sync`].
    pub(crate) fn add_table_sync(&mut self, record: TableSync) -> usize {
        self.table_syncs.push(record);
        self.table_syncs.len() - 1
    }

    pub(crate) fn table_sync(&mut self, record: usize) -> &mut TableSync {
        &mut self.table_syncs[record]
    }

    pub(crate) fn table_syncs(&self) -> usize {
        self.table_syncs.len()
    }

    pub(crate) fn occurrences(&self) -> &[Occurrence] {
        &self.occurrences
    }

    pub(crate) fn close(mut self) -> (Vec<Occurrence>, Vec<TableSync>, Vec<(Subject, Round)>) {
        for record in &mut self.table_syncs {
            // A catch-up is booked ahead, for when the leader will be free.
            record.catch_up_started_s.take_if(|t_s| *t_s > self.now_s);
        }
        (self.occurrences, self.table_syncs, self.rounds)
    }
}

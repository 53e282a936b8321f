//! How far apart the WAL positions of one row are, from whichever LSNs and differences it has.

use crate::read::columns::{Column, Lsn};
use crate::read::row::{Amount, Row};
use crate::read::values;
use crate::reading::{FeedSample, SLOTS};

/// How far a consumer has got, best first.
const PROGRESS: [Lsn; 5] = [Lsn::Confirmed, Lsn::Replay, Lsn::Flush, Lsn::Write, Lsn::Sent];
const STAGES: [Lsn; 5] = [Lsn::Current, Lsn::Sent, Lsn::Write, Lsn::Flush, Lsn::Replay];

#[derive(Clone, Default)]
pub(crate) struct Positions {
    at: [Option<u64>; 7],
    /// Known distances: two positions, and the bytes from the second up to the first.
    between: Vec<(Lsn, Lsn, i128)>,
}

/// Joins a current LSN that was asked for by itself to the result before or after it.
#[derive(Default)]
pub(crate) struct Heads {
    /// A current LSN that no result has used yet.
    waiting: Option<u64>,
    is_taken: bool,
    /// The samples that lacked one, in this result and in the last, by their places in the reading.
    lacking: [Vec<(usize, Positions)>; 2],
}

impl Heads {
    pub(crate) fn take(&mut self) -> Option<u64> {
        self.is_taken = true;
        self.waiting
    }

    pub(crate) fn note_lack(&mut self, feed: usize, positions: Positions) {
        self.lacking[0].push((feed, positions));
    }

    pub(crate) fn offer(&mut self, head: u64, feeds: &mut [FeedSample]) {
        self.waiting = self.lacking[1].is_empty().then_some(head);
        for (feed, positions) in self.lacking[1].drain(..) {
            positions.measure(&mut feeds[feed], Some(head));
            feeds[feed].is_lower_bound = false;
        }
    }

    pub(crate) fn end_result(&mut self) {
        self.waiting.take_if(|_| std::mem::take(&mut self.is_taken));
        (self.is_taken, self.lacking[1]) = (false, std::mem::take(&mut self.lacking[0]));
    }
}

impl Positions {
    /// Also takes a lag that is a time, as the sample's own.
    pub(crate) fn of(row: &Row, sample: &mut FeedSample) -> Self {
        let mut positions = Self { at: Lsn::ALL.map(|lsn| row.get(Column::At(lsn), values::lsn)), between: Vec::new() };
        let of_lag = if sample.view == SLOTS { Lsn::Confirmed } else { Lsn::Replay };
        for field in row.fields() {
            let (newer, older) = match field.column() {
                Some(Column::Between(newer, older)) => (newer, older),
                Some(Column::Lag | Column::Size | Column::WalBytes) => (Lsn::Current, of_lag),
                Some(Column::WriteLag) => (Lsn::Current, Lsn::Write),
                Some(Column::FlushLag) => (Lsn::Current, Lsn::Flush),
                Some(Column::ReplayLag) => (Lsn::Current, Lsn::Replay),
                Some(Column::At(_)) => {
                    sample.lsns.extend(field.text().map(|lsn| (field.heading.to_string(), lsn.to_owned())));
                    continue;
                }
                _ => continue,
            };
            let (amount, heading) = (row.amount(field), &field.heading);
            if let Some(Amount::Bare(1.0..)) = amount.filter(|_| !matches!(field.column(), Some(Column::Between(..)))) {
                sample.is_lower_bound = true;
                row.doubt(format!(
                    "Column {heading} has no unit, and is assumed to be in bytes. Paste its SELECT too, to be sure."
                ));
            }
            match amount {
                Some(Amount::Seconds(lag_s)) => {
                    sample.replay_lag_s = Some(lag_s.max(sample.replay_lag_s.unwrap_or(0.0)))
                }
                Some(Amount::Bytes(bytes) | Amount::Bare(bytes)) => {
                    positions.between.push((newer, older, bytes as i128))
                }
                None => {}
            }
        }
        positions
    }

    pub(crate) fn at(&self, lsn: Lsn) -> Option<u64> {
        self.at[lsn as usize]
    }

    pub(crate) fn has_head(&self) -> bool {
        self.at(Lsn::Current).is_some() || self.between.iter().any(|&(newer, ..)| newer == Lsn::Current)
    }

    /// Fills in a sample's bytes. `head` stands for the current LSN where the row has none.
    pub(crate) fn measure(&self, sample: &mut FeedSample, head: Option<u64>) {
        let distances = self.distances(head.filter(|_| !self.has_head()));
        let bytes =
            |newer: Lsn, older: Lsn| Some(distances[newer as usize][older as usize]?.clamp(0, u64::MAX.into()) as u64);
        // A physical slot has only its `restart_lsn`.
        let physical = [Lsn::Restart].into_iter().filter(|_| sample.logical == Some(false));
        let progress = PROGRESS.into_iter().chain(physical);
        sample.position = progress.clone().find_map(|lsn| self.at(lsn));
        sample.behind_bytes = progress.clone().find_map(|lsn| bytes(Lsn::Current, lsn));
        sample.restart = self.at(Lsn::Restart);
        sample.retained_bytes = bytes(Lsn::Current, Lsn::Restart);
        sample.pinned_bytes = bytes(Lsn::Confirmed, Lsn::Restart);
        // A stage that was not selected counts with the next.
        let mut newer = Lsn::Current;
        for (stage_bytes, older) in sample.stage_bytes.iter_mut().zip(&STAGES[1..]) {
            *stage_bytes = bytes(newer, *older);
            newer = if stage_bytes.is_some() { *older } else { newer };
        }
    }

    /// The distance between every two positions, where it can be derived.
    fn distances(&self, head: Option<u64>) -> [[Option<i128>; 7]; 7] {
        let mut at = self.at;
        at[0] = at[0].or(head);
        let mut all = at.map(|newer| at.map(|older| Some(i128::from(newer?) - i128::from(older?))));
        for &(newer, older, bytes) in &self.between {
            all[newer as usize][older as usize].get_or_insert(bytes);
            all[older as usize][newer as usize].get_or_insert(-bytes);
        }
        for (via, newer, older) in (0..7 * 7 * 7).map(|at| (at / 49, at / 7 % 7, at % 7)) {
            all[newer][older] = all[newer][older].or_else(|| all[newer][via]?.checked_add(all[via][older]?));
        }
        all
    }
}

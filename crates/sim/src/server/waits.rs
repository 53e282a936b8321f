//! What a node's processes wait for besides a core: a page, a flush, and the answer of a synchronous standby.

use super::Answer;
use crate::demand::DiskDemand;
use crate::model::{CommitLevel, NodeSettings, Storage};
use crate::output::Awaited;

/// An asynchronous commit is flushed after one to three times `wal_writer_delay` (`XLogBackgroundFlush`), and mostly
/// within two.
pub(crate) const ASYNC_FLUSH_DELAYS: f64 = 1.5;
/// The load at which queueing synchronous commits keep apply. It is just under 1, so that the solver's error does not
/// build up a backlog.
const FULL_LOAD: f64 = 0.998;
/// Caps a wait, which would otherwise grow without end when something other than clients overloads the disk or apply.
const LONGEST_WAIT_S: f64 = 1e4;

/// A commit's wait for a flush that so many processes share. One that finds a flush under way waits for the next too.
pub(crate) fn shared_flush_s(flush_s: f64, flushers: f64, flushes_per_s: f64) -> f64 {
    flush_s * (1.0 + (1.0 - 1.0 / flushers.max(1.0)).min(flushes_per_s * flush_s))
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Waits {
    /// One read, with its time in the disk's queue.
    read_s: f64,
    flush_s: f64,
    reads_per_s: f64,
    remote: Remote,
    /// Behind earlier commits, where apply cannot take all that clients would send.
    queue_s: f64,
}

#[derive(Clone, Copy, Debug, Default)]
enum Remote {
    #[default]
    NotAsked,
    Answers(Answer),
    Silent,
}

/// The node's own writing clients.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Writers {
    /// Those that are inside a transaction, on average.
    pub busy: f64,
    /// The busy clients that set the throughput: all of them, except those that wait for row locks.
    pub pacing: f64,
    /// How many more could wait for a commit before throughput falls.
    pub spare: f64,
    pub commits_per_s: f64,
}

impl Waits {
    pub(crate) fn read_s(&self) -> f64 {
        self.read_s
    }

    pub(super) fn reads_per_s(&self) -> f64 {
        self.reads_per_s
    }

    pub(super) fn are_none(&self) -> bool {
        [self.read_s, self.flush_s, self.reads_per_s] == [0.0; 3] && matches!(self.remote, Remote::NotAsked)
    }

    /// A commit's wait for its own server's flush.
    pub(crate) fn flush_s(&self, level: CommitLevel) -> f64 {
        if level == CommitLevel::Off { 0.0 } else { self.flush_s }
    }

    /// Its further wait for other servers; `None` if it hangs.
    pub(crate) fn remote_s(&self, level: CommitLevel) -> Option<f64> {
        match self.remote {
            _ if level <= CommitLevel::Local => Some(0.0),
            Remote::NotAsked => Some(0.0),
            Remote::Answers(answer) => Some(answer.wait_s(level) + self.queue_s).filter(|wait_s| wait_s.is_finite()),
            Remote::Silent => None,
        }
    }

    pub(crate) fn awaited(&self, level: CommitLevel) -> Option<Awaited> {
        match (self.remote, self.remote_s(level)) {
            (_, None) => Some(Awaited::Nobody),
            (Remote::Answers(Answer { link, .. }), _) if level > CommitLevel::Local => {
                Some(if self.queue_s > 0.0 { Awaited::Queue(link) } else { Awaited::Answer(link) })
            }
            _ => None,
        }
    }

    /// Brings the disk's waits in line with what is asked of it. Returns the fraction by which they changed.
    pub(super) fn settle_disk(&mut self, demand: DiskDemand, storage: Storage) -> f64 {
        let queued_s = storage.iops.map_or(0.0, |iops| self.read_s * demand.reads_per_s / iops);
        let flush_s = shared_flush_s(storage.flush_latency_s, demand.flushers, demand.flushes_per_s);
        self.reads_per_s = demand.reads_per_s;
        moves(&mut self.read_s, storage.least_read_s().max(queued_s.min(LONGEST_WAIT_S)))
            .max(moves(&mut self.flush_s, flush_s))
    }

    /// The same for the `answer` of its synchronous standbys, which is `None` if too few are there. The queue goes
    /// `step` of the way.
    pub(super) fn settle_remote(
        &mut self,
        answer: Option<Answer>,
        writers: Writers,
        step: f64,
        settings: &NodeSettings,
    ) -> f64 {
        let level = settings.synchronous_commit;
        let before_s = self.remote_s(level);
        self.remote =
            settings.quorum.as_ref().map_or(Remote::NotAsked, |_| answer.map_or(Remote::Silent, Remote::Answers));
        self.queue_s = match answer.filter(|_| level > CommitLevel::Local && writers.commits_per_s > 0.0) {
            Some(Answer { load, .. }) => {
                let (load, latency_s) = (load / FULL_LOAD, writers.pacing / writers.commits_per_s);
                // With a fixed rate, throughput falls only once no client is spare.
                let clients = writers.pacing + if load > 1.0 && self.queue_s == 0.0 { writers.spare } else { 0.0 };
                (self.queue_s + step * (load * clients / writers.commits_per_s - latency_s)).clamp(0.0, LONGEST_WAIT_S)
            }
            None => 0.0,
        };
        match (before_s, self.remote_s(level)) {
            (Some(mut before_s), Some(now_s)) => moves(&mut before_s, now_s),
            (before_s, now_s) => f64::from(before_s != now_s),
        }
    }
}

/// Sets a wait, and returns the fraction by which it changed.
fn moves(wait_s: &mut f64, new_s: f64) -> f64 {
    let old_s = std::mem::replace(wait_s, new_s);
    if old_s == new_s { 0.0 } else { (new_s - old_s).abs() / new_s.max(old_s) }
}

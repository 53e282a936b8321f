//! Which of a node's standbys and subscriptions a commit waits for (`syncrep.c`, `SyncRepGetSyncRecPtr`).

use crate::model::{CommitLevel, Link, Member, Quorum};
use crate::order::sort_by;

/// How a standby or a subscription answers a commit.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Answer {
    pub link: Link,
    /// From the primary's flush until it hears of a write, of a flush and of apply. It is infinite for what is not
    /// coming.
    pub waits_s: [f64; 3],
    /// Incoming work divided by its capacity. Above 1, commits queue for it.
    pub load: f64,
}

impl Answer {
    /// The wait at a `synchronous_commit` level that involves other servers.
    pub(crate) fn wait_s(&self, level: CommitLevel) -> f64 {
        match level {
            CommitLevel::Off | CommitLevel::Local => 0.0,
            CommitLevel::RemoteWrite => self.waits_s[0],
            CommitLevel::On => self.waits_s[1],
            CommitLevel::RemoteApply => self.waits_s[2],
        }
    }

    /// The two as one, where both must answer.
    pub(crate) fn and(self, other: Self) -> Self {
        let rank = |it: &Self| (it.load.max(1.0), it.waits_s[1]);
        Self {
            link: if rank(&other) > rank(&self) { other.link } else { self.link },
            waits_s: std::array::from_fn(|level| self.waits_s[level].max(other.waits_s[level])),
            load: self.load.max(other.load),
        }
    }

    /// The answer of a whole quorum. `of` gives one member's answer, or `None` if it is not streaming; with too few,
    /// commits hang.
    pub(crate) fn of_quorum(quorum: &Quorum, level: CommitLevel, of: impl Fn(Member) -> Option<Self>) -> Option<Self> {
        let mut answers: Vec<_> = quorum.members.iter().filter_map(|&member| of(member)).collect();
        if quorum.is_any {
            // One that falls behind is no longer among the fastest.
            sort_by(&mut answers, |a, b| {
                a.load.max(1.0).total_cmp(&b.load.max(1.0)).then(a.wait_s(level).total_cmp(&b.wait_s(level)))
            });
        }
        answers.get(..quorum.count)?.iter().copied().reduce(Self::and)
    }
}

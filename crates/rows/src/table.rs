//! The versions of `t` on one node.

use crate::Row;

pub type Xid = u32;

/// Who wrote a transaction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Local,
    /// The apply worker of this part.
    Subscription(usize),
    /// A table sync worker, whose origin is dropped when the copy ends.
    InitialCopy,
}

/// A transaction, as `pg_xact_commit_timestamp_origin` would describe it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stamp {
    pub xid: Xid,
    pub origin: Origin,
    pub at_s: f64,
    /// The step during which it ran; `None` before step 0.
    pub step: Option<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Version {
    pub row: Row,
    pub xmin: Stamp,
    pub xmax: Option<Stamp>,
    /// Its transaction rolled back, so nobody ever saw it.
    pub aborted: bool,
}

impl Version {
    pub fn is_live(&self) -> bool {
        !self.aborted && self.xmax.is_none()
    }

    /// `HeapTupleSatisfiesVacuum` would say `HEAPTUPLE_DEAD`.
    pub fn is_removable(&self, horizon: Xid) -> bool {
        self.aborted || self.xmax.is_some_and(|xmax| xmax.xid < horizon)
    }
}

/// A live row that holds the key of a new one.
pub(crate) struct Clash {
    pub index: &'static str,
    /// As `(id)=(3)`.
    pub key: String,
    pub holder: Version,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Table {
    pub versions: Vec<Version>,
}

impl Table {
    pub(crate) fn live(&self, id: i64) -> Option<&Version> {
        self.versions.iter().rfind(|version| i64::from(version.row.id) == id && version.is_live())
    }

    /// The version goes into the heap before the unique indexes see it, so a clash leaves it there, to be rolled back.
    pub(crate) fn insert(&mut self, row: Row, stamp: Stamp) -> Result<(), Vec<Clash>> {
        let same_id = self.live(row.id.into()).map(|holder| ("t_pkey", format!("(id)=({})", row.id), holder));
        let same_u = row.u.and_then(|u| {
            let holder = self.versions.iter().find(|version| version.row.u == Some(u) && version.is_live())?;
            Some(("t_u_key", format!("(u)=({u})"), holder))
        });
        let clashes: Vec<_> = same_id
            .into_iter()
            .chain(same_u)
            .map(|(index, key, holder)| Clash { index, key, holder: holder.clone() })
            .collect();
        self.versions.push(Version { row, xmin: stamp, xmax: None, aborted: false });
        if clashes.is_empty() { Ok(()) } else { Err(clashes) }
    }

    pub(crate) fn delete(&mut self, id: i32, stamp: Stamp) {
        if let Some(version) = self.versions.iter_mut().rfind(|version| version.row.id == id && version.is_live()) {
            version.xmax = Some(stamp);
        }
    }

    pub(crate) fn roll_back(&mut self, xid: Xid) {
        for version in &mut self.versions {
            version.aborted |= version.xmin.xid == xid;
            version.xmax.take_if(|xmax| xmax.xid == xid);
        }
    }

    /// The latest committed removal of this key that is not behind `horizon` (`update_most_recent_deletion_info`).
    pub(crate) fn last_removal(&self, id: i32, horizon: Xid, running: Xid) -> Option<Stamp> {
        let removals = self.versions.iter().filter(|version| version.row.id == id).filter_map(|version| version.xmax);
        removals.filter(|xmax| xmax.xid >= horizon && xmax.xid != running).max_by_key(|xmax| xmax.xid)
    }

    /// Returns how many dead versions it removed, and how many it had to keep.
    pub(crate) fn vacuum(&mut self, horizon: Xid) -> (usize, usize) {
        let before = self.versions.len();
        self.versions.retain(|version| !version.is_removable(horizon));
        (before - self.versions.len(), self.versions.iter().filter(|version| !version.is_live()).count())
    }
}

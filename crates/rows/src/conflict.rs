//! The eight conflicts, and the log entry of each (`conflict.c`, `errdetail_apply_conflict`).

use crate::names::named;
use crate::{Change, Origin, Row, Stamp};

named!(ConflictType {
    InsertExists = "insert_exists",
    UpdateOriginDiffers = "update_origin_differs",
    UpdateExists = "update_exists",
    UpdateDeleted = "update_deleted",
    UpdateMissing = "update_missing",
    DeleteOriginDiffers = "delete_origin_differs",
    DeleteMissing = "delete_missing",
    MultipleUniqueConflicts = "multiple_unique_conflicts",
});

impl ConflictType {
    /// Whether it stops apply. The others are only logged.
    pub fn is_error(self) -> bool {
        matches!(self, Self::InsertExists | Self::UpdateExists | Self::MultipleUniqueConflicts)
    }

    pub(crate) fn level(self) -> &'static str {
        if self.is_error() { "ERROR" } else { "LOG" }
    }

    /// What happened and what PostgreSQL did about it, in plain words.
    pub fn meaning(self) -> &'static str {
        match self {
            Self::InsertExists => {
                "A local row already has this key. Apply is stuck until that row is removed or the transaction is \
                 skipped."
            }
            Self::UpdateOriginDiffers => {
                "Another origin last wrote this row. The update overwrites it, even if the local row is newer."
            }
            Self::UpdateExists => {
                "A local row already has the new key. Apply is stuck until that row is removed or the transaction is \
                 skipped."
            }
            Self::UpdateDeleted => {
                "The row was deleted here, and the log says when and by whom. The update is dropped."
            }
            Self::UpdateMissing => "The row is not here, and the server cannot tell why. The update is dropped.",
            Self::DeleteOriginDiffers => "Another origin last wrote this row. It is deleted anyway.",
            Self::DeleteMissing => "The row is not here. The delete is dropped.",
            Self::MultipleUniqueConflicts => {
                "Both unique keys are taken by local rows. Apply is stuck until they are free or the transaction is skipped."
            }
        }
    }
}

/// A local transaction that a remote change ran into.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Witness {
    pub stamp: Stamp,
    /// Its origin and commit time are unknown with `track_commit_timestamp` off, or before it commits.
    pub is_tracked: bool,
    pub row: Option<Row>,
    /// The unique index and the key.
    pub key: Option<(&'static str, String)>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Conflict {
    pub kind: ConflictType,
    /// The step whose write met the conflict.
    pub step: usize,
    pub(crate) change: Change,
    pub(crate) witnesses: Vec<Witness>,
}

impl Conflict {
    pub fn log_first_line(&self) -> String {
        format!("{}:  conflict detected on relation \"public.t\": conflict={}", self.kind.level(), self.kind.name())
    }

    /// For a dropped update: what someone who must decide whether to put the row back can know.
    pub fn put_back(&self) -> Option<&'static str> {
        let deleted_later = self.witnesses.first().is_some_and(|remover| remover.stamp.step > Some(self.step));
        match self.kind {
            ConflictType::UpdateMissing => Some(
                "Nobody can tell. If the row was deleted on purpose, putting it back undoes that. \
                 If it never arrived, leaving it out loses data.",
            ),
            ConflictType::UpdateDeleted if deleted_later => Some(
                "No, if the last write is to win. The delete committed after the update did, so the row stays deleted.",
            ),
            ConflictType::UpdateDeleted => Some(
                "Yes, if the last write is to win. The update committed after the delete did. PostgreSQL leaves that to you.",
            ),
            _ => None,
        }
    }

    /// The log's DETAIL, with times counted from the start of the history.
    pub fn log_detail(&self) -> String {
        self.detail(&|stamp| (stamp.xid.to_string(), format!("{:.3} s", stamp.at_s)))
    }

    /// The same with placeholders for xids and times, which differ on every real server.
    pub(crate) fn masked_detail(&self) -> String {
        self.detail(&|stamp| match (stamp.origin, stamp.step) {
            (Origin::Local, Some(step)) => (format!("<xid of step {step}>"), "<time>".into()),
            _ => ("<xid>".into(), "<time>".into()),
        })
    }

    fn detail(&self, show: &dyn Fn(Stamp) -> (String, String)) -> String {
        use ConflictType::*;
        let remote = match &self.change {
            Change::Insert(row) => format!("remote row {row}"),
            Change::Update { id, row, .. } => format!("remote row {row}, replica identity (id)=({id})"),
            Change::Delete { id } => format!("replica identity (id)=({id})"),
            Change::Truncate => String::new(),
        };
        let opening = match self.kind {
            InsertExists | UpdateExists | MultipleUniqueConflicts => Some("Could not apply remote change"),
            UpdateDeleted | UpdateMissing => Some("Could not find the row to be updated"),
            DeleteMissing => Some("Could not find the row to be deleted"),
            UpdateOriginDiffers | DeleteOriginDiffers => None,
        };
        let about = |witness: &Witness| {
            let by = witness.author(show(witness.stamp));
            let local = witness.row.as_ref().map(Row::to_string).unwrap_or_default();
            match (&witness.key, self.kind) {
                (Some((index, key)), _) => {
                    format!(
                        "Key already exists in unique index \"{index}\", modified {by}: key {key}, local row {local}."
                    )
                }
                (None, UpdateDeleted) => format!("The row to be updated was deleted {by}"),
                (None, kind) => {
                    let doing = if kind == UpdateOriginDiffers { "Updating" } else { "Deleting" };
                    format!("{doing} the row that was modified {by}: local row {local}, {remote}.")
                }
            }
        };
        let opening = opening.map(|opening| format!("{opening}: {remote}."));
        opening.into_iter().chain(self.witnesses.iter().map(about)).collect::<Vec<_>>().join("\n")
    }
}

impl Witness {
    fn author(&self, (xid, time): (String, String)) -> String {
        /// A subscription's origin is named after its OID, which we have to make up.
        const FIRST_OID: usize = 16_400;
        if !self.is_tracked {
            return format!("in transaction {xid}");
        }
        let different = if self.key.is_some() { "" } else { "a different " };
        let who = match self.stamp.origin {
            Origin::Local => "locally".into(),
            Origin::Subscription(part) => format!("by {different}origin \"pg_{}\"", FIRST_OID + part),
            Origin::InitialCopy => "by a non-existent origin".into(),
        };
        format!("{who} in transaction {xid} at {time}")
    }
}

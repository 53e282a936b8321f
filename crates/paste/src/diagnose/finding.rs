//! One thing that is wrong, or that the paste leaves open.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::reading::Evidence;
use crate::words::printable;

/// The most lines that one finding quotes.
const MAX_LINES: usize = 6;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub kind: Kind,
    pub severity: Severity,
    /// The slot, subscription, table, backend or setting that it is about.
    pub subject: String,
    pub text: String,
    /// What happens if nothing is done.
    pub outlook: Option<String>,
    /// In bytes, seconds, xids, rows or TPS, as their names say.
    pub figures: BTreeMap<String, f64>,
    /// The lines of the paste that show it.
    pub lines: Vec<String>,
    /// Whatever could lose data or stop a server is in it only as a comment.
    pub sql: String,
    /// Such as `the publisher`.
    pub run_on: String,
    /// Whether `sql` changes anything. If not, it confirms the finding or settles it.
    pub mends: bool,
    /// The drawback of the fix, whether that is `sql` itself or a statement in its comments.
    pub price: Option<String>,
}

/// From worst to least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    Problem,
    /// The paste cannot settle it.
    Unknown,
    /// Nothing is wrong now, but it is worth knowing.
    Note,
}

/// From worst to least, and a cause before its effects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    XidAge,
    CommitsHang,
    LostSlot,
    SlotNearlyLost,
    ApplyFailing,
    Shortage,
    CopyFailing,
    ApplyBlocked,
    SubscriptionDisabled,
    FailoverSlotsWait,
    StandbyLost,
    InactiveSlot,
    WalFillsDisk,
    ApplyStalled,
    FallingBehind,
    HorizonHolder,
    PinnedSlot,
    UnconfirmedSlot,
    Behind,
    DeadRows,
    RetentionStopped,
    ThroughputDecay,
    SenderTimeout,
    RecoveryConflict,
    MissingPublication,
    UnindexedIdentity,
    NoReplicaIdentity,
    SynchronousSubscriber,
    SettingTrap,
    Conflicts,
    InitialCopy,
    HarmlessSession,
    /// What the paste does not show.
    Unsettled,
}

/// Where SQL is to be run.
pub(super) const PUBLISHER: &str = "the publisher";
pub(super) const SUBSCRIBER: &str = "the subscriber";
pub(super) const PRIMARY: &str = "the primary";
pub(super) const SAME_SERVER: &str = "the same server";

impl Finding {
    pub(super) fn new(severity: Severity, kind: Kind, subject: &str, text: String) -> Self {
        let (outlook, figures, lines, sql, run_on, mends, price) = Default::default();
        let (subject, text) = (printable(subject), printable(&text));
        Self { kind, severity, subject, text, outlook, figures, lines, sql, run_on, mends, price }
    }

    pub(super) fn problem(kind: Kind, subject: &str, text: String) -> Self {
        Self::new(Severity::Problem, kind, subject, text)
    }

    pub(super) fn outlook(self, outlook: impl Into<String>) -> Self {
        Self { outlook: Some(printable(&outlook.into())), ..self }
    }

    pub(super) fn figure(mut self, name: &str, value: Option<f64>) -> Self {
        self.figures.extend(value.filter(|value| value.is_finite()).map(|value| (name.to_owned(), value)));
        self
    }

    pub(super) fn shown_by<'a>(mut self, evidence: impl IntoIterator<Item = &'a Evidence>) -> Self {
        for line in
            evidence.into_iter().filter(|it| !it.text.is_empty()).take(MAX_LINES).map(|it| printable(&it.to_string()))
        {
            self.lines.extend((self.lines.len() < MAX_LINES && !self.lines.contains(&line)).then_some(line));
        }
        self
    }

    pub(super) fn confirm(self, run_on: &str, sql: impl Into<String>) -> Self {
        Self { sql: sql.into(), run_on: printable(run_on), ..self }
    }

    pub(super) fn fix(self, run_on: &str, sql: String, price: &str) -> Self {
        Self { mends: true, price: Some(printable(price)), ..self.confirm(run_on, sql) }
    }

    /// Adds, as a comment, a fix that is too drastic to run unread. Names in `sql` are quoted, and so have no line
    /// breaks.
    pub(super) fn or_else(mut self, when: &str, sql: &str, price: &str) -> Self {
        self.sql += &format!("\n-- {}:\n-- {}", printable(when), sql.replace('\n', "\n-- "));
        self.price = Some(self.price.into_iter().chain([printable(price)]).collect::<Vec<_>>().join(" "));
        self
    }

    /// What goes before its outlook.
    pub fn premise(&self) -> &'static str {
        if self.severity == Severity::Problem { "If nothing is done" } else { "What follows" }
    }

    /// What goes before its SQL.
    pub fn instruction(&self) -> String {
        let aim = match self.severity {
            _ if self.mends => "fix",
            Severity::Unknown => "check",
            Severity::Problem | Severity::Note => "confirm",
        };
        format!("To {aim} it, run this on {}", self.run_on)
    }
}

impl Severity {
    pub fn label(self) -> &'static str {
        match self {
            Self::Problem => "Problem",
            Self::Unknown => "Unknown",
            Self::Note => "Note",
        }
    }
}

//! Steps as the SQL that would do them, or in words where there is none. For reading: long values are shortened.

use std::fmt;

use crate::{Action, Assignments, Pause, Session, Step, Text, Write};

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let name = self.part.map_or("s".into(), |part| format!("s{part}"));
        let of = self.part.map_or(String::new(), |_| format!(" ({name})"));
        match &self.action {
            Action::Write(write) => write.fmt(f),
            Action::Transaction(writes) => {
                f.write_str("BEGIN; ")?;
                writes.iter().try_for_each(|write| write!(f, "{write}; "))?;
                f.write_str("COMMIT")
            }
            Action::Truncate => f.write_str("TRUNCATE t"),
            Action::Reindex => f.write_str("REINDEX TABLE t"),
            Action::Vacuum { freeze } => f.write_str(if *freeze { "VACUUM FREEZE t" } else { "VACUUM t" }),
            Action::PauseApply(Pause::Disable) => write!(f, "ALTER SUBSCRIPTION {name} DISABLE"),
            Action::PauseApply(Pause::Stall) => write!(f, "Apply falls behind{of}"),
            Action::ResumeApply => write!(f, "Apply resumes{of}"),
            Action::Deliver => write!(f, "The next transaction arrives{of}"),
            Action::WaitCaughtUp => write!(f, "Wait for apply to catch up{of}"),
            Action::WaitXminAdvanced => f.write_str("Wait for the xmin horizon to advance"),
            Action::StopRetention => write!(f, "Wait for max_retention_duration to run out{of}"),
            Action::WaitRetentionResumed => f.write_str("Wait for retention to resume"),
            Action::SetRetainDeadTuples(on) => write!(f, "ALTER SUBSCRIPTION {name} SET (retain_dead_tuples = {on})"),
            Action::OpenTransaction(Session::Read) => f.write_str("Another session begins a long read"),
            Action::OpenTransaction(Session::Write) => f.write_str("Another session writes and does not commit"),
            Action::CloseTransaction => f.write_str("The other session commits"),
            Action::SkipFailedTransaction => write!(f, "ALTER SUBSCRIPTION {name} SKIP (lsn = ...)"),
            Action::Sleep { ms } if ms % 1000 == 0 => write!(f, "Wait {} s", ms / 1000),
            Action::Sleep { ms } => write!(f, "Wait {ms} ms"),
        }
    }
}

impl fmt::Display for Write {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Insert(row) => {
                let values = literals(row).map(|(_, value)| value.unwrap_or_else(null));
                write!(f, "INSERT INTO t VALUES ({})", values.join(", "))
            }
            Self::Update { id, set } => {
                let set: Vec<_> = literals(set)
                    .into_iter()
                    .filter_map(|(name, value)| Some(format!("{name} = {}", value?)))
                    .collect();
                write!(f, "UPDATE t SET {} WHERE id = {id}", set.join(", "))
            }
            Self::Delete { id } => write!(f, "DELETE FROM t WHERE id = {id}"),
        }
    }
}

fn literals(columns: &Assignments) -> [(&'static str, Option<String>); 3] {
    let number = |value: Option<i64>| value.map_or_else(null, |number| number.to_string());
    let quoted = |text: &Text| format!("'{}'", text.to_string().replace('\'', "''"));
    let v = columns.v.as_ref().map(|v| v.as_ref().map_or_else(null, quoted));
    [("id", columns.id.map(number)), ("u", columns.u.map(number)), ("v", v)]
}

fn null() -> String {
    "NULL".into()
}

//! The values of one row of `t`.

use std::fmt;
use std::sync::Arc;

/// The server's log cuts each value to this many bytes (`ExecBuildSlotValueDescription`).
const LOGGED_BYTES: usize = 64;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Row {
    pub id: i32,
    pub u: Option<i32>,
    pub v: Option<Text>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Text {
    Inline(Arc<str>),
    /// A value kept out of line (TOAST). An update that leaves it alone does not send it.
    Toasted {
        bytes: u32,
    },
}

/// The columns that a statement names, as typed: the node may yet refuse them. `Some(None)` is NULL.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Assignments {
    pub id: Option<Option<i64>>,
    pub u: Option<Option<i64>>,
    pub v: Option<Option<Text>>,
}

impl Assignments {
    /// The row that results from `old`, or from nothing for an insert; or the server's error.
    pub(crate) fn onto(&self, old: Option<&Row>) -> Result<Row, &'static str> {
        let integer = |given: Option<Option<i64>>, old: Option<i32>| match given {
            Some(value) => value.map(i32::try_from).transpose().map_err(|_| "integer out of range"),
            None => Ok(old),
        };
        let u = integer(self.u, old.and_then(|row| row.u))?;
        let id = integer(self.id, old.map(|row| row.id))?
            .ok_or(r#"null value in column "id" of relation "t" violates not-null constraint"#)?;
        Ok(Row { id, u, v: self.v.clone().unwrap_or_else(|| old.and_then(|row| row.v.clone())) })
    }
}

impl From<&Row> for Assignments {
    fn from(row: &Row) -> Self {
        Self { id: Some(Some(row.id.into())), u: Some(row.u.map(i64::from)), v: Some(row.v.clone()) }
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Inline(text) if text.len() > LOGGED_BYTES => {
                write!(f, "{}...", &text[..text.floor_char_boundary(LOGGED_BYTES)])
            }
            Self::Inline(text) => f.write_str(text),
            Self::Toasted { bytes } => write!(f, "<{bytes} bytes>"),
        }
    }
}

/// As the server's log has it: `(1, null, a)`.
impl fmt::Display for Row {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let u = self.u.map_or("null".into(), |u| u.to_string());
        let v = self.v.as_ref().map_or("null".into(), Text::to_string);
        write!(f, "({}, {u}, {v})", self.id)
    }
}

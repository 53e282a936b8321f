//! The comments in which an export says what SQL cannot: where statements run, and which subscriptions form a split.

use super::cursor::{Cursor, Refusal};
use super::lexer::Kind;
use crate::read::{Reader, values};
use crate::reading::{Standby, Whole};

impl Reader {
    pub(in crate::read) fn read_directive(&mut self, text: &str) {
        let mut cursor = Cursor { rest: &super::tokens(text) };
        if let Err(refusal) = self.directive(&mut cursor).and_then(|()| cursor.expect_end()) {
            self.refuse(format!("A \"pghorizon:\" comment is not understood: {refusal}."));
        }
    }

    fn directive(&mut self, cursor: &mut Cursor) -> Result<(), Refusal> {
        let kinds = ["node", "standby", "workload", "subscription"];
        let kind = cursor.eat_one(&kinds).ok_or_else(|| cursor.expected("node, standby, workload or subscription"))?;
        let name = cursor.name()?;
        if kind == "workload" {
            cursor.expect("uses")?;
            let (server, tables) = (self.server(), cursor.list(Cursor::table)?);
            self.reading.servers[server].workloads.push((name, tables));
            return Ok(());
        } else if kind == "subscription" {
            cursor.expect("from")?;
            let from = cursor.name()?;
            let split_by = cursor.eat(", split by").then(|| cursor.eat_one(&["remainder", "range", "table"])).flatten();
            self.whole = Some(Whole { name, from: Some(from), split_by });
            return Ok(());
        }
        let index = self.server_labelled(&format!("{kind} {name}"));
        (self.current, self.whole) = (Some(index), None);
        let server = &mut self.reading.servers[index];
        (server.name, server.is_exported, server.is_identified) = (Some(name), true, true);
        if kind == "standby" {
            cursor.expect("of")?;
            server.standby = Some(Standby { of: Some(cursor.name()?), slot: Some(!cursor.eat("without a slot")) });
        }
        if cursor.eat(", postgresql") {
            server.version = values::major_version(&cursor.take(&[Kind::Number], "a version")?);
        }
        if cursor.eat("with") {
            server.patches = cursor.list(Cursor::name)?;
        }
        Ok(())
    }
}

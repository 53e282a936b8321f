//! `CREATE TABLE` and `ALTER TABLE`, for the columns and replica identity that a row filter depends on.

use super::cursor::{Cursor, Refusal};
use crate::read::Reader;
use crate::reading::Table;

impl Reader {
    pub(super) fn create_table(&mut self, cursor: &mut Cursor) -> Result<(), Refusal> {
        cursor.eat("if not exists");
        let name = cursor.table()?;
        let mut table = Table::default();
        if cursor.sees("(") {
            let (mut columns, mut is_complete) = (Vec::new(), true);
            for mut element in cursor.bracketed(|cursor| Ok(cursor.item()))? {
                is_complete &= !element.sees("like");
                let is_constraint =
                    ["constraint", "primary", "unique", "check", "foreign"].iter().any(|word| element.sees(word));
                let column = element.name().ok().filter(|_| !is_constraint);
                if element.eat("key") && is_constraint || element.skip_to("primary key") {
                    table.identity =
                        column.clone().map_or_else(|| element.bracketed(Cursor::name), |name| Ok(vec![name]))?;
                }
                columns.extend(column);
            }
            table.columns = (is_complete && !cursor.sees("inherits")).then_some(columns);
        }
        let server = self.server();
        self.reading.servers[server].creates_tables = true;
        *self.table(name) = table;
        Ok(())
    }

    pub(super) fn alter_table(&mut self, cursor: &mut Cursor) -> Result<(), Refusal> {
        cursor.eat("if exists");
        cursor.eat("only");
        let table = self.table(cursor.table()?);
        if cursor.eat("replica identity") {
            table.identity_full = cursor.sees("full");
            // The columns of an index are not followed, so nothing is said about them.
            if cursor.sees("using") {
                (table.columns, table.identity) = (None, Vec::new());
            }
        } else if cursor.sees("add") || cursor.sees("rename") {
            if !cursor.sees("add constraint") && !cursor.sees("add primary") {
                table.columns = None;
            }
            if cursor.skip_to("primary key") {
                table.identity = cursor.bracketed(Cursor::name).unwrap_or_default();
            }
        }
        Ok(())
    }

    fn table(&mut self, name: String) -> &mut Table {
        let server = self.server();
        self.reading.servers[server].tables.entry(name).or_default()
    }
}

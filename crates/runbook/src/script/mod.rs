//! What all scripts share: their opening, their helpers, and the filling of a template's `{blanks}`.

use std::collections::BTreeMap;
use std::fmt::Display;

use pghorizon_paste::existing::Server;
use pghorizon_paste::export::literal;

/// The SQL for each blank. A user's text is quoted before it gets here.
#[derive(Clone, Default)]
pub(crate) struct Blanks(BTreeMap<&'static str, String>);

impl Blanks {
    pub(crate) fn with(mut self, name: &'static str, sql: impl Display) -> Self {
        self.0.insert(name, sql.to_string());
        self
    }

    /// With a blank that is itself a template.
    pub(crate) fn including(self, name: &'static str, template: &str) -> Self {
        let sql = self.fill(template);
        self.with(name, sql.trim_end())
    }

    /// In one pass, so that braces in a name stay as they are. A line is dropped if its blanks leave it empty.
    pub(crate) fn fill(&self, template: &str) -> String {
        let mut sql = String::new();
        for line in template.lines() {
            let mut pieces = line.split('{');
            let mut filled = pieces.next().unwrap_or_default().to_owned();
            for piece in pieces {
                let (name, rest) = piece.split_once('}').expect("a template's braces are blanks");
                filled += self.0.get(name).unwrap_or_else(|| panic!("a template has the unknown blank {name}"));
                filled += rest;
            }
            if line.is_empty() || !filled.trim().is_empty() {
                sql += filled.trim_end();
                sql.push('\n');
            }
        }
        sql
    }
}

/// A whole script, which runs only where `is_right_server` holds. It has the helpers that its body calls.
pub(crate) fn script(server: &str, is_right_server: &str, body: &str) -> String {
    let blanks = Blanks::default().with("server", literal(server)).with("is_right_server", is_right_server);
    let helper = |call: &str, sql| if body.contains(call) { sql } else { "" };
    let helpers =
        [helper("pg_temp.stop(", include_str!("stop.sql")), helper("pg_temp.wait(", include_str!("wait.sql"))];
    format!("{}{}\n{body}", blanks.fill(include_str!("opening.sql")), helpers.concat())
}

/// An SQL condition that holds on a recorded server and on its standbys.
pub(crate) fn same_system(server: &Server) -> String {
    format!("(SELECT system_identifier::text FROM pg_control_system()) = {}", literal(&server.system))
}

/// An SQL condition that holds only in a recorded database.
pub(crate) fn identity(server: &Server) -> String {
    let [database, cluster] = [&server.database, &server.cluster_name].map(|name| literal(name));
    format!(
        "{} AND NOT pg_is_in_recovery()\n          AND current_database() = {database} \
         AND current_setting('cluster_name') = {cluster}",
        same_system(server)
    )
}

pub(crate) fn joined<T: Display>(items: impl IntoIterator<Item = T>, separator: &str) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(separator)
}

pub(crate) fn array<T: AsRef<str>>(names: impl IntoIterator<Item = T>) -> String {
    format!("ARRAY[{}]::text[]", joined(names.into_iter().map(|name| literal(name.as_ref())), ", "))
}

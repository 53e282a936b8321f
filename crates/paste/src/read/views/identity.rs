//! Which server a row comes from.

use pghorizon_scenario::units::show_duration;

use crate::read::columns::{Column, Lsn};
use crate::read::row::Row;
use pghorizon_scenario::limits::PASTE_SERVERS;

use crate::read::{Reader, times, values};

/// The servers that the collecting query ran on.
#[derive(Default)]
pub(crate) struct Identities {
    lives: Vec<Life>,
    /// The label of the last row that said which server it is, and that server.
    last: Option<(String, usize)>,
    /// The last server of results that name none.
    unnamed: Option<usize>,
}

/// One run of a server, between two restarts, as of its latest sample.
#[derive(Clone)]
struct Life {
    server: usize,
    system: String,
    start: String,
    /// A standby, and a copy restored from a snapshot, keep the system identifier of their source.
    name_and_role: (Option<String>, Option<bool>),
    at_s: f64,
    lsn: u64,
}

impl Life {
    /// Whether it began after the other was last seen, and goes on from its WAL.
    fn follows(&self, other: &Self) -> bool {
        let has_started_since = times::timestamp_s(&self.start).is_none_or(|start_s| start_s >= other.at_s);
        has_started_since && self.at_s > other.at_s && self.lsn >= other.lsn
    }
}

impl Reader {
    pub(super) fn server_of(&mut self, row: &Row, at_s: Option<f64>) -> usize {
        match row.peek(Column::Server) {
            Some(_) if row.has(Column::Fields) => self.collected_server(row, at_s.unwrap_or_default()),
            Some(_) if row.view.is_some() => {
                self.server_labelled(&format!("instance {}", row.text(Column::Server).unwrap_or_default()))
            }
            // Settings and catalogs belong with the statements around them.
            _ if row.has_any(&[
                Column::Value,
                Column::Setting,
                Column::Publications,
                Column::Publication,
                Column::AllTables,
            ]) =>
            {
                self.server()
            }
            _ => self.server_of_results(),
        }
    }

    /// Samples of one view often come in separate files, so they share a server unless a prompt or the text parts them.
    pub(in crate::read) fn server_of_results(&mut self) -> usize {
        let server = match self.identities.unnamed {
            _ if self.is_marked => return self.server(),
            Some(last) if self.database.is_empty() => last,
            last => {
                let label = format!("results {}", self.database);
                let unprompted = self.labels.iter_mut().find(|(known, it)| known == "results " && Some(*it) == last);
                unprompted.into_iter().for_each(|(known, _)| known.clone_from(&label));
                self.server_labelled(&label)
            }
        };
        *self.identities.unnamed.insert(server)
    }

    fn collected_server(&mut self, row: &Row, at_s: f64) -> usize {
        let label = row.text(Column::Server).unwrap_or_default();
        let last = self.identities.last.as_ref().filter(|(last, _)| last == label && !row.has(Column::ClusterName));
        if let Some(&(_, server)) = last {
            return server;
        }
        let (system, start) = label.split_once(':').unwrap_or((label, ""));
        let mut life = Life {
            server: 0,
            system: system.to_owned(),
            start: start.to_owned(),
            name_and_role: (
                row.peek(Column::ClusterName).map(str::to_owned),
                row.peek(Column::InRecovery).and_then(values::flag),
            ),
            at_s,
            lsn: row.peek(Column::At(Lsn::Current)).and_then(values::lsn).unwrap_or_default(),
        };
        let is_partial = !row.has(Column::ClusterName);
        let lives = &self.identities.lives;
        let is_alike =
            |it: &Life| it.system == life.system && (is_partial || it.name_and_role.0 == life.name_and_role.0);
        let same = lives.iter().position(|it| is_alike(it) && it.start == life.start);
        let is_restarted = |it: &&Life| {
            is_alike(it) && it.name_and_role == life.name_and_role && (life.follows(it) || it.follows(&life))
        };
        let other = lives.iter().filter(|_| same.is_none()).rfind(is_restarted).cloned();
        life.server = match (same, other) {
            (Some(same), _) => self.identities.lives.remove(same).server,
            (None, Some(other)) => {
                let name = life.name_and_role.0.as_ref().map_or("A server".to_owned(), |name| format!("Server {name}"));
                let apart = show_duration((at_s - other.at_s).abs());
                self.warn(format!(
                    "{name} restarted between two samples {apart} apart. Its rates include the time that it was down."
                ));
                other.server
            }
            (None, None) => self.add_server(),
        };
        let server = life.server;
        self.reading.servers[server].system = Some(life.system.clone());
        if self.identities.lives.len() < PASTE_SERVERS.max {
            self.identities.lives.push(life);
        }
        self.identities.last = Some((label.to_owned(), server));
        server
    }
}

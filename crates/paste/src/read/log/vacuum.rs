//! What VACUUM VERBOSE and autovacuum report, in the words of every version since 9 (`heap_vacuum_rel`).

use super::{Entry, between, number_after, number_before};
use crate::read::Reader;
use crate::reading::{Evidence, Vacuum};

/// How the lines of a report begin.
const PARTS: [&str; 16] = [
    "pages: ",
    "tuples: ",
    "tuples missed: ",
    "removable cutoff: ",
    "new relfrozenxid: ",
    "new relminmxid: ",
    "frozen: ",
    "visibility map: ",
    "index scan ",
    "index \"",
    "I/O timings: ",
    "avg read rate: ",
    "buffer usage: ",
    "WAL usage: ",
    "system usage: ",
    "CPU: user: ",
];
const DEAD: [&str; 2] = [" are dead but not yet removable", " dead row versions cannot be removed yet"];

pub(super) fn is_part(line: &str) -> bool {
    PARTS.iter().any(|start| line.starts_with(start)) || DEAD.iter().any(|words| line.contains(words))
}

impl Reader {
    /// Whether it is part of such a report.
    pub(super) fn read_vacuum(&mut self, entry: &Entry) -> bool {
        let text = format!("{}\n{}", entry.message, entry.detail);
        let named = ["vacuuming \"", "vacuum of table \"", "wraparound of table \""];
        let named = named.into_iter().find_map(|words| between(entry.message.lines().next()?, words, "\""));
        if let Some(name) = named {
            // From 15 the name has its database first.
            let table = name.split_once('.').map(|(_, rest)| rest).filter(|rest| rest.contains('.'));
            self.log.vacuumed = Some(table.unwrap_or(name).to_owned());
        }
        let Some(dead_rows) = DEAD.into_iter().find_map(|words| number_before(&text, words)) else {
            return named.is_some() || is_part(&entry.message);
        };
        let remaining = between(&text, "tuples: ", DEAD[0]).and_then(|counts| number_before(counts, " remain"));
        let remaining = remaining.or_else(|| number_before(&text, " nonremovable row versions"));
        let is_told = |line: &&str| DEAD.iter().any(|words| line.contains(words)) || line.contains("removable cutoff");
        let evidence =
            |line: &str| Evidence { place: entry.place.clone(), text: super::messages::without_literals(line) };
        let vacuum = Vacuum {
            server: self.server_of_results(),
            at_s: entry.at_s.or(self.clock.time_s()),
            table: self.log.vacuumed.take().unwrap_or_else(|| "a table".to_owned()),
            dead_rows,
            live_rows: remaining.map(|rows| (rows - dead_rows).max(0.0)),
            cutoff_xid: number_after(&text, "removable cutoff: ").or_else(|| number_after(&text, "oldest xmin: ")),
            cutoff_age_xids: number_before(&text, " XIDs old"),
            evidence: text.lines().filter(is_told).take(2).map(evidence).collect(),
        };
        self.reading.vacuums.push(vacuum);
        true
    }
}

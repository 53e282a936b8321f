//! What the publications of a paste add up to: filters whose share is unknown, overlaps, gaps and refused writes.

use std::collections::BTreeMap;

use pghorizon_sim::model::SplitBy;

use crate::read::Reader;
use crate::reading::keys::{Keys, divide};
use crate::reading::{Coverage, Filter, Publication, Server};
use crate::words::{list, percent, short_table};

impl Reader {
    pub(in crate::read) fn check_publications(&mut self) {
        let publications = std::mem::take(&mut self.reading.publications);
        let mut by_table: BTreeMap<(usize, &str), Vec<(&str, &Filter)>> = BTreeMap::new();
        for publication in &publications {
            let refusing = refusing_writes(publication, &self.reading.servers[publication.server]);
            if !refusing.is_empty() {
                self.warn(format!(
                    "With publication {}, the publisher will refuse UPDATE and DELETE on {}. They need a replica \
                     identity that includes every column in the row filter.",
                    publication.name,
                    list(refusing)
                ));
            }
            for (table, filter) in &publication.tables {
                if let Some(filter) = filter {
                    by_table.entry((publication.server, table)).or_default().push((&publication.name, filter));
                }
            }
        }
        for ((_, table), filters) in by_table {
            self.check_table(table, &filters);
        }
        self.reading.publications = publications;
    }

    fn check_table(&mut self, table: &str, filters: &[(&str, &Filter)]) {
        let short = short_table(table);
        for (publication, filter) in filters {
            let subject = format!("The filter on {short} in publication {publication}");
            match filter.share {
                None if filter.keys == Keys::Unknown && filter.text.contains("% 0") => {
                    self.warn(format!("{subject} divides by zero, which stops replication."))
                }
                None => {
                    self.warn(format!("{subject} matches an unknown share of the rows, which depends on the data."))
                }
                Some(0.0) => self.warn(format!("{subject} matches no row.")),
                Some(_) => {}
            }
        }
        let keys: Vec<&Keys> = filters.iter().map(|(_, filter)| &filter.keys).collect();
        let Some(division) = divide(&keys).filter(|_| filters.len() > 1) else { return };
        let publications: Vec<String> = filters.iter().map(|(name, _)| (*name).to_owned()).collect();
        let names = list(&publications);
        let amount = |fraction| if division.by == SplitBy::Range { "some".to_owned() } else { percent(fraction) };
        if division.overlap > 0.0 {
            self.warn(format!(
                "Publications {names} overlap: {} of the rows of {short} are in more than one.",
                amount(division.overlap)
            ));
        }
        if division.gap > 0.0 {
            self.warn(format!(
                "Publications {names} leave a gap: {} of the rows of {short} are in none.",
                amount(division.gap)
            ));
        }
        if division.misses_negative_keys {
            self.warn(format!(
                "Publications {names} miss rows of {short} whose key is negative. The filters that pghorizon exports \
                 include them."
            ));
        }
        if division.by == SplitBy::Remainder {
            let (overlap, gap, misses_negative_keys) = (division.overlap, division.gap, division.misses_negative_keys);
            self.reading.coverage.push(Coverage {
                table: table.to_owned(),
                publications,
                overlap,
                gap,
                misses_negative_keys,
            });
        }
    }
}

/// The tables that `CheckCmdReplicaIdentity` would no longer let be changed, as far as the paste describes them.
fn refusing_writes<'a>(publication: &Publication, server: &'a Server) -> Vec<&'a str> {
    if !publication.publish.iter().any(|action| ["update", "delete"].contains(action)) {
        return Vec::new();
    }
    let described = server.tables.iter().filter(|(_, table)| table.columns.is_some() && !table.identity_full);
    let refusing = described.filter(|(name, table)| {
        let filter = publication.tables.get(*name).and_then(Option::as_ref);
        let is_outside =
            filter.is_some_and(|filter| filter.columns.iter().any(|column| !table.identity.contains(column)));
        is_outside || table.identity.is_empty() && publication.covers(name)
    });
    refusing.map(|(name, _)| short_table(name)).collect()
}

//! The scenario of an upgrade, from a few answers and from whatever the collecting query printed on the old server.

use pghorizon_scenario::path::Path;
use pghorizon_scenario::units::parse_size;
use pghorizon_scenario::{Scenario, Section};
use pghorizon_sim::model::TUPLE_HEADER_BYTES;
use serde::{Deserialize, Serialize};

use super::samples::size;
use super::{Edit, blank, record, rounded, tables};
use crate::Source;
use crate::activity::{self, Facts};
use crate::reading::{Counter, Reading};
use crate::words::MB;

/// Where only a database's size is known, its tables are taken to be like this.
const ASSUMED_TABLES: f64 = 4.0;
const ASSUMED_ROW_BYTES: f64 = 500.0;
const ASSUMED_INDEXES: u32 = 3;
const MOST_TABLES: f64 = 1000.0;

/// Each answer as it was typed; empty where there is none.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Upgrade {
    pub from: String,
    pub to: String,
    /// Of all tables, without their indexes.
    pub size: String,
    pub wal_per_hour: String,
    pub disk_free: String,
    pub largest_table: String,
    /// Of one table's copy, in an hour.
    pub copy_per_hour: String,
    pub builds_indexes_after: bool,
}

impl Upgrade {
    /// Its nodes are `old` and `new`. The error names the answer that is missing or wrong.
    pub fn scenario(&self, pasted: &[Source]) -> Result<Scenario, String> {
        let reading = &crate::read(pasted, None);
        let (old, new) = if pasted.is_empty() { (None, None) } else { ends(reading)? };
        let version_of = |server: Option<usize>| reading.servers[server?].version;
        let from = version("the old version", &self.from)?.or(version_of(old)).ok_or("give the old version")?;
        let to = version("the new version", &self.to)?.or(version_of(new)).ok_or("give the new version")?;
        if to <= from {
            return Err(format!("the new version must be later than the old one, which is {from}"));
        }
        let disk_free =
            bytes("the free disk space", &self.disk_free)?.ok_or("give the free disk space of the old server")?;
        let measured = || Some(reading.rate(old?, Counter::WalBytes, "")?.per_s * 3600.0);
        let wal_per_hour = bytes("the WAL written per hour", &self.wal_per_hour)?.or_else(measured);
        let wal_per_hour =
            wal_per_hour.ok_or("give the WAL written per hour, or two samples of the collecting query")?;

        let mut run = Edit { part: Path::default(), values: Vec::new() };
        let (mut old_node, mut new_node) = (Edit::adding(Section::Node, "old"), Edit::adding(Section::Node, "new"));
        old_node.set("version", from).set("disk_free", size(disk_free));
        new_node.set("version", to).set_text("host", "new");
        let mut load = Edit::adding(Section::Workload, "app");
        load.set_text("node", "old").set("wal_per_hour", size(wal_per_hour));
        let tables = match old {
            Some(old) => self.set_collected_tables(&mut load, reading, old)?,
            None => self.set_assumed_tables(&mut load)?,
        };
        let mut feed = Edit::adding(Section::Subscription, "upgrade");
        feed.set_text("from", "old").set_text("to", "new").set("workloads", "app").set("upgrade", true);
        feed.set("build_indexes", if self.builds_indexes_after { "after" } else { "before" });
        feed.set_some("copy_rate", bytes("the copy rate", &self.copy_per_hour)?.map(|it| size(it) + "/h"));
        run.set_text("title", &format!("Upgrading from {from} to {to}")).set_text("description", &tables);
        run.set("assumed", "machine");

        let values = [run, old_node, new_node, load, feed].into_iter().flat_map(|edit| edit.values);
        let scenario = blank().with_all(values).map_err(|problems| problems[0].to_string())?;
        let records = [("old", old), ("new", new)].into_iter().filter_map(|(node, server)| {
            Some((Path::of(Section::Node, node), record::of_node(&reading.servers[server?]).to_toml()))
        });
        // The runbook reads the catalogs itself, so it can do without a record that is too large.
        Ok(scenario.with_existing(&records.collect::<Vec<_>>()).unwrap_or(scenario))
    }

    /// Returns a sentence that says where the tables come from, as `set_assumed_tables` does.
    fn set_collected_tables(&self, load: &mut Edit, reading: &Reading, old: usize) -> Result<String, String> {
        if !(self.size.trim().is_empty() && self.largest_table.trim().is_empty()) {
            return Err("the paste gives the tables' sizes, so leave them out of the answers".to_owned());
        }
        let mut all = activity::with_partitions_apart(reading).swap_remove(old);
        all.retain(|_, facts| !facts.is_empty_parent);
        if all.is_empty() {
            return Err("the paste shows no table; run the collecting query in the database to upgrade".to_owned());
        }
        let busiest = all.values().map(Facts::changes).fold(0.0, f64::max);
        let tps = activity::tps(reading, old, &all).filter(|&tps| tps > 0.0 && busiest > 0.0);
        tables::set_own(load, &all, tps.unwrap_or(busiest));
        let wal_bytes = reading.rate(old, Counter::WalBytes, "").zip(tps).map(|(wal, tps)| (wal.per_s / tps).round());
        load.set_some("measured_wal", wal_bytes.filter(|&bytes| bytes >= 1.0));
        Ok("The tables, their sizes and their indexes are those that were collected.".to_owned())
    }

    fn set_assumed_tables(&self, load: &mut Edit) -> Result<String, String> {
        let all =
            bytes("the size", &self.size)?.ok_or("give the size of the tables, or the collecting query's output")?;
        let largest = bytes("the largest table", &self.largest_table)?;
        if largest > Some(all) {
            return Err("the largest table is larger than all tables together".to_owned());
        }
        let each = largest.unwrap_or(all / ASSUMED_TABLES).max(all / MOST_TABLES);
        let count = (all / each).floor();
        for (name, count, bytes) in [("large", count, each), ("rest", 1.0, all - count * each)] {
            let (table, share) = (Path::default().table(name), rounded(count * bytes / all));
            if bytes >= MB / ASSUMED_TABLES {
                load.set(&table, "{}").set(&table.field("count"), count).set(&table.field("indexes"), ASSUMED_INDEXES);
                load.set(&table.field("rows"), rounded(bytes / (ASSUMED_ROW_BYTES + TUPLE_HEADER_BYTES)).ceil());
                load.set(&table.field("row_bytes"), ASSUMED_ROW_BYTES);
                load.set(&table.field("inserts"), share).set(&table.field("updates"), share);
            }
        }
        let count =
            if largest.is_some() { String::new() } else { format!("{ASSUMED_TABLES} tables of one size, with ") };
        Ok(format!(
            "Assumed: {count}rows of {ASSUMED_ROW_BYTES} bytes and {ASSUMED_INDEXES} indexes per table besides its \
             primary key."
        ))
    }
}

/// The collected servers with the earlier and the later version.
fn ends(reading: &Reading) -> Result<(Option<usize>, Option<usize>), String> {
    let servers = reading.servers.iter().enumerate();
    let mut primaries: Vec<_> = servers.filter(|(_, it)| it.collected_at_s.is_some() && it.standby.is_none()).collect();
    primaries.sort_by_key(|(_, server)| server.version);
    if primaries.iter().any(|(_, server)| server.catalog.is_none()) {
        return Err(
            "the paste is from an older collecting query, which misses TOAST and indexes; run the current query".into(),
        );
    }
    match primaries[..] {
        [] => Err("the paste is not the collecting query's output from a primary".to_owned()),
        [(old, _)] => Ok((Some(old), None)),
        [(old, earlier), (new, later)] if earlier.version < later.version => Ok((Some(old), Some(new))),
        _ => Err("the paste does not show which server to upgrade; give that one's samples alone".to_owned()),
    }
}

fn version(what: &str, text: &str) -> Result<Option<u32>, String> {
    let major = text.trim().split('.').next().and_then(|major| major.parse().ok()).filter(|it| (14..=19).contains(it));
    (!text.trim().is_empty())
        .then(|| major.ok_or_else(|| format!("{what} must be a major version from 14 to 19")))
        .transpose()
}

fn bytes(what: &str, text: &str) -> Result<Option<f64>, String> {
    let text = text.trim().trim_end_matches("/h");
    let read = || match parse_size(text).map_err(|problem| format!("{what}: {problem}"))? {
        bytes if bytes >= MB && text.ends_with(char::is_alphabetic) => Ok(bytes),
        _ => Err(format!("{what} needs a unit and must be 1MB or more, such as 500GB")),
    };
    (!text.is_empty()).then(read).transpose()
}

//! The rows of PostgreSQL's views, recognised by their columns.

use serde_json::Value;

use super::grid::Grid;
use super::values::COMMIT_MODES;
use super::{Reader, values};
use crate::reading::{Counter, FeedSample, Standby, Subscription, TableSample};

const TIME_COLUMNS: [&str; 8] =
    ["sampled_at", "now", "clock_timestamp", "current_timestamp", "statement_timestamp", "timestamp", "time", "ts"];
const WAL_COLUMNS: [&str; 5] =
    ["pg_current_wal_lsn", "current_wal_lsn", "current_lsn", "pg_current_wal_insert_lsn", "pg_current_wal_flush_lsn"];
/// How far a consumer has got, best first.
const POSITION_COLUMNS: [&str; 6] =
    ["confirmed_flush_lsn", "replay_lsn", "flush_lsn", "latest_end_lsn", "received_lsn", "restart_lsn"];
/// How psql and other clients can be told to show NULL.
const NULLS: [&str; 9] = ["", "null", "[null]", "(null)", "<null>", "\\n", "n/a", "¤", "∅"];

/// One row, with the cells that could not be read.
struct Row {
    cells: Vec<(String, String)>,
    unreadable: Vec<String>,
    /// Known only in the collecting query's rows.
    server: Option<usize>,
}

impl Row {
    fn has(&self, names: &[&str]) -> bool {
        self.cells.iter().any(|(column, _)| names.contains(&column.as_str()))
    }

    fn text(&self, name: &str) -> Option<&str> {
        let (_, cell) = self.cells.iter().find(|(column, _)| column == name)?;
        (!NULLS.iter().any(|null| null.eq_ignore_ascii_case(cell))).then_some(cell)
    }

    /// The first of the named cells that is not NULL.
    fn get<T>(&mut self, names: &[&str], parse: fn(&str) -> Option<T>) -> Option<T> {
        let (name, text) = names.iter().find_map(|name| Some((name, self.text(name)?)))?;
        let value = parse(text);
        if value.is_none() && !self.unreadable.iter().any(|known| known == name) {
            self.unreadable.push((*name).to_owned());
        }
        value
    }

    fn count(&mut self, name: &str) -> Option<f64> {
        self.get(&[name], values::count)
    }

    fn table(&self, column: &str) -> Option<String> {
        Some(format!("{}.{}", self.text("schemaname").unwrap_or("public"), self.text(column)?))
    }
}

impl Reader {
    pub(super) fn read_grid(&mut self, grid: &Grid) {
        let header_line = self.place.line;
        let mut is_known = grid.rows.is_empty();
        for (line, cells) in &grid.rows {
            self.place.line = Some(*line);
            if cells.len() < grid.columns.len() {
                self.refuse(format!(
                    "This row is cut short: it has {} of {} columns.",
                    cells.len(),
                    grid.columns.len()
                ));
                is_known = true;
                continue;
            }
            let cells = grid.columns.iter().cloned().zip(cells.iter().cloned()).collect();
            let mut row = Row { cells, unreadable: Vec::new(), server: None };
            is_known |= self.unpack(&mut row).and_then(|()| self.read_row(&mut row)).is_some();
            if !row.unreadable.is_empty() {
                self.warn(format!(
                    "Not in a form that PostgreSQL prints, and left out: {}.",
                    row.unreadable.join(", ")
                ));
            }
        }
        self.watch_time_s = None;
        if !is_known {
            self.place.line = header_line;
            self.ignore("A table that is none of the views that a plan uses.");
        }
    }

    /// The collecting query packs the columns of each view into one of JSON, and says which server it ran on.
    fn unpack(&mut self, row: &mut Row) -> Option<()> {
        let (Some(label), true) = (row.text("server"), row.has(&["fields"])) else { return Some(()) };
        row.server = Some(self.server_labelled(&format!("system {label}")));
        let Value::Object(fields) = row.get(&["fields"], |text| serde_json::from_str(text).ok())? else { return None };
        let text = |value: Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        row.cells.extend(fields.into_iter().map(|(name, value)| (name, text(value))));
        Some(())
    }

    fn read_row(&mut self, row: &mut Row) -> Option<()> {
        if row.has(&["setting"]) {
            let server = row.server.unwrap_or_else(|| self.server());
            let setting = row.text("setting").unwrap_or_default();
            self.read_setting(server, row.text("name")?, setting);
        } else if let [(name, value)] = &row.cells[..]
            && super::conf::is_modelled(name)
        {
            let server = self.server();
            self.read_setting(server, name, value);
        } else if row.has(&["subpublications"]) {
            self.read_subscription_row(row)?;
        } else if row.has(&["pubname"]) {
            let server = row.server.unwrap_or_else(|| self.server());
            self.read_published_table(server, row.text("pubname")?, row.table("tablename")?, row.text("rowfilter"));
        } else {
            // Samples of one view often come in separate files, so they share a server unless they name theirs.
            let is_sample = row.has(&["slot_name", "application_name", "subname", "relname"]) || row.has(&WAL_COLUMNS);
            let server = is_sample.then(|| row.server.unwrap_or_else(|| self.server_labelled("views")))?;
            self.read_sample(server, row)?;
        }
        Some(())
    }

    fn read_sample(&mut self, server: usize, row: &mut Row) -> Option<()> {
        let at_s = row.get(&TIME_COLUMNS, values::timestamp_s).or(self.watch_time_s);
        let wal_lsn = row.get(&WAL_COLUMNS, values::lsn);
        if row.has(&["relname"]) {
            self.read_table_row(server, at_s, row)?;
        } else if row.has(&["slot_name", "application_name", "subname"]) {
            self.read_feed_row(server, at_s, wal_lsn, row)?;
        } else if row.server.is_some() {
            self.read_server_row(server, row);
        }
        self.counters.add(server, Counter::WalBytes, "", at_s, wal_lsn.map(|lsn| lsn as f64));
        self.counters.add(server, Counter::Transactions, "", at_s, row.count("next_xid"));
        Some(())
    }

    fn read_server_row(&mut self, server: usize, row: &mut Row) {
        let server = &mut self.reading.servers[server];
        server.is_identified = true;
        server.version = row.get(&["server_version_num"], values::major_version);
        server.name = row.text("cluster_name").map(str::to_owned);
        if row.get(&["in_recovery"], values::flag) == Some(true) {
            server.standby = Some(Standby { of: None, slot: Some(row.text("primary_slot_name").is_some()) });
        }
    }

    fn read_feed_row(&mut self, server: usize, at_s: Option<f64>, wal_lsn: Option<u64>, row: &mut Row) -> Option<()> {
        let (view, name_column) = if row.has(&["slot_name"]) {
            ("pg_replication_slots", "slot_name")
        } else if row.has(&["subname"]) {
            ("pg_stat_subscription", "subname")
        } else {
            // pg_stat_activity has an application_name too.
            row.has(&["sent_lsn", "replay_lsn", "flush_lsn", "replay_lag"]).then_some(())?;
            ("pg_stat_replication", "application_name")
        };
        let name = row.text(name_column)?.to_owned();
        // A spreadsheet's total is no slot; sync and parallel workers come and go.
        let is_sync_slot = name.starts_with("pg_") && name.contains("_sync_");
        if is_sync_slot || name == "Total" || row.text("relid").or(row.text("leader_pid")).is_some() {
            return Some(());
        }
        let at_s = at_s.or_else(|| row.get(&["reply_time", "latest_end_time"], values::timestamp_s));
        let position = row.get(&POSITION_COLUMNS, values::lsn);
        let head = wal_lsn.or_else(|| row.get(&["sent_lsn"], values::lsn));
        let behind = |head: Option<u64>, lsn: Option<u64>| Some(head?.saturating_sub(lsn?));
        let is_lsn = |(column, cell): &&(String, String)| column.ends_with("_lsn") && values::lsn(cell).is_some();
        let has_worker = (view != "pg_replication_slots" && row.has(&["pid"])).then(|| row.text("pid").is_some());
        let is_logical = row.has(&["subname"]) || row.text("confirmed_flush_lsn").or(row.text("plugin")).is_some();
        self.counters.add(server, Counter::AppliedBytes, &name, at_s, position.map(|lsn| lsn as f64));
        self.reading.feeds.push(FeedSample {
            server,
            view,
            name,
            at_s,
            logical: row.get(&["slot_type"], is_logical_type).or(is_logical.then_some(true)),
            active: row.get(&["active"], values::flag).or(has_worker),
            xmin: row.get(&["xmin", "backend_xmin"], values::count),
            catalog_xmin: row.count("catalog_xmin"),
            wal_status: row.text("wal_status").map(str::to_lowercase),
            lsns: row.cells.iter().filter(is_lsn).cloned().collect(),
            behind_bytes: behind(head, position),
            retained_bytes: behind(wal_lsn, row.get(&["restart_lsn"], values::lsn)),
            replay_lag_s: row.get(&["replay_lag"], values::interval_s),
        });
        Some(())
    }

    fn read_table_row(&mut self, server: usize, at_s: Option<f64>, row: &mut Row) -> Option<()> {
        row.has(&["n_live_tup", "n_dead_tup", "n_tup_ins", "n_tup_upd", "n_tup_del"]).then_some(())?;
        let sample = TableSample {
            server,
            table: row.table("relname")?,
            at_s,
            n_live_tup: row.count("n_live_tup"),
            n_dead_tup: row.count("n_dead_tup"),
            n_tup_ins: row.count("n_tup_ins"),
            n_tup_upd: row.count("n_tup_upd"),
            n_tup_del: row.count("n_tup_del"),
            idx_scan: row.count("idx_scan"),
            row_bytes: row.count("row_bytes"),
        };
        for (counter, value) in [
            (Counter::Inserts, sample.n_tup_ins),
            (Counter::Updates, sample.n_tup_upd),
            (Counter::Deletes, sample.n_tup_del),
            (Counter::Lookups, sample.idx_scan),
        ] {
            self.counters.add(server, counter, &sample.table, at_s, value);
        }
        let table = self.reading.servers[server].tables.entry(sample.table.clone()).or_default();
        table.identity_full |= row.text("relreplident") == Some("f");
        if let Some(key) = row.text("key_column") {
            table.identity = vec![key.to_owned()];
        }
        self.reading.tables.push(sample);
        Some(())
    }

    fn read_subscription_row(&mut self, row: &mut Row) -> Option<()> {
        let server = row.server.unwrap_or_else(|| self.server());
        let list = row.text("subpublications")?;
        let from_array =
            || list.trim_matches(['{', '}']).split(',').map(|name| name.trim_matches('"').into()).collect();
        let subscription = Subscription {
            server,
            name: row.text("subname")?.to_owned(),
            host: None,
            publications: serde_json::from_str(list).unwrap_or_else(|_| from_array()),
            slot_name: row.text("subslotname").map(str::to_owned),
            enabled: row.get(&["subenabled"], values::flag),
            copy_data: Some(false),
            streaming: row.get(&["substream"], |text| match text {
                "p" => Some("parallel"),
                other => Some(if values::flag(other)? { "on" } else { "off" }),
            }),
            origin: row.get(&["suborigin"], |text| ["any", "none"].into_iter().find(|origin| *origin == text)),
            retain_dead_tuples: row.get(&["subretaindeadtuples"], values::flag),
            max_retention_duration_ms: row.count("submaxretention").map(|ms| ms as u32),
            synchronous_commit: row
                .get(&["subsynccommit"], |text| COMMIT_MODES.into_iter().find(|level| *level == text)),
            disable_on_error: row.get(&["subdisableonerr"], values::flag),
            is_stopped: row.get(&["subenabled"], values::flag) == Some(false),
            part_of: None,
        };
        self.reading.subscriptions.retain(|known| (known.server, &known.name) != (server, &subscription.name));
        if let Err(message) = self.add_subscription(subscription) {
            self.refuse(message);
        }
        Some(())
    }
}

fn is_logical_type(slot_type: &str) -> Option<bool> {
    ["physical", "logical"].iter().position(|known| known.eq_ignore_ascii_case(slot_type)).map(|index| index == 1)
}

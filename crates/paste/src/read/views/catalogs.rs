//! Publications and subscriptions, from their catalogs and from psql's `\dRp+` and `\dRs+`.

use std::collections::BTreeMap;

use super::Sample;
use crate::read::columns::Column;
use crate::read::row::Row;
use crate::read::values::{self, COMMIT_MODES};
use crate::read::{Reader, sql};
use crate::reading::{ErrorCount, Subscription, SyncState, TableState};

const ACTIONS: [(Column, &str); 4] = [
    (Column::PublishesInserts, "insert"),
    (Column::PublishesUpdates, "update"),
    (Column::PublishesDeletes, "delete"),
    (Column::PublishesTruncates, "truncate"),
];

impl Reader {
    /// Only a server's latest sample counts.
    pub(super) fn read_definition(&mut self, json: &str, sample: &Sample) {
        let Ok(definition) = serde_json::from_str(json) else {
            return self.refuse("This definition is damaged, or is from a newer collecting query.");
        };
        let server = &mut self.reading.servers[sample.server];
        if sample.at_s > server.defined_at_s {
            (server.catalog, server.defined_at_s) = (None, sample.at_s);
        }
        if sample.at_s == server.defined_at_s {
            server.catalog.get_or_insert_default().add(definition);
        }
    }

    pub(super) fn read_subscription(&mut self, row: &Row, sample: &Sample) -> Option<()> {
        let is_one = row.has(Column::Publications) || row.has(Column::Subscription) && row.has(Column::Enabled);
        let name = is_one.then(|| row.string(Column::Subscription).or_else(|| row.string(Column::Name)))??;
        self.note_oid(row, &name);
        let (server, enabled) = (sample.server, row.flag(Column::Enabled));
        let commit_mode = row.text(Column::CommitMode).or_else(|| row.under("synchronous_commit"));
        let known = self.reading.subscriptions.iter().position(|known| known.server == server && known.name == name);
        let old = known.map(|index| self.reading.subscriptions.remove(index)).unwrap_or_default();
        let mut subscription = Subscription {
            server,
            name,
            host: row.text(Column::Connection).and_then(sql::host).or(old.host),
            publications: row.text(Column::Publications).map_or(old.publications, values::list),
            slot_name: row.string(Column::SubscriptionSlot).or(old.slot_name),
            enabled: enabled.or(old.enabled),
            copy_data: Some(false),
            streaming: row.get(Column::Streaming, streaming).or(old.streaming),
            origin: row.get(Column::Origin, |text| ["any", "none"].into_iter().find(|it| *it == text)).or(old.origin),
            retain_dead_tuples: row.flag(Column::Retains).or(old.retain_dead_tuples),
            max_retention_duration_ms: row
                .count(Column::RetentionLimit)
                .map(|ms| ms as u32)
                .or(old.max_retention_duration_ms),
            synchronous_commit: COMMIT_MODES
                .into_iter()
                .find(|mode| Some(*mode) == commit_mode)
                .or(old.synchronous_commit),
            disable_on_error: row.flag(Column::DisableOnError).or(old.disable_on_error),
            retention_active: row.flag(Column::RetentionActive),
            options: options(row),
            is_stopped: enabled == Some(false),
            ..old
        };
        subscription.evidence = self.evidence(row.evidence());
        self.add_subscription(subscription).unwrap_or_else(|refusal| self.refuse(refusal));
        Some(())
    }

    pub(super) fn read_error_count(&mut self, row: &Row, sample: &Sample) -> Option<()> {
        row.has_any(&[Column::ApplyErrors, Column::SyncErrors, Column::Conflicts]).then_some(())?;
        let subscription = row.string(Column::Subscription).unwrap_or_else(|| "unnamed".to_owned());
        self.note_oid(row, &subscription);
        let conflicts = row.all(Column::Conflicts).filter_map(|field| {
            let count = values::count(field.text()?).filter(|count| *count > 0.0)?;
            Some((field.heading.trim_start_matches("confl_").to_owned(), count))
        });
        let sequence_errors = row.count(Column::SequenceErrors).unwrap_or_default();
        row.text(Column::ResetTime);
        let count = ErrorCount {
            server: sample.server,
            subscription,
            at_s: sample.at_s,
            apply_errors: row.count(Column::ApplyErrors),
            sync_errors: row.count(Column::SyncErrors).map(|count| count + sequence_errors),
            conflicts: conflicts.collect(),
            evidence: self.evidence(row.evidence_without_zeros()),
        };
        self.reading.error_counts.push(count);
        Some(())
    }

    pub(super) fn read_table_state(&mut self, row: &Row, sample: &Sample) -> Option<()> {
        let state = row.get(Column::TableState, |text| match text {
            "i" => Some(SyncState::Waiting),
            "d" => Some(SyncState::Copying),
            "f" | "s" => Some(SyncState::CatchingUp),
            "r" => Some(SyncState::Ready),
            _ => None,
        })?;
        let by_oid = || self.reading.oids.get(&(row.count(Column::SubscriptionOid)? as u32)).cloned();
        let state = TableState {
            server: sample.server,
            subscription: row.string(Column::Subscription).or_else(by_oid),
            at_s: sample.at_s,
            table: row.table(Column::Table).or_else(|| row.table(Column::CopiedTable)),
            state,
            count: row.count(Column::Count).unwrap_or(1.0),
            evidence: self.evidence(row.evidence()),
        };
        self.reading.table_states.push(state);
        Some(())
    }

    pub(super) fn read_publication(&mut self, row: &Row, sample: &Sample) -> Option<()> {
        let described = || row.string(Column::Name).or_else(|| Some(self.described.as_ref()?.0.clone()));
        let name = row.string(Column::Publication).or_else(|| row.has(Column::AllTables).then(described)?)?;
        let server = sample.server;
        self.change_publication(server, &name, |publication| {
            if let Some(table) = row.table(Column::Table) {
                if row.flag(Column::Except) == Some(true) {
                    publication.except.extend((!publication.except.contains(&table)).then_some(table));
                    return Ok(());
                }
                let filter = row.text(Column::RowFilter).map(sql::row_filter).transpose()?;
                let is_hidden = row.flag(Column::IsFiltered) == Some(true) && filter.is_none();
                publication
                    .columns
                    .extend(row.text(Column::PublishedNames).map(|list| (table.clone(), values::list(list))));
                if is_hidden {
                    row.doubt(format!("Table {table} was locked, so its row filter in {name} is not known."));
                }
                let known = publication.tables.entry(table).or_default();
                *known = if is_hidden { known.take().or_else(|| Some(sql::unknown_filter())) } else { filter };
            }
            let schema = row.string(Column::PublishedSchema).filter(|schema| !publication.schemas.contains(schema));
            publication.schemas.extend(schema);
            publication.all_tables = row.flag(Column::AllTables).unwrap_or(publication.all_tables);
            publication.via_root = row.flag(Column::ViaRoot).or(publication.via_root);
            if row.has(Column::PublishesInserts) {
                let published = ACTIONS.into_iter().filter(|&(column, _)| row.flag(column) != Some(false));
                publication.publish = published.map(|(_, action)| action).collect();
            }
            publication.options.extend(options(row));
            Ok(())
        });
        Some(())
    }

    /// The lines that `\dRp+` prints around its table. `follows` is the next line.
    pub(in crate::read) fn read_description(&mut self, line: &str, follows: &str) -> Option<()> {
        if let Some(name) =
            line.strip_prefix("Publication ").filter(|_| follows.contains("Owner") || follows.starts_with(['-', '+']))
        {
            self.described = Some((name.to_owned(), ""));
            return Some(());
        }
        let (name, list) = self.described.clone()?;
        if let Some(list) = ["Tables:", "Tables from schemas:", "Except tables:"].into_iter().find(|list| *list == line)
        {
            self.described = Some((name, list));
            return Some(());
        }
        let (item, rest) = line.strip_prefix('"').filter(|_| !list.is_empty())?.split_once('"')?;
        let (columns, filter) =
            rest.split_once("WHERE ").map_or((rest, None), |(columns, filter)| (columns, Some(filter)));
        let server = self.server();
        self.change_publication(server, &name, |publication| {
            match list {
                "Tables:" => {
                    let columns = Some(columns.trim_matches([' ', '(', ')'])).filter(|columns| !columns.is_empty());
                    publication.columns.extend(columns.map(|columns| (item.to_owned(), values::list(columns))));
                    publication.tables.insert(item.to_owned(), filter.map(sql::row_filter).transpose()?);
                }
                "Except tables:" => publication.except.push(item.to_owned()),
                _ => publication.schemas.push(item.to_owned()),
            }
            Ok(())
        });
        Some(())
    }

    pub(super) fn note_oid(&mut self, row: &Row, subscription: &str) {
        let oid = row.count(Column::SubscriptionOid).or_else(|| values::count(row.under("oid")?));
        self.reading.oids.extend(oid.map(|oid| (oid as u32, subscription.to_owned())));
    }
}

fn streaming(text: &str) -> Option<&'static str> {
    match text {
        "p" | "parallel" => Some("parallel"),
        other => Some(if values::flag(other)? { "on" } else { "off" }),
    }
}

fn options(row: &Row) -> BTreeMap<String, String> {
    let fields = row.all(Column::OtherOption);
    fields.filter_map(|field| Some((field.heading.to_string(), field.text()?.to_owned()))).collect()
}

//! Prometheus text. The metrics of one view with the same labels are one row, and the end of each name is its column.

use std::collections::BTreeMap;
use std::rc::Rc;

use winnow::ascii::{space0, space1};
use winnow::combinator::{alt, delimited, opt, preceded, repeat, separated, terminated};
use winnow::error::EmptyError;
use winnow::prelude::*;
use winnow::token::{any, none_of, rest, take_while};

use super::{MAX_COLUMNS, Record, Table};
use crate::read::columns::heading;
use crate::read::lines::Lines;
use crate::reading::{SENDERS, SLOTS, WORKERS};

/// What the names of a view's metrics have in them, after any prefix of the exporter's own.
const VIEWS: [(&str, &str); 10] = [
    ("pg_replication_slots_", SLOTS),
    ("pg_replication_slot_", SLOTS),
    ("pg_stat_replication_", SENDERS),
    ("pg_stat_subscription_stats_", "pg_stat_subscription_stats"),
    ("pg_stat_subscription_", WORKERS),
    ("pg_stat_user_tables_", "pg_stat_user_tables"),
    ("pg_stat_activity_", "pg_stat_activity"),
    ("pg_database_wraparound_", "pg_database"),
    ("pg_database_", "pg_database"),
    ("pg_settings_", "pg_settings"),
];
/// The labels that tell one row from another. The other labels may differ between the metrics of one row.
const KEY_LABELS: [&str; 9] =
    ["instance", "server", "pod", "slot_name", "application_name", "client_addr", "subname", "schemaname", "relname"];

struct Metric<'a> {
    name: &'a str,
    labels: Vec<(&'a str, String)>,
    value: &'a str,
    time: Option<&'a str>,
}

pub(super) fn parse(lines: &Lines, index: usize) -> Option<Table> {
    metric(lines.text(index)?).filter(|metric| view_of(metric.name).is_some())?;
    let (mut records, mut places, mut end) = (Vec::<Record>::new(), BTreeMap::new(), index);
    for (line, text) in lines.output(index) {
        let metric = metric(text);
        if metric.is_none() && !text.starts_with("# HELP") && !text.starts_with("# TYPE") {
            break;
        }
        end += 1;
        let Some(((view, column), metric)) = metric.and_then(|metric| Some((view_of(metric.name)?, metric))) else {
            records.extend((!text.starts_with('#')).then(|| Record { line: line.number, ..Record::default() }));
            continue;
        };
        let is_key = |label: &str| KEY_LABELS.contains(&label) || !view.contains("replication");
        let key: Vec<_> = metric.labels.iter().filter(|(label, _)| is_key(label)).cloned().collect();
        let cells = cells(view, column, &metric);
        let place = places.entry((view, key, metric.time)).or_insert(records.len());
        // The same metric again is from the next scrape.
        let is_taken = |record: &Record| {
            record.cells.len() >= MAX_COLUMNS
                || cells.last().is_some_and(|(own, _)| record.cells.iter().any(|(other, _)| other == own))
        };
        if records.get(*place).is_none_or(is_taken) {
            *place = records.len();
            records.push(Record { line: line.number, view: Some(view), ..Record::default() });
        }
        let known = &mut records[*place].cells;
        for cell in cells {
            if known.iter().all(|(name, _)| *name != cell.0) {
                known.push(cell);
            }
        }
    }
    Some(Table { records, end })
}

/// Its labels, and then its own cell. There are none for a state that it is not in.
fn cells(view: &str, column: &str, metric: &Metric) -> Vec<(Rc<str>, String)> {
    let label_name = |label: &str| if label == "pod" { "instance".to_owned() } else { heading(label) };
    let mut cells: Vec<(String, String)> =
        metric.labels.iter().map(|(label, text)| (label_name(label), text.clone())).collect();
    cells.extend(metric.time.map(|time| ("sampled_at".to_owned(), time.to_owned())));
    let number: f64 = metric.value.parse().unwrap_or(f64::NAN);
    let own = match (column, column.strip_suffix("_bytes").unwrap_or(column)) {
        _ if metric.labels.iter().any(|(label, _)| *label == column) && number == 0.0 => return Vec::new(),
        _ if metric.labels.iter().any(|(label, _)| *label == column) => (format!("{column}_"), String::new()),
        // The exporters' own query counts this from `restart_lsn`.
        ("pg_wal_lsn_diff", _) if view == SLOTS => ("retained_wal".to_owned(), metric.value.to_owned()),
        ("age_datfrozenxid_seconds", _) => ("frozen_xid_age".to_owned(), metric.value.to_owned()),
        (_, lsn) if lsn.ends_with("_lsn") => {
            (lsn.to_owned(), format!("{:X}/{:X}", number as u64 >> 32, number as u64 as u32))
        }
        _ if view == "pg_settings" => setting(column, metric.value, number),
        _ => (column.to_owned(), metric.value.to_owned()),
    };
    cells.push(own);
    cells.into_iter().map(|(name, text)| (name.into(), text)).collect()
}

/// An exporter turns sizes into bytes and times into seconds, and leaves -1 as it is.
fn setting(column: &str, text: &str, number: f64) -> (String, String) {
    let with_unit = |(end, unit): (&str, &str)| {
        Some((column.strip_suffix(end)?.to_owned(), format!("{number}{}", if number < 0.0 { "" } else { unit })))
    };
    [("_bytes", "B"), ("_seconds", "s")].into_iter().find_map(with_unit).unwrap_or((column.to_owned(), text.to_owned()))
}

fn view_of(name: &str) -> Option<(&'static str, &str)> {
    VIEWS.into_iter().find_map(|(start, view)| Some((view, name.split_once(start)?.1)))
}

fn metric(line: &str) -> Option<Metric<'_>> {
    const MAX_LABELS: usize = 40;
    let name = || take_while::<_, _, EmptyError>(1..200, |c: char| c.is_ascii_alphanumeric() || c == '_' || c == ':');
    let quoted = delimited('"', repeat(0.., alt((preceded('\\', any), none_of('"')))), '"');
    let label = (preceded(space0, name()), preceded('=', quoted));
    let labels = delimited('{', terminated(separated(0..=MAX_LABELS, label, ','), opt(',')), '}');
    let (name, labels, rest) = (name(), opt(labels), preceded(space1, rest)).parse(line).ok()?;
    let mut words = rest.split_whitespace();
    let (value, time) = (words.next()?, words.next());
    (value.parse::<f64>().is_ok() && name.contains('_') && words.next().is_none()).then(|| Metric {
        name,
        labels: labels.unwrap_or_default(),
        value,
        time,
    })
}

//! A reading in words.

use std::collections::{BTreeMap, BTreeSet};

use pghorizon_scenario::units::{show_count, show_duration, show_size, show_whole};

use crate::reading::{Counter, FeedSample, PgbenchRun, Publication, Reading, Server, Subscription};
use crate::words::{counted, list, percent, printable, short_table};

/// Of each kind. The JSON report has them all.
const MAX_LINES: usize = 50;

pub fn lines(reading: &Reading) -> Vec<String> {
    let latest: BTreeMap<_, _> = reading.feeds.iter().map(|it| ((it.view, it.server, &it.name), it)).collect();
    let kinds: [Vec<String>; 7] = [
        (1..).zip(&reading.runs).map(|(number, it)| format!("pgbench run {number}: {}", run(it))).collect(),
        reading.servers.iter().filter_map(server).collect(),
        reading.publications.iter().map(publication).collect(),
        reading.subscriptions.iter().map(subscription).collect(),
        latest.into_values().map(feed).collect(),
        tables(reading).into_iter().collect(),
        rates(reading),
    ];
    let shortened = kinds.into_iter().flat_map(|mut lines| {
        let more = lines.len().saturating_sub(MAX_LINES);
        lines.truncate(MAX_LINES);
        lines.into_iter().chain((more > 0).then(|| format!("And {more} more like these")))
    });
    shortened.map(|line| printable(&line) + ".").collect()
}

fn joined<const N: usize>(parts: [Option<String>; N]) -> String {
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

fn run(run: &PgbenchRun) -> String {
    joined([
        Some(run.tps.map_or("no TPS".to_owned(), |tps| format!("{tps:.2} TPS"))),
        run.aborted.then(|| "aborted".to_owned()),
        run.throttled.then(|| "throttled".to_owned()),
        run.script.map(str::to_owned),
        run.clients.map(|clients| counted(clients as usize, "client")),
        run.scale.map(|scale| format!("scale {scale}")),
        run.duration_s.map(show_duration),
        (!run.intervals.is_empty()).then(|| format!("a curve of {}", counted(run.intervals.len(), "point"))),
    ])
}

fn server(server: &Server) -> Option<String> {
    let settings = server.settings.iter().map(|(name, it)| {
        let unit = it.unit.filter(|_| it.setting != "-1").map_or(String::new(), |unit| format!(" {unit}"));
        format!("{name} = {}{unit}", it.setting)
    });
    let settings = Some(settings.collect::<Vec<_>>().join(", ")).filter(|settings| !settings.is_empty());
    let subject = server
        .name
        .as_ref()
        .map_or(if server.is_identified { "A server" } else { "Settings" }.to_owned(), |name| format!("Server {name}"));
    let version = server.version.filter(|_| server.is_identified).map(|version| format!("PostgreSQL {version}"));
    let facts = joined([version, server.standby.as_ref().map(|_| "a standby".to_owned()), settings]);
    (!facts.is_empty()).then(|| format!("{subject}: {facts}"))
}

fn publication(publication: &Publication) -> String {
    let tables = publication.tables.iter().map(|(table, filter)| match filter {
        None => short_table(table).to_owned(),
        Some(filter) => format!(
            "{} ({} of its rows)",
            short_table(table),
            filter.share.map_or("an unknown share".to_owned(), percent)
        ),
    });
    let schemas = publication.schemas.iter().map(|schema| format!("schema {schema}"));
    let contents =
        list(publication.all_tables.then(|| "all tables".to_owned()).into_iter().chain(schemas).chain(tables));
    format!("Publication {}: {}", publication.name, if contents.is_empty() { "no tables" } else { &contents })
}

fn subscription(it: &Subscription) -> String {
    let options = joined([
        (!it.publications.is_empty()).then(|| format!("takes {}", list(&it.publications))),
        it.enabled.map(|enabled| if enabled { "enabled" } else { "disabled" }.to_owned()),
        it.retain_dead_tuples.map(|retains| format!("retention {}", if retains { "on" } else { "off" })),
        it.max_retention_duration_ms.filter(|&ms| ms > 0).map(|ms| format!("a limit of {} s", f64::from(ms) / 1000.0)),
        it.streaming.map(|streaming| format!("streaming {streaming}")),
    ]);
    format!("Subscription {}: {}", it.name, if options.is_empty() { "altered" } else { &options })
}

fn feed(sample: &FeedSample) -> String {
    let is_slot = sample.view == "pg_replication_slots";
    let facts = joined([
        sample.logical.map(|logical| if logical { "logical" } else { "physical" }.to_owned()),
        sample.active.map(|active| if active { "active" } else { "inactive" }.to_owned()),
        sample.behind_bytes.map(|bytes| format!("{} bytes behind", show_whole(bytes as f64))),
        sample.replay_lag_s.map(|lag_s| format!("a lag of {}", show_duration(lag_s))),
        sample.xmin.map(|xmin| format!("xmin {xmin}")).or(is_slot.then(|| "no data xmin".to_owned())),
    ]);
    format!("{} {}: {facts}", if is_slot { "Slot" } else { sample.view }, sample.name)
}

fn tables(reading: &Reading) -> Option<String> {
    let names: BTreeSet<&str> = reading.tables.iter().map(|sample| short_table(&sample.table)).collect();
    (!names.is_empty()).then(|| format!("Statistics of {}: {}", counted(names.len(), "table"), list(&names)))
}

fn rates(reading: &Reading) -> Vec<String> {
    let line = |rates: &[crate::reading::Rate]| {
        let figures = rates.iter().filter_map(|rate| match rate.counter {
            Counter::WalBytes => Some(format!("{}/h of WAL written", show_size(rate.per_s * 3600.0))),
            Counter::AppliedBytes => Some(format!("{}/h applied by {}", show_size(rate.per_s * 3600.0), rate.of)),
            Counter::Transactions => Some(format!("{} write transactions a second", show_count(rate.per_s))),
            _ => None,
        });
        let changes =
            rates.iter().filter(|it| [Counter::Inserts, Counter::Updates, Counter::Deletes].contains(&it.counter));
        let changes = changes
            .map(|rate| rate.per_s)
            .reduce(|a, b| a + b)
            .map(|per_s| format!("{} rows changed a second", show_count(per_s)));
        let on = reading.servers[rates[0].server].name.as_ref().map_or(String::new(), |name| format!(" on {name}"));
        format!("Over {}{on}: {}", show_duration(rates[0].over_s), list(figures.chain(changes)))
    };
    reading.rates.chunk_by(|a, b| a.server == b.server).map(line).collect()
}

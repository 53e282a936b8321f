//! A reading in words.

use std::collections::{BTreeMap, BTreeSet};

use pghorizon_scenario::units::{show_count, show_duration, show_size, show_whole};

use crate::reading::{
    Counter, ErrorCount, FeedSample, Member, PgbenchRun, Publication, Reading, SLOTS, Server, Session, Subscription,
    TableSample, Vacuum, WORKERS,
};
use crate::words::{at_least, counted, list, percent, printable, short_table};

/// The most lines listed of each kind. The JSON report has them all.
const MAX_LINES: usize = 50;

pub(super) fn lines(reading: &Reading) -> Vec<String> {
    let feeds = reading.feeds.iter().chain(&reading.copies);
    let latest: BTreeMap<_, _> =
        feeds.map(|it| ((it.view, it.server, &it.name, it.namesakes, &it.table), it)).collect();
    let errors: BTreeMap<_, _> = reading.error_counts.iter().map(|it| ((it.server, &it.subscription), it)).collect();
    let sessions: BTreeMap<_, _> = reading.sessions.iter().map(|it| ((it.server, it.pid, &it.gid), it)).collect();
    let labels = labels(reading);
    let kinds: [Vec<String>; 12] = [
        (1..).zip(&reading.runs).map(|(number, it)| format!("pgbench run {number}: {}", run(it))).collect(),
        reading.servers.iter().zip(&labels).filter_map(|(it, label)| server(it, label.as_deref())).collect(),
        reading.publications.iter().map(publication).collect(),
        reading.subscriptions.iter().map(subscription).collect(),
        latest.into_values().map(feed).collect(),
        tables(reading),
        errors.into_values().map(error_count).collect(),
        sessions.into_values().map(session).collect(),
        reading.members.iter().map(member).collect(),
        reading.vacuums.iter().map(vacuum).collect(),
        counts(reading),
        rates(reading, &labels),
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
        (!run.intervals.is_empty()).then(|| format!("TPS for {}", counted(run.intervals.len(), "interval"))),
    ])
}

/// Each server's name, or else its number among those that the paste tells apart.
fn labels(reading: &Reading) -> Vec<Option<String>> {
    let mut numbers = (1..).map(|number| format!("no. {number}"));
    reading.servers.iter().map(|it| it.name.clone().or_else(|| it.is_identified.then(|| numbers.next())?)).collect()
}

fn server(server: &Server, label: Option<&str>) -> Option<String> {
    let settings = server.settings.iter().map(|(name, it)| {
        let unit = it.unit.filter(|_| it.setting != "-1").map_or(String::new(), |unit| format!(" {unit}"));
        format!("{name} = {}{unit}", it.setting)
    });
    let settings = Some(settings.collect::<Vec<_>>().join(", ")).filter(|settings| !settings.is_empty());
    let subject = label.map_or("Settings".to_owned(), |label| format!("Server {label}"));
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
        (!it.publications.is_empty()).then(|| format!("subscribes to {}", list(&it.publications))),
        it.enabled.map(|enabled| if enabled { "enabled" } else { "disabled" }.to_owned()),
        it.retain_dead_tuples.map(|retains| format!("retain_dead_tuples {}", if retains { "on" } else { "off" })),
        it.max_retention_duration_ms
            .filter(|&ms| ms > 0)
            .map(|ms| format!("max_retention_duration {} s", f64::from(ms) / 1000.0)),
        it.host.as_ref().map(|host| format!("from {host}")),
        it.streaming.map(|streaming| format!("streaming {streaming}")),
    ]);
    format!("Subscription {}: {}", it.name, if options.is_empty() { "altered" } else { &options })
}

fn feed(sample: &FeedSample) -> String {
    let bytes = |bytes: u64| format!("{}{} bytes", at_least(sample.is_lower_bound), show_whole(bytes as f64));
    let facts = joined([
        sample
            .logical
            .filter(|_| sample.view != WORKERS)
            .map(|logical| if logical { "logical" } else { "physical" }.to_owned()),
        sample.active.map(|active| if active { "active" } else { "inactive" }.to_owned()),
        sample.table.as_ref().map(|table| format!("copies {}", short_table(table))),
        sample.state.clone(),
        sample.sync_state.clone().filter(|state| state != "async"),
        sample.wal_status.clone().filter(|status| status != "reserved"),
        sample.behind_bytes.map(|it| match it {
            0 if sample.is_lower_bound => "0 bytes behind the newest position shown".to_owned(),
            _ => format!("{} behind", bytes(it)),
        }),
        sample.retained_bytes.filter(|&it| it > 0 || !sample.is_lower_bound).map(|it| format!("keeps {}", bytes(it))),
        sample
            .pinned_bytes
            .filter(|_| sample.retained_bytes.is_none())
            .map(|it| format!("restart_lsn {} bytes before that", show_whole(it as f64))),
        sample.safe_wal_bytes.map(|it| format!("safe_wal_size {}", show_whole(it))),
        sample.replay_lag_s.map(|lag_s| format!("a lag of {}", show_duration(lag_s))),
        sample.is_unused.then(|| "no restart_lsn".to_owned()).filter(|_| sample.view == SLOTS),
        sample
            .xmin
            .map(|xmin| format!("xmin {xmin}"))
            .or((sample.view == SLOTS && sample.shows_xmin).then(|| "no xmin".to_owned())),
    ]);
    let kind = match sample.view {
        SLOTS => "Slot",
        WORKERS => "Worker of",
        _ => "Walsender for",
    };
    format!("{kind} {}: {}", sample.name, if facts.is_empty() { "only its name" } else { &facts })
}

fn error_count(count: &ErrorCount) -> String {
    let errors = |count: Option<f64>, of| count.map(|count| format!("{} in {of}", show_whole(count)));
    format!(
        "Errors of {}: {}",
        count.subscription,
        joined([errors(count.apply_errors, "apply"), errors(count.sync_errors, "table copies")])
    )
}

fn session(session: &Session) -> String {
    let has_neither = session.shows_xids && session.oldest_xid().is_none() && session.age.is_none();
    let facts = joined([
        session.state.clone(),
        session.open_s.map(|open_s| format!("open for {}", show_duration(open_s))),
        session.xid.map(|xid| format!("xid {xid}")),
        session.xmin.map(|xmin| format!("xmin {xmin}")),
        has_neither.then(|| "neither xid nor xmin".to_owned()),
    ]);
    match (&session.gid, session.pid) {
        (Some(gid), _) => format!("Prepared transaction {gid}: {facts}"),
        (None, pid) => format!("Backend {}: {facts}", pid.map_or("with no pid".to_owned(), |pid| pid.to_string())),
    }
}

fn member(member: &Member) -> String {
    let facts = joined([
        member.is_leader.map(|is_leader| if is_leader { "the leader" } else { "a standby" }.to_owned()),
        member.state.clone(),
        member.timeline.map(|timeline| format!("timeline {timeline}")),
        member.lag_bytes.map(|bytes| format!("{} behind", show_size(bytes))),
        member.wal_bytes.map(|bytes| format!("{} of WAL", show_size(bytes))),
        member.data_bytes.map(|bytes| format!("{} of data", show_size(bytes))),
        member.disk_used_pct.map(|pct| format!("{pct}% full")),
    ]);
    format!("Server {}: {facts}", member.name)
}

fn vacuum(vacuum: &Vacuum) -> String {
    let facts = joined([
        Some(format!("{} dead rows not removable", show_whole(vacuum.dead_rows))),
        vacuum.live_rows.map(|rows| format!("{} live", show_whole(rows))),
        vacuum.cutoff_xid.map(|xid| format!("cutoff {xid}")),
    ]);
    format!("VACUUM of {}: {facts}", short_table(&vacuum.table))
}

fn counts(reading: &Reading) -> Vec<String> {
    let states: f64 = reading.table_states.iter().map(|it| it.count).sum();
    let oldest = reading.frozen_ages.iter().max_by(|a, b| a.xids.total_cmp(&b.xids));
    let lines = [
        (states > 0.0).then(|| format!("pg_subscription_rel: {}", counted(states as usize, "row"))),
        oldest.map(|it| format!("The oldest unfrozen xid is in {}, with an age of {}", it.of, show_whole(it.xids))),
        (!reading.log.is_empty())
            .then(|| format!("Server log: {} on replication", counted(reading.log.len(), "message"))),
    ];
    lines.into_iter().flatten().collect()
}

fn tables(reading: &Reading) -> Vec<String> {
    let is_counted = |it: &&TableSample| {
        it.n_live_tup.or(it.n_dead_tup).or(it.n_tup_ins).or(it.n_tup_upd).or(it.reltuples).is_some()
    };
    let names: BTreeSet<&str> =
        reading.tables.iter().filter(is_counted).map(|sample| short_table(&sample.table)).collect();
    let statistics =
        (!names.is_empty()).then(|| format!("Statistics of {}: {}", counted(names.len(), "table"), list(&names)));
    let sizes: BTreeMap<_, _> =
        reading.tables.iter().filter_map(|it| Some((short_table(&it.table), it.size_bytes?))).collect();
    statistics
        .into_iter()
        .chain(sizes.into_iter().map(|(table, bytes)| format!("Table {table}: {}", show_size(bytes))))
        .collect()
}

fn rates(reading: &Reading, labels: &[Option<String>]) -> Vec<String> {
    let line = |rates: &[crate::reading::Rate]| {
        let figures = rates.iter().filter_map(|rate| match rate.counter {
            Counter::WalBytes => Some(format!("{}/h of WAL written", show_size(rate.per_s * 3600.0))),
            Counter::AppliedBytes => Some(format!("{}/h confirmed by {}", show_size(rate.per_s * 3600.0), rate.of)),
            Counter::Transactions => Some(format!("{} write transactions a second", show_count(rate.per_s))),
            Counter::PageImages if rate.per_s > 0.0 => {
                Some(format!("{} full-page images a second", show_count(rate.per_s)))
            }
            Counter::PageReads if rate.per_s > 0.0 => {
                Some(format!("{} pages a second read into shared_buffers", show_count(rate.per_s)))
            }
            _ => None,
        });
        let changes =
            rates.iter().filter(|it| [Counter::Inserts, Counter::Updates, Counter::Deletes].contains(&it.counter));
        let changes = changes
            .map(|rate| rate.per_s)
            .reduce(|a, b| a + b)
            .map(|per_s| format!("{} rows changed a second", show_count(per_s)));
        let on = labels[rates[0].server].as_ref().map_or(String::new(), |name| format!(" on {name}"));
        format!("Over {}{on}: {}", show_duration(rates[0].over_s), list(figures.chain(changes)))
    };
    reading.rates.chunk_by(|a, b| a.server == b.server).map(line).collect()
}

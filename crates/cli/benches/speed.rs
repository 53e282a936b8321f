//! The native benchmark: `cargo xtask bench native`. Each result is the median of several runs.

use std::fmt::Write;
use std::hint::black_box;
use std::time::{Duration, Instant};

use peak_alloc::PeakAlloc;
use pghorizon_analysis::{Advice, Ranges, Report, Verdict};
use pghorizon_generated::Generated;
use pghorizon_paste::{Source, Target, import, read};
use pghorizon_planner::{Axis, Question, Solver, Sweep};
use pghorizon_scenario::{Scenario, presets};
use pghorizon_sim::{Options, run};
use rayon::prelude::*;

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

/// Time in milliseconds, and peak heap in megabytes.
fn measure<T>(work: impl Fn() -> T) -> (f64, f64) {
    let before_bytes = HEAP.current_usage();
    HEAP.reset_peak_usage();
    let (mut times_ms, started) = (Vec::new(), Instant::now());
    while times_ms.len() < 5 || started.elapsed() < Duration::from_millis(500) {
        let start = Instant::now();
        black_box(work());
        times_ms.push(start.elapsed().as_secs_f64() * 1e3);
    }
    times_ms.sort_by(f64::total_cmp);
    (times_ms[times_ms.len() / 2], (HEAP.peak_usage() - before_bytes) as f64 / 1e6)
}

fn measure_run(scenario: &Scenario, interval_s: f64) -> (f64, f64) {
    measure(|| run(scenario.model(), Options::new(interval_s)).expect("it is within the limits"))
}

fn show(label: &str, (time_ms, heap_mb): (f64, f64)) {
    println!("{label:<58} {time_ms:>9.2} ms {heap_mb:>7.2} MB");
}

/// A publisher under a daily cycle, with subscriptions that retain. The first has an hour's outage on the second day.
fn estate(days: u32, subscriptions: u32, tables: u32, events: u32) -> Scenario {
    let mut text = format!("format = 1\nduration = '{days}d'\nnode.pub = {{}}\nnode.sub = {{}}\n");
    for index in 0..subscriptions {
        let _ = writeln!(text, "[workload.w{index}]\nnode = 'pub'\nrate = 100\ncycle = {{ period = '1d' }}");
        for table in 0..tables {
            let _ = writeln!(text, "table.t{table} = {{ hot_rows = 5000, updates = {} }}", 4.0 / f64::from(tables));
        }
        let _ = writeln!(text, "[subscription.s{index}]\nfrom = 'pub'\nto = 'sub'\nworkloads = ['w{index}']");
        let _ = writeln!(text, "copy_data = false\nretain_dead_tuples = true");
    }
    text += "[[event]]\nat = '30h'\noutage = { subscription = 's0', for = '1h' }\n";
    for event in 0..events {
        let at_s = u64::from(days) * 86_400 * u64::from(event) / u64::from(events);
        let _ = writeln!(text, "[[event]]\nat = '{at_s}s'\nhold_snapshot = {{ node = 'sub', for = '1min' }}");
    }
    Scenario::parse(&text).expect("it is valid")
}

/// The same estate with indexed tables that outgrow both caches, and checkpoints that WAL brings on.
fn on_disks(estate: &Scenario) -> Scenario {
    let of_key = |key: &str| match key {
        "cache" => Some("1GB"),
        "read_latency" | "flush_latency" => Some("200us"),
        "iops" => Some("100000"),
        "max_slot_wal_keep_size" => Some("1TB"),
        "rows" => Some("10000000"),
        "hot_rows" => Some("1000000"),
        "indexes" => Some("2"),
        _ => None,
    };
    let paths = estate.paths();
    let values = paths.iter().filter_map(|path| Some((path.as_str(), of_key(path.rsplit('.').next()?)?)));
    estate.with_all(values.filter(|(path, _)| !path.starts_with("event"))).expect("they are paths")
}

/// Clients against the split, as `pghorizon sweep` runs it.
fn sweep(collapse: &Scenario) -> usize {
    let axis = |path| Axis::new(collapse, path, "1..32").expect("it is a path");
    let (x, y) = (axis("workload.orders.clients"), axis("subscription.feed.split"));
    let outputs = Sweep::default_output(collapse).into_iter().collect();
    let sweep = Sweep::new(collapse.clone(), x, Some(y), outputs).expect("it is within the limits");
    assert_eq!(sweep.cell_count(), 32 * 32);
    (0..sweep.cell_count()).into_par_iter().filter(|&cell| sweep.cell(cell).is_ok()).count()
}

/// Reads and imports a pgbench run with a progress line each second.
fn measure_import(seconds: u32) -> (f64, f64) {
    let line = |t_s| format!("progress: {t_s}.0 s, {}.5 tps, lat 0.400 ms stddev 0.100, 0 failed\n", 2000 + t_s % 97);
    let text: String = (1..=seconds).map(line).collect();
    measure(|| import(read(&[Source { name: "pgbench", text: &text }], None), Target::default()))
}

/// What `pghorizon why` does, once for each of so many generated scenarios.
fn show_why(scenarios: u64) {
    let mut untried = 0;
    let mut why = |seed| {
        let (scenario, start) = (Generated::new(seed).scenario(), Instant::now());
        let report = Report::new(&scenario, None).expect("it is within the limits");
        black_box(Verdict::last(&report));
        untried += usize::from(!Advice::new(&report).untried.is_empty());
        start.elapsed().as_secs_f64() * 1e3
    };
    let mut times_ms: Vec<_> = (0..scenarios).map(&mut why).collect();
    times_ms.sort_by(f64::total_cmp);
    let [median, ninth, worst] = [5, 9, 10].map(|tenths| times_ms[times_ms.len() * tenths / 10 - 1]);
    println!("\nWhy, with remedies, over {scenarios} generated scenarios");
    println!(
        "  median {median:.0} ms, nine in ten {ninth:.0} ms, worst {worst:.0} ms; {untried} left some remedy untried"
    );
}

/// The longest outage of two-way replication under a daily cycle, which is tried at each hour.
fn solve_daily_peak() -> Option<f64> {
    let scenario =
        Scenario::parse(include_str!("../../analysis/tests/scenarios/daily-peak.toml")).expect("it is valid");
    Solver { subscription: Some("e2w".into()), ..Solver::new(scenario, Question::Outage) }.solve().ok()?.value
}

/// The collapse for a year, with a load cycle of this period.
fn measure_refusal(collapse: &Scenario, period: &str) -> (f64, f64) {
    let year = collapse.with_all([("duration", "366d"), ("workload.orders.cycle.period", period)]);
    let year = year.expect("they are paths");
    measure(|| run(year.model(), Options::new(86_400.0)).map(drop).expect_err("it is too large"))
}

fn compare(what: &str, (usual_ms, usual_mb): (f64, f64), (time_ms, heap_mb): (f64, f64)) {
    println!("  {what:<56} {:>8.1}x time {:>4.1}x memory", time_ms / usual_ms, heap_mb / usual_mb);
}

fn main() {
    let collapse = presets::find("collapse").expect("it is a preset").scenario();
    let measured = |tps: &str| {
        let values = [("workload.orders.measured_tps", tps), ("workload.local.measured_tps", tps)];
        collapse.with_all(values).expect("they are paths")
    };
    show("The ten-minute collapse", measure_run(&collapse, 1.0));
    show("  with measured_tps = 17,000", measure_run(&measured("17000"), 1.0));
    show("  with measured_tps = 1,700,000", measure_run(&measured("1700000"), 1.0));
    show("  with its baseline, as a report", measure(|| Report::new(&collapse, None)));
    show("  and with its band", measure(|| Report::new(&collapse, None).and_then(|report| Ranges::new(&report))));
    show("30 days, 16 subscriptions, a daily cycle, an outage", measure_run(&estate(30, 16, 4, 0), 1800.0));
    show("  with indexes, frequent checkpoints and storage", measure_run(&on_disks(&estate(30, 16, 4, 0)), 1800.0));
    show("A 32 x 32 sweep of the collapse, on all cores", measure(|| sweep(&collapse)));

    show("The longest outage under a daily peak", measure(solve_daily_peak));
    show("Refusing a year of one-minute cycles, for its steps", measure_refusal(&collapse, "1min"));
    show("Refusing a year of hourly cycles, for its backlog", measure_refusal(&collapse, "1h"));
    show_why(1_000);

    println!("\nTen times as much, with an hourly reading");
    let usual = measure_run(&estate(3, 3, 4, 50), 3600.0);
    let larger = [
        ("duration", estate(30, 3, 4, 50)),
        ("subscriptions", estate(3, 30, 4, 50)),
        ("tables", estate(3, 3, 40, 50)),
        ("events", estate(3, 3, 4, 500)),
    ];
    for (what, scenario) in larger {
        compare(what, usual, measure_run(&scenario, 3600.0));
    }
    compare("pasted text", measure_import(6_000), measure_import(60_000));
}

//! An outside program, written against `scenario` and `analysis` as they were released. It must compile unchanged:
//! its matches have no catch-all arm, and its struct literals and patterns name every field.

use std::error::Error;

use pghorizon_analysis::{
    Bottleneck, Cause, Check, Checked, Event, Feed, Figure, Holder, Horizon, Job, LogLine, Output, Progress, Remedy,
    RemedyKind, Report, Slowdown, State, TooLarge, Trial, Unit, UnknownOutput, Verdict, View, Warning, WarningKind,
    changes, compare, csv_cell, default_interval_s, finish, remedies, remedies_job, server_log, words,
};
use pghorizon_scenario::limits::{self, Limit};
use pghorizon_scenario::presets::{self, Preset};
use pghorizon_scenario::units::{self, Dimension, Quantity, Rounding};
use pghorizon_scenario::{
    EventEntry, FORMAT, Field, Kind, Liveness, Problem, Problems, Scenario, Section, Value, decode_text, fields, link,
    machine, may_hold_password, nearest, path, printable, quote, reference, tidy_text,
};

type Outcome = Result<(), Box<dyn Error>>;

const CLIENTS: &str = "workload.orders.clients";

fn collapse() -> Scenario {
    presets::find("collapse").unwrap().scenario()
}

/// Compiles only while these are all the variants of their enum.
macro_rules! exhaustive {
    ($($name:ident { $($variant:pat),+ })+) => {
        $(const _: fn($name) = |value| {
            use $name::*;
            match value { $($variant => {})+ }
        };)+
    };
}

exhaustive! {
    Value { None, Bool(true | false), Number(_), Text(_), List(_) }
    Dimension { Count, Fraction, Time, Size, Rate, HourlySize }
    Rounding { None, Whole, Setting }
    Section { Run, Machine, Node, Standby, Workload, Table, Subscription, Event }
    Kind { Bool, Number(Quantity { .. }), Text, Choice([..]), Choices([..]), Reference([..]), References(_) }
    Liveness { Live, Disable, Restart, Fixed }
    Figure { Number(_), Range([_, _]), Never }
    Unit { Tps, Count, Seconds, Bytes, Percent, Flag }
    TooLarge { Output, History, Work, TableSyncs }
    Bottleneck { Decoding, Network, Apply }
    Holder {
        ConflictSlot { subscription: _, index: _ }, StandbyFeedback { standby: _, index: _ }, Snapshot,
        OpenTransaction, InitialCopy
    }
    State { Steady, KeepsUp, HorizonHeld, Copying, CatchesUp, Slowed, Stalled, NeverCatchesUp, Collapsed, DiskFull }
    WarningKind {
        DiskFills, SlotLost, NearCliff, Starved, RetentionStopped, LimitNotEnforced, NoEffect, Split,
        UnreleasedPatch, Extrapolation
    }
    RemedyKind {
        Enable, RaiseLimits, Index, Streaming, SyncWorkers, ParallelWorkers, Split, RetentionLimit,
        RetentionOff, EaseLoad, Feedback, DropSlot, SlotLimit, ShorterQuery
    }
}

/// Compiles only while these are the fields of their struct. `..` follows them where some are private.
macro_rules! shaped {
    ($($name:ident { $($field:ident: $type:ty),+ $(; $rest:tt)? })+) => {
        $(const _: fn($name) -> ($($type,)+) = |$name { $($field,)+ $($rest)? }| ($($field,)+);)+
    };
}

type Word = &'static str;

shaped! {
    Preset { name: Word, text: Word }
    Limit { name: Word, max: usize }
    Problem { line: Option<usize>, path: String, message: String, fix: Option<String> }
    EventEntry { path: String, at_s: f64, for_s: f64, label: String }
    Quantity { dimension: Dimension, base: Word, min: f64, max: f64, rounding: Rounding }
    Field {
        section: Section, key: Word, kind: Kind, default: Option<Word>, required: bool, liveness: Liveness, main: bool,
        help: Word, rival: Option<Word>; ..
    }
    Trial { baseline: bool, apply_speed: f64 }
    Report { scenario: Scenario, interval_s: f64; .. }
    Output { path: String, label: String, unit: Unit, meaning: Word; .. }
    UnknownOutput { path: String, nearest: Option<String> }
    Check { output: Output, bound: f64; .. }
    Checked { passed: bool, figure: Figure, text: String }
    Event { t_s: f64, kind: Word, subject: String, part: Option<usize>, text: String }
    LogLine { t_s: f64, server: String, level: Word, message: String, extra: Option<String> }
    View { name: Word, query: Word, columns: &'static [Word], rows: Vec<Vec<String>> }
    Verdict {
        t_s: f64, state: State, headline: String, causes: Vec<Cause>, warnings: Vec<Warning>, subscriptions: Vec<Feed>,
        horizons: Vec<Horizon>, slowdowns: Vec<Slowdown>
    }
    Cause { topic: Word, figure: String, text: String }
    Warning { kind: WarningKind, text: String, in_s: Option<f64> }
    Feed {
        index: usize, name: String, state: State, catches_up_in_s: Option<f64>, synced_in_s: Option<f64>,
        bottleneck: Bottleneck, input_tps: f64, capacity_tps: f64, load: f64, highest_input_tps: f64,
        highest_input_bytes_per_s: f64, headroom: Option<f64>, near_cliff: bool; ..
    }
    Horizon {
        node: String, holder: Option<Holder>, age_s: f64, dead_versions: f64, catalog_age_s: f64,
        retained_wal_bytes: f64
    }
    Slowdown { index: usize, node: usize, workload: String, tps: f64, unheld_tps: f64, loss: f64 }
    Remedy {
        kind: RemedyKind, title: String, changes: Vec<String>, scenario: Scenario, output: Output, before: Figure,
        after: Figure, cures: bool, gain: String, price: String
    }
}

#[test]
fn it_reads_a_scenario() -> Outcome {
    let scenario = Scenario::parse(&decode_text(collapse().text().as_bytes())?)?;
    assert!(!scenario.title().is_empty() && !scenario.description().is_empty() && scenario.notes().is_empty());
    assert_eq!(scenario.model().subscriptions[0].split.parts, 1);
    assert_eq!(scenario.names(Section::Node), ["pub", "sub"]);
    assert!(scenario.is_pgbench_table("orders", &scenario.tables("orders")[0].name));
    assert_eq!(scenario.get(CLIENTS).and_then(|value| value.number()), Some(15.0));
    assert_eq!(scenario.get_at(CLIENTS, 5.0), scenario.get(CLIENTS));
    assert_eq!(scenario.spelled(CLIENTS).as_deref(), Some("15"));
    assert!(scenario.is_set(CLIENTS) && scenario.line(CLIENTS).is_some());
    assert!(scenario.paths().len() > scenario.paths_of("node.sub").len());
    assert_eq!(link::decode(&link::encode(&scenario))?, scenario);
    assert_eq!(link::unpack(&link::pack("text"))?, "text");
    assert!(presets::all().len() + presets::questions().len() >= 21 && FORMAT >= 1);
    let Problems(problems) = Scenario::parse("format = 1").unwrap_err();
    assert!(problems[0].to_string().contains("duration"));
    Ok(())
}

#[test]
fn it_edits_a_scenario() -> Outcome {
    let scenario = collapse().with(CLIENTS, "3")?.with_all([("duration", "1min")])?.adjust(CLIENTS, "4")?;
    let spare = format!("node.{}", scenario.free_name("spare"));
    let grown = scenario.add_part(&spare, &[])?.rename(&spare, "other")?;
    assert_eq!(grown.without("node.other")?.names(Section::Node), ["pub", "sub"]);
    let timed = scenario.add_event(5.0, &[("drop.subscription", "feed")])?.move_event(0, 6.0)?;
    assert_eq!(timed.events()[0].at_s, 6.0);
    assert_eq!(timed.remove_event(0)?.with_all_at(9.0, &[(CLIENTS, "5")])?.events().len(), 1);
    let parallel = scenario.with_workers("sub", 4)?.with_workers_at(10.0, "sub", 8)?;
    assert_eq!((parallel.workers("sub"), parallel.workers_at("sub", 20.0)), (4, 8));
    let profile = machine::parse(&machine::to_toml(&machine::named(machine::NAMES[1]).unwrap()))?;
    assert_ne!(scenario.with_machine(&profile)?, scenario);
    Ok(())
}

#[test]
fn it_describes_fields() -> Outcome {
    let field = collapse().field(CLIENTS)?;
    assert!(fields().contains(field) && Section::Workload.fields().contains(field));
    assert_eq!(Section::Workload.field("clients"), Some(field));
    assert_eq!(Section::PARTS.map(Section::key), ["node", "standby", "workload", "subscription"]);
    assert_eq!((field.name(), field.group(), field.is_optional()), ("clients", None, false));
    assert_eq!(field.pattern(), "workload.NAME.clients");
    let value = field.parse("7")?;
    assert_eq!((field.spell(&value).as_str(), value.is_true(), value.text(), value.list().len()), ("7", false, "", 0));
    assert_eq!(field.quantity().unwrap().range().1, limits::CLIENTS.max as f64);
    assert!(reference::markdown().contains(&reference::takes(field)) && reference::json_schema().contains("clients"));
    Ok(())
}

#[test]
fn it_handles_text_and_units() -> Outcome {
    assert_eq!(path::join(&path::split("node.\"a b\"")?), format!("node.{}", path::key("a b")));
    assert_eq!((path::split_assignment("a=1")?, path::find_unquoted("a=1", |it| it == '=')), (("a", "1"), Some(1)));
    assert_eq!([quote("a"), printable("\u{1b}"), tidy_text("a\r\n")], ["\"a\"", "\\u001B", "a\n"]);
    assert!(may_hold_password("password=x") && nearest("fead", ["feed"]) == Some("feed"));
    assert_eq!(Problem::new("a").fix("b").at(Some(1), "c").line, Some(1));
    let time = Quantity::new(Dimension::Time, "s", 0.0, 600.0);
    assert_eq!([time.spell(time.parse("60")?), units::spell_duration(units::parse_duration("60s")?)], ["1min"; 2]);
    assert_eq!([units::parse_size("1kB")?, units::parse_count("1024")?], [1024.0; 2]);
    let shown = [units::show_duration, units::show_size, units::show_count, units::show_whole].map(|it| it(18_309.0));
    assert_eq!(shown, ["5.1 h", "18 kB", "18,300", "18,309"]);
    let said = [words::duration, words::size, words::count, words::tps, words::per_hour, words::percent];
    assert_eq!(said.map(|it| it(2.0)), ["2 s", "2 B", "2", "2 TPS", "7 kB/h", "200%"]);
    assert_eq!(words::list(&[words::plural(1.0, "row"), csv_cell("=")]), "1 row and '=");
    assert_eq!(words::significant(1234.0, 2), 1200.0);
    Ok(())
}

#[test]
fn it_knows_the_limits() {
    use limits::*;
    let scenarios = [FILE_BYTES, OPENINGS, NESTING, NAME_BYTES, TEXT_BYTES, LINK_BYTES, EVENTS, ACTIONS, DURATION_DAYS];
    let parts = [NODES, STANDBYS, WORKLOADS, SUBSCRIPTIONS, SPLIT, PARTS, WORKERS, limits::CLIENTS];
    let sizes = [TABLE_KINDS, TABLES, ROW_COSTS, OUTPUT_POINTS, SWEEP_CELLS, PASTE_BYTES];
    let histories = [HISTORY_BYTES, HISTORY_STEPS, HISTORY_ROWS, HISTORY_TRANSACTION, HISTORY_CHANGES, HISTORY_SPLIT];
    let lessons = [LESSON_BYTES, LESSON_STEPS, LESSON_CONTROLS, LESSON_LIST];
    for limit in [&scenarios[..], &parts, &sizes, &histories, &lessons].concat() {
        assert!(ALL.contains(&limit) && limit.check(limit.max + 1) == Err(limit.passed()));
    }
}

#[test]
fn it_reads_a_run() -> Outcome {
    let report = Report::new(&presets::find("limit-60s").unwrap().scenario(), None)?;
    let (model, path) = (report.model(), "workload.local.mean_tps");
    assert_eq!(report.interval_s, default_interval_s(model.duration_s));
    assert_eq!(report.run.t_s, report.baseline.as_ref().unwrap().t_s);
    let series = &report.series()[0];
    assert_eq!(series.values(), report.values(&series.path)?);
    assert!(series.at(report.index_at(5.0)) > 0.0 && !series.meaning.is_empty());
    let output = Output::find(model, path)?;
    assert!(Output::all(model).contains(&output) && !output.is_costly() && !output.needs_baseline());
    assert!(report.summary().contains(&(output.clone(), report.figure(path)?)));
    assert!(output.unit.say(output.read(&report)).ends_with("TPS") && output.read(&report).number().is_some());
    assert!(Check::parse(model, &format!("{path}>1"))?.judge(&report).passed);
    assert!(report.stop_range_s(0).is_some() && !report.events().is_empty() && !server_log(&report).is_empty());
    assert!(report.to_json().contains(&report.digest()) && report.to_csv().starts_with("t_s,"));
    assert_eq!(View::replication_slots(&report, 0, 5.0).cell("feed", "slot_type"), Some("logical"));
    assert_eq!(View::stat_subscription(&report, 1, 5.0).rows.len(), 1);
    Ok(())
}

#[test]
fn it_judges_and_mends_a_run() -> Outcome {
    let report = Report::new(&collapse(), None)?;
    let verdict = Verdict::last(&report);
    assert_eq!(verdict, Verdict::at(&report, verdict.t_s));
    assert_eq!(verdict.subscriptions, Feed::all(&report, verdict.t_s));
    let (feed, holder) = (verdict.worst_feed().unwrap(), verdict.horizons[1].holder.as_ref().unwrap());
    assert!(!feed.copes() && verdict.warning(WarningKind::SlotLost).is_none() && WarningKind::SlotLost.is_urgent());
    let remedy = &remedies(&report)[0];
    assert_eq!(remedies_job(&report, None).finish()[0].title, remedy.title);
    assert!(![feed.state.label(), feed.bottleneck.label(), &holder.label(), remedy.kind.price_tag()].contains(&""));
    let mended = &remedy.scenario;
    assert!(!changes(&report.scenario, mended).is_empty());
    assert!(!compare(&report, &Trial::default().finish(mended)?).is_empty());
    Ok(())
}

#[test]
fn it_runs_in_slices() -> Outcome {
    let mut job: Job<Result<String, TooLarge>> = Report::job(&collapse(), Some(60.0)).map(|it| Ok(it?.digest()));
    assert_eq!(job.progress(), 0.0);
    let digest = std::iter::repeat_with(|| job.advance()).flatten().next().unwrap()?;
    assert_eq!(digest, Report::new(&collapse(), Some(60.0))?.digest());
    let trial = |progress: Progress| Trial::default().run(collapse(), progress.piece(0, 1));
    assert_eq!(Job::start(trial).finish()?.digest(), finish(trial(Progress::default()))?.digest());
    Ok(())
}

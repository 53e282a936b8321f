use pghorizon_paste::reading::PgbenchRun;
use pghorizon_paste::reading::RemarkKind::{Assumed, Refused, Warning};

use crate::{assert_says, read, sample};

fn only_run(text: &str) -> PgbenchRun {
    let reading = read(text);
    assert_eq!(reading.runs.len(), 1, "{reading:#?}");
    reading.runs[0].clone()
}

fn curve(run: &PgbenchRun) -> Vec<f64> {
    run.intervals.iter().map(|interval| interval.tps).collect()
}

#[test]
fn a_summary_is_read_and_its_statements_are_not() {
    let reading = read(&sample("pgbench-15-summary.txt"));
    let run = &reading.runs[0];
    assert_eq!((run.tps, run.clients, run.scale), (Some(3668.10292), Some(2.0), Some(4.0)));
    assert_eq!(reading.remarks, []);
}

#[test]
fn old_versions_give_the_figure_without_connecting() {
    let run = only_run(&sample("pgbench-old.txt"));
    assert_eq!((run.tps, run.clients, run.scale), (Some(2405.938114), Some(12.0), Some(25.0)));
}

#[test]
fn progress_lines_are_a_curve() {
    let run = only_run(&sample("pgbench-19-progress.txt"));
    assert_eq!((run.tps, curve(&run)), (Some(3167.164857), vec![3438.1, 3607.9, 2422.8, 2787.2, 3577.0]));
}

#[test]
fn an_aggregate_log_takes_its_interval_from_its_stamps() {
    let run = only_run(&sample("pgbench-19-aggregate.log"));
    assert_eq!(curve(&run), [1341.0, 2751.0, 2871.0, 3068.0, 3055.0]);
    assert!(run.intervals[0].partial);
    let slow = "1700000000 1001 1 1 1 1\n1700000010 2003 1 1 1 1\n1700000020 3005 1 1 1 1\n";
    assert_eq!(curve(&only_run(slow)), [100.1, 200.3, 300.5]);
    let other_thread = slow.replace("00 1001", "00 999").replace("2003", "7").replace("3005", "5");
    assert_eq!(curve(&only_run(&format!("{slow}{other_thread}"))), [200.0, 201.0, 301.0]);
}

#[test]
fn runs_that_are_no_capacity_are_named() {
    let throttled = read(&sample("pgbench-19-throttled.txt"));
    assert_says(&throttled, Warning, "shows the load, not the server's capacity");
    assert_eq!((throttled.runs[0].tps, throttled.runs[0].intervals[1].t_s), (Some(307.506261), 2.001));
    let reads = read(&sample("pgbench-19-select-only.txt"));
    assert_says(&reads, Warning, "nothing of write capacity");
    assert_eq!(reads.runs[0].tps, Some(26558.872343));
    let aborted = read(&sample("pgbench-19-aborted.txt"));
    assert_says(&aborted, Refused, "run 1 was aborted");
    assert!(!aborted.is_usable());
}

#[test]
fn several_runs_in_a_file_stay_apart() {
    let names = ["15-summary", "19-aborted", "19-progress", "old", "19-throttled", "19-progress"];
    let texts = names.map(|name| sample(&format!("pgbench-{name}.txt")));
    assert_eq!(read(&texts.concat()).runs, texts.map(|text| only_run(&text)));
}

#[test]
fn a_run_that_is_cut_short_yields_what_it_has() {
    let text = sample("pgbench-19-progress.txt");
    let reading = read(&text[..text.find("progress: 3.0").unwrap()]);
    assert_eq!(reading.runs[0].tps, Some(3523.0));
    assert_says(&reading, Assumed, "mean of its progress lines");
}

#[test]
fn every_generation_of_pgbench_is_read() {
    let seven = "transaction type: TPC-B (sort of)\nscaling factor: 1\nnumber of clients: 10\n\
        number of transactions per client: 10\nnumber of transactions actually processed: 100/100\n\
        tps = 31.581260(including connections establishing)\ntps = 33.412345(excluding connections establishing)\n";
    assert_eq!(only_run(seven).tps, Some(33.412345));
    assert!(only_run(&seven.replace("100/100", "60/100")).aborted);
    let scripts = "transaction type: multiple scripts\nnumber of clients: 4\nlatency average = 2.0 ms\n\
        tps = 900.5 (without initial connection time)\nSQL script 1: <builtin: select only>\n - weight: 1\n\
        \x20- 4500 transactions (50.0% of total, tps = 450.25)\n - latency average = 1.0 ms\n";
    let run = only_run(scripts);
    assert_eq!((run.tps, run.script, run.latency_ms), (Some(900.5), Some("custom"), Some(2.0)));
    let logged: String =
        sample("pgbench-old.txt").lines().map(|line| format!("2024-01-02T03:04:05Z [job] {line}\n")).collect();
    assert_eq!(only_run(&logged).tps, Some(2405.938114));
}

#[test]
fn markup_and_comments_around_a_summary_do_no_harm() {
    let text = sample("pgbench-19-select-only.txt");
    let commented: String = text.lines().map(|line| format!("# {line}\n")).collect();
    for form in [
        commented,
        text.replace('<', "&lt;"),
        text.replace("tps = ", "**tps** = ").replace("clients: 2", "clients: `2`"),
    ] {
        assert_eq!(only_run(&form), only_run(&text), "{form}");
    }
}

#[test]
fn progress_after_its_summary_is_the_same_run() {
    let text = sample("pgbench-19-progress.txt");
    let (progress, summary) = text.split_at(text.find("transaction type").unwrap());
    assert_eq!(only_run(&format!("{summary}{progress}")), only_run(&text));
}

#[test]
fn a_command_says_nothing_of_a_run_with_other_clients() {
    let summary = "number of clients: 8\ntps = 99.5 (without initial connection time)";
    let own = only_run(&format!("$ pgbench -N -c8 --rate=100\n{summary}"));
    assert_eq!((own.script, own.throttled), (Some("simple-update"), true));
    assert_eq!(only_run(&format!("$ pgbench -N -c4 --rate=100\n{summary}")), only_run(summary));
}

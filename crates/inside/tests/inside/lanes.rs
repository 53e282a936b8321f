use pghorizon_inside::{Activity, Lanes};

use crate::{Report, readings, run, runs};

fn time_of(lanes: &Lanes, counts: impl Fn(Activity) -> bool) -> f64 {
    let spans = lanes.lanes.iter().flat_map(|lane| &lane.spans);
    spans.filter(|span| counts(span.activity)).map(|span| span.to - span.from).sum()
}

/// Returns how many readings it compared.
fn compare(name: &str, report: &Report) -> usize {
    let mut compared = 0;
    for (index, whole) in report.run.subscriptions.iter().enumerate() {
        for (at, t_s) in readings(report, 20) {
            let lanes = Lanes::at(report, index, t_s);
            let applying: Vec<_> = lanes.lanes.iter().filter(|lane| !lane.name.starts_with("sync")).collect();
            for lane in &applying {
                let mut own: Vec<_> = lane.spans.iter().filter(|it| it.activity != Activity::HandOut).collect();
                own.sort_by(|a, b| a.from.total_cmp(&b.from));
                assert!(own.windows(2).all(|pair| pair[0].to <= pair[1].from + 1e-9), "{name} at {t_s}: two at once");
            }
            let workers = whole[at].leaders + whole[at].parallel_workers;
            let is_cut = (applying.len() as f64) < workers && !report.run.parts[index].is_empty();
            // A reading is a mean over its interval, in which workers may have come or gone.
            let is_steady = at > 0 && whole[at - 1].leaders + whole[at - 1].parallel_workers == workers;
            if is_steady && !is_cut && applying.iter().all(|lane| lane.stall.is_none()) && whole[at].busy_workers > 0.0
            {
                let drawn = time_of(&lanes, Activity::is_busy) / applying.len() as f64;
                let real = whole[at].busy_workers / workers;
                assert!((drawn / real - 1.0).abs() <= 0.05, "{name} at {t_s}: {drawn} for {real}");
                compared += 1;
            }
        }
    }
    compared
}

#[test]
fn the_lanes_are_as_busy_as_the_workers_within_five_per_cent() {
    let compared: usize = runs().iter().map(|(name, report)| compare(name, report)).sum();
    assert!(compared > 1000, "{compared}");
}

#[test]
fn that_holds_for_both_patches_with_few_or_many_workers_and_hot_or_cool_rows() {
    for patch in ["parallel-apply-v1", "parallel-apply-v23"] {
        for workers in ["1", "2", "4", "15", "60"] {
            for (scale, clients) in [("1", "15"), ("10", "15"), ("60", "2"), ("60", "15"), ("5000", "40")] {
                let values = [
                    ("node.sub.patches", patch),
                    ("node.sub.settings.max_parallel_apply_workers_per_subscription", workers),
                    ("workload.orders.scale", scale),
                    ("workload.orders.clients", clients),
                ];
                assert!(compare(&format!("{values:?}"), &run("collapse", &values)) > 15);
            }
        }
    }
}

#[test]
fn each_kind_of_wait_shows_where_the_run_has_its_cause() {
    let waits = |preset, values: &[(&str, &str)]| {
        let lanes = Lanes::at(&run(preset, values), 0, 120.0);
        [Activity::Row, Activity::Turn, Activity::Page, Activity::Flush]
            .map(|wait| time_of(&lanes, |it| it == wait) > 0.0)
    };
    let patched = |patch| [("node.sub.workers", "4"), ("node.sub.patches", patch), ("workload.orders.scale", "5")];
    assert_eq!(waits("collapse", &[]), [false; 4]);
    assert_eq!(waits("split-15", &[]), [false; 4]);
    assert_eq!(waits("collapse", &patched("parallel-apply-v1")), [true, false, false, false]);
    assert_eq!(waits("collapse", &patched("parallel-apply-v23")), [true, true, false, false]);
    assert_eq!(waits("waits-for-reads", &[]), [false, false, true, false]);
    let flushing = [("subscription.feed.synchronous_commit", "local")];
    assert_eq!(waits("synchronous-subscriber", &flushing), [false, false, false, true]);
}

#[test]
fn a_wait_for_a_row_ends_when_its_holder_commits() {
    let report = run("collapse", &[("node.sub.workers", "6"), ("workload.orders.scale", "8")]);
    let (lanes, mut waits) = (Lanes::at(&report, 0, 60.0).lanes, 0);
    for (index, lane) in lanes.iter().enumerate() {
        for (span, below) in lane.spans.iter().filter_map(|span| Some((span, span.holder?))) {
            assert!(lanes[index.strict_add_signed(below)].commits.contains(&span.to));
            waits += 1;
        }
    }
    assert!(waits > 3, "{waits}");
}

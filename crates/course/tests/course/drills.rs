//! The drills that come with the product, and those that trainers write.

use std::collections::BTreeSet;

use pghorizon_analysis::{Progress, Query, Report, finish, log_tail};
use pghorizon_course::drill::{Attempt, Case, Debrief, Grade, log};
use pghorizon_course::{DRILLS, Drill, Material, Played, built_in_drill, built_in_text, check};
use pghorizon_scenario::limits;

use crate::take::plain;

const FORMAT_1: &str = include_str!("../fixtures/drill-1.toml");

fn cases(index: usize) -> Vec<Case> {
    let drill = built_in_drill(index);
    (1..=Drill::SEEDS).map(|seed| drill.case(seed).unwrap()).collect()
}

fn case(text: &str, seed: u64) -> Case {
    let Material::Drill(drill) = Material::parse(text).unwrap() else { panic!("it is a lesson") };
    drill.case(seed).unwrap()
}

fn run(case: &Case, taken: &[(usize, f64)]) -> Report {
    finish(case.run(taken)).unwrap()
}

fn problems(text: &str) -> Vec<String> {
    finish(check(text, Progress::default())).iter().map(ToString::to_string).collect()
}

/// With the right cause named, and the actions whose labels begin so taken a minute apart.
fn debrief(case: &Case, labels: &[&str]) -> Debrief {
    let find = |label: &&str| case.actions.iter().position(|action| action.label.starts_with(label)).expect(label);
    let taken = labels.iter().map(find).zip((1..).map(|minute| case.alert_s + 60.0 * f64::from(minute))).collect();
    finish(case.debrief(&Attempt { taken, cause: Some(case.cause), ..Attempt::new(case) })).unwrap()
}

/// All that the learner can see at a moment, apart from the lists to choose from.
fn visible(case: &Case, report: &Report, t_s: f64) -> String {
    let mut text = plain(&case.alert, Played::Flow(report));
    for (node, _) in Case::nodes(report) {
        text.extend(Query::ALL.iter().map(|query| query.run(report, node, t_s).printed()));
        text += &log(report, node, t_s);
    }
    text
}

#[test]
fn every_drill_passes_the_trainers_check() {
    assert!(DRILLS.len() >= 8);
    for name in DRILLS {
        assert_eq!(problems(built_in_text(name).unwrap()), [""; 0], "{name}");
    }
}

#[test]
fn for_twenty_seeds_nothing_fails_the_solution_passes_and_each_wrong_action_does_worse() {
    for (index, name) in DRILLS.iter().enumerate() {
        for (case, seed) in cases(index).iter().zip(1..) {
            let met = |taken: &[(usize, f64)]| {
                let report = run(case, taken);
                case.checks.iter().filter(|(_, check)| check.holds(Played::Flow(&report))).count()
            };
            let all = case.checks.len();
            assert!(met(&[]) < all, "{name} {seed}");
            assert_eq!(met(&case.solution(case.alert_s + case.within_s / 2.0)), all, "{name} {seed}");
            let wrong: Vec<_> = (0..case.actions.len()).filter(|&it| !case.actions[it].solves).collect();
            assert!(wrong.len() >= 4, "{name}");
            for action in wrong {
                assert!(
                    met(&[(action, case.alert_s + case.within_s)]) < all,
                    "{name} {seed}: {}",
                    case.actions[action].label
                );
            }
        }
    }
}

#[test]
fn a_seed_varies_the_names_the_sizes_and_the_culprit_and_no_place_in_a_list_tells() {
    for (index, name) in DRILLS.iter().enumerate() {
        let cases = cases(index);
        let kinds = |of: &dyn Fn(&Case) -> String| cases.iter().map(of).collect::<BTreeSet<_>>().len();
        let model = |case: &Case| case.flow.scenario.model().clone();
        assert!(kinds(&|case| model(case).nodes[0].name.clone()) > 1, "{name}");
        assert!(kinds(&|case| format!("{:?}", model(case).workloads[0].settings)) > 1, "{name}");
        assert!(kinds(&|case| case.causes[case.cause].clone()) > 1, "{name}");
        assert!(kinds(&|case| case.cause.to_string()) > 2, "{name}");
        assert!(
            kinds(&|case| format!("{:?}", case.solution(0.0).iter().map(|it| it.0).collect::<Vec<_>>())) > 1,
            "{name}"
        );
    }
}

#[test]
fn nothing_that_the_learner_sees_names_the_cause_or_shows_the_future() {
    for (index, name) in DRILLS.iter().enumerate() {
        let drill = built_in_drill(index);
        for case in cases(index).iter().take(5) {
            let (idle, t_s) = (run(case, &[]), case.alert_s);
            let told = [name, &*drill.title, &drill.summary, &plain(&case.alert, Played::Flow(&idle))].join(" ");
            for word in
                ["horizon", "lock ", "locked", "disabled", "retention", "synchronous", "feedback", "key", "session"]
            {
                assert!(!told.to_lowercase().contains(word), "{name} says {word}");
            }
            // The file's own words for the parts of an incident.
            assert!(!["guilty", "$"].iter().any(|word| visible(case, &idle, t_s).contains(word)), "{name}");

            // Whatever comes later, even the solution, the present looks the same.
            let solved = run(case, &case.solution(t_s + case.within_s));
            assert_eq!(visible(case, &solved, t_s), visible(case, &idle, t_s), "{name}");
            for (plot, other) in case.monitoring(&idle, t_s, &[]).iter().zip(case.monitoring(&solved, t_s, &[])) {
                assert!((plot.top() / other.top() - 1.0).abs() < 1e-3, "{name}");
                assert_eq!(plot.flags.iter().map(|flag| &*flag.label).collect::<Vec<_>>(), ["alert"]);
                for line in &plot.lines {
                    assert!(line.values[idle.index_at(t_s) + 1..].iter().all(|it| it.is_nan()), "{name}");
                    assert!(!line.label.contains("retention"), "{name}");
                }
            }
        }
    }
}

#[test]
fn wrong_actions_have_their_real_consequences() {
    let stale = case(built_in_text("stale-reports").unwrap(), 1);
    let guilty = &stale.flow.selection.as_ref().unwrap().name;
    let skipped = debrief(&stale, &[&format!("Skip a transaction of {guilty}")]);
    assert_eq!(skipped.own.figure(&format!("subscription.{guilty}.keeps_up")).unwrap().number(), Some(1.0));
    assert_eq!(skipped.grade, Grade::Unresolved);
    assert_eq!(skipped.losses, ["SKIP has lost 1 transaction: the subscriber has none of its changes."]);
    let dropped = debrief(&stale, &[&format!("Drop {guilty}")]);
    assert!(dropped.overlay.lines[2].values.last().unwrap().is_nan(), "it has no lag to show");
    assert!(dropped.losses[0].contains("copied again. The model predicts that this takes "), "{:?}", dropped.losses);

    let slow = case(built_in_text("slow-checkout").unwrap(), 1);
    let label =
        |solves| &*slow.actions.iter().find(|it| it.label.starts_with("End") && it.solves == solves).unwrap().label;
    let wrong = debrief(&slow, &[label(false)]);
    assert!((wrong.own.run.totals.txns[0] / wrong.idle.run.totals.txns[0] - 1.0).abs() < 1e-3);
    let pids =
        |t_s| Query::ALL[0].run(&wrong.own, 0, t_s).rows.into_iter().map(|row| format!("End session {}", row[0]));
    let left: Vec<_> = pids(slow.alert_s).filter(|it| it != label(false)).collect();
    assert_eq!((left.len(), pids(slow.alert_s + 120.0).collect::<Vec<_>>()), (2, left));
    assert_eq!(debrief(&slow, &[label(false), label(true)]).grade, Grade::Untidy);
    let resolved = debrief(&slow, &[label(true)]);
    let [idle, best, own] = [0, 1, 2].map(|line| resolved.overlay.lines[line].values.iter().sum::<f64>());
    assert!(resolved.grade == Grade::Resolved && idle < own && own < best, "{idle} {own} {best}");
    let unnamed = Attempt { taken: slow.solution(slow.alert_s), ..Attempt::new(&slow) };
    assert_eq!(finish(slow.debrief(&unnamed)).unwrap().grade, Grade::Lucky);
}

#[test]
fn commits_that_hang_show_in_pg_stat_activity_as_psql_prints_it() {
    let case = case(built_in_text("writes-hang").unwrap(), 1);
    let printed = Query::ALL[0].run(&run(&case, &[]), 0, case.alert_s).printed();
    let lines: Vec<_> = printed.lines().collect();
    let settings = Query::ALL[6].run(&run(&case, &[]), 0, case.alert_s);
    assert_eq!(settings.cell("max_slot_wal_keep_size", "current_setting"), Some("-1"));
    assert_eq!(lines[0], " pid  | open_s | backend_xid | backend_xmin |        state        | wait_event");
    assert_eq!(lines[1], "------+--------+-------------+--------------+---------------------+------------");
    assert_eq!((printed.matches("| active              | SyncRep").count(), lines[9]), (6, "(7 rows)"));
}

#[test]
fn the_log_of_a_failing_worker_goes_on_to_the_present_with_a_try_for_each_error() {
    let case = case(built_in_text("stale-reports").unwrap(), 1);
    let idle = run(&case, &[]);
    for t_s in [case.flow.scenario.events()[0].at_s + 60.0, case.alert_s] {
        let tries_s: Vec<_> =
            log_tail(&idle, 1, t_s, 8).iter().filter(|it| it.level == "ERROR").map(|it| it.t_s).collect();
        assert!(tries_s.len() == 4 && t_s - tries_s[3] <= 5.0, "{tries_s:?}");
        assert!(tries_s.windows(2).all(|pair| (pair[1] - pair[0] - 5.0).abs() < 1e-6), "{tries_s:?}");
    }
}

#[test]
fn a_link_deals_the_same_case_in_every_release_however_the_file_was_saved() {
    for text in [FORMAT_1, &format!("\u{feff}{}", FORMAT_1.replace('\n', "\r\n"))] {
        assert_eq!(problems(text), [""; 0]);
        let dealt = [1, 2, u64::MAX]
            .map(|seed| case(text, seed))
            .map(|it| format!("{} {} {}", it.flow.scenario.model().nodes[0].name, it.cause, it.causes[it.cause]));
        assert_eq!(
            dealt,
            [
                "store 0 Session 9002 holds the horizon",
                "shop 1 Session 9002 holds the horizon",
                "store 0 Session 9001 holds the horizon"
            ]
        );
    }
}

#[test]
fn the_example_in_the_manual_is_a_sound_drill() {
    let manual = include_str!("../../../../docs/teaching.md");
    let example = manual.split("```toml\n").nth(2).unwrap().split_once("\n```").unwrap().0;
    assert_eq!(example.trim(), FORMAT_1.trim());
}

#[test]
fn a_faulty_drill_reports_all_of_its_problems_at_once() {
    let edits = [
        ("within =", "charts = [\"horizon\"]\nsumary = \"\"\nwithin ="),
        ("$db is slow.", "$dp is slow, at {workload.shop.tps@20min}."),
        ("backend_xid = \"any\"", "state = \"idle in transaction\""),
        ("ends = \"idle\"", "ends = \"guilty\""),
        ("ends = \"guilty\"\nsolves", "ends = \"idle\"\nsolves"),
    ];
    let text = edits.iter().fold(FORMAT_1.to_owned(), |text, (old, new)| {
        assert!(text.contains(old), "{old}");
        text.replacen(old, new, 1)
    });
    let found = problems(&text);
    for expected in [
        "the drill: in \"alert\", nothing fills the blank $dp",
        "the drill: the chart \"horizon\" shows more than monitoring would",
        "the drill: unknown key \"sumary\"",
        "the drill: the alert has a value that monitoring could not know",
        "the drill: at the alert, its solution misses the goal “It recovers”",
        "clue 1: at the alert, its \"where\" matches 9001 and 9002",
        "action 2: “End session",
    ] {
        assert_eq!(found.iter().filter(|it| it.starts_with(expected)).count(), 1, "{expected}: {found:#?}");
    }
}

#[test]
fn a_broken_drill_names_the_place_and_the_cause() {
    let long = format!("[{:?}]", "x".repeat(limits::DRILL_VALUE_BYTES.max + 1));
    let many = "[[action]]\nlabel = \"More\"\n".repeat(limits::DRILL_ACTIONS.max - 1) + "[[action]]";
    for (old, new, expected) in [
        ("format = 1\ntitle", "format = 2\ntitle", "the drill: it has format 2"),
        ("[\"shop\", \"store\"]", "[]", "the drill: in [vary], \"db\" needs a list of 1 or more"),
        ("[\"shop\", \"store\"]", &long, "the drill: in [vary], for \"db\""),
        ("[\"shop\", \"store\"]", "[\"shop\", \"no name\"]", "the drill: in its scenario, line"),
        ("within = \"5min\"", "within = \"5h\"", "the drill: \"alert_at\" and \"within\" must fall within the run"),
        ("within = \"5min\"", "within = \"soon\"", "the drill: in \"within\""),
        ("solves = true", "", "the drill: no [[action]] has solves = true"),
        (">= 4500", ">= 0", "the drill: doing nothing meets the goal"),
        ("on = \"$db\"", "on = \"moon\"", "clue 1: in \"on\", the scenario has no server \"moon\""),
        ("pg_stat_activity", "pg_locks", "clue 1: there is no view \"pg_locks\""),
        ("backend_xid =", "xid =", "clue 1: pg_stat_activity has no column \"xid\""),
        ("ends = \"idle\"", "ends = \"nap\"", "action 2: in \"ends\", the scenario has no event \"nap\""),
        ("ends = \"idle\"", "event = { skip = { subscription = \"feed\" } }", "action 2: in \"event\""),
        ("[[action]]", &many, "the drill: \"action\" has 25 entries; the limit is 24"),
    ] {
        assert!(FORMAT_1.contains(old), "{old}");
        let found = problems(&FORMAT_1.replacen(old, new, 1));
        assert!(found.iter().any(|it| it.starts_with(expected)) && found.len() <= 2, "{expected}: {found:#?}");
    }
}

#[test]
fn a_kept_attempt_opens_again_unless_it_is_damaged() {
    let case = case(FORMAT_1, 1);
    let attempt = Attempt { t_s: 700.0, taken: vec![(1, 610.0), (0, 650.5)], cause: Some(1), is_over: false };
    assert_eq!(attempt.to_string(), "700 1 false 1@610 0@650.5");
    for attempt in [attempt, Attempt::new(&case)] {
        assert_eq!(Attempt::parse(&attempt.to_string(), &case), Some(attempt));
    }
    for damaged in ["", "700 1", "NaN 1 false", "5 1 false", "700 1 false 9@610", "700 1 false 1@1e9"] {
        assert_eq!(Attempt::parse(damaged, &case), None, "{damaged}");
    }
}

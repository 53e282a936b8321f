//! The exhaustive searches here use full reports and the summary, not the solver's own trials.

use pghorizon_analysis::ensemble::PHASES_S;
use pghorizon_analysis::{Report, Verdict};
use pghorizon_planner::{Answer, Question, Solver};
use pghorizon_scenario::{Scenario, presets};
use pghorizon_sim::Options;

use crate::collapse;

fn solve(scenario: &Scenario, question: Question) -> Answer {
    Solver::new(scenario.clone(), question).solve().unwrap()
}

fn copes(scenario: &Scenario) -> bool {
    Verdict::last(&Report::new(scenario, Some(5.0)).unwrap()).subscriptions[0].copes()
}

fn with(scenario: &Scenario, path: &str, value: impl ToString) -> Scenario {
    scenario.with(path, &value.to_string()).unwrap()
}

/// The whole numbers that an answer says pass.
fn passing(answer: &Answer) -> Vec<u32> {
    answer.passing.iter().flat_map(|&[least, most]| least as u32..=most as u32).collect()
}

#[test]
fn the_fewest_workers_agree_with_exhaustive_search() {
    let scenario = collapse(&[]);
    let exhaustive: Vec<u32> =
        (0..=32).filter(|&workers| copes(&scenario.with_workers("sub", workers).unwrap())).collect();
    let answer = solve(&scenario, Question::Workers);
    assert_eq!((passing(&answer), answer.value), (exhaustive.clone(), Some(f64::from(exhaustive[0]))));
    assert!((3..=4).contains(&exhaustive[0]), "the published cliff lies between 2 and 4 workers");
    assert!(answer.margin.unwrap() > 0.0 && answer.notes[0].contains("not released"));
    assert!(
        answer.if_faster <= answer.value && answer.value <= answer.if_slower && answer.if_faster < answer.if_slower
    );
}

#[test]
fn the_fewest_parts_agree_with_exhaustive_search_where_more_can_be_worse() {
    // The first table and the fourth are costly, and a split in three deals both to one part.
    let scenario = collapse(&[
        ("workload.orders.rate", "600"),
        ("subscription.feed.split_by", "table"),
        ("subscription.feed.extra_row_cost", "{ accounts = \"1ms\", history = \"1ms\" }"),
    ]);
    let exhaustive: Vec<u32> =
        (1..=32).filter(|&parts| copes(&with(&scenario, "subscription.feed.split", parts))).collect();
    assert_eq!(exhaustive[..2], [2, 4]);
    let answer = solve(&scenario, Question::Parts);
    assert_eq!((passing(&answer), answer.value), (exhaustive, Some(2.0)));
    assert_eq!(answer.notes[0], "More is not always better: it fails with 3 subscriptions.");
}

#[test]
fn the_highest_load_is_apply_s_throughput_and_moves_with_it() {
    let scenario = collapse(&[
        ("subscription.feed.apply_tps", "5000"),
        ("workload.orders.rate", "2500"),
        ("workload.orders.clients", "2"),
    ]);
    let answer = solve(&scenario, Question::Load);
    let highest_tps = answer.value.unwrap();
    for (found, expected) in [(answer.if_slower, 4_000.0), (answer.value, 5_000.0), (answer.if_faster, 6_000.0)] {
        assert!((0.95..=1.0).contains(&(found.unwrap() / expected)), "{found:?}");
    }
    assert_eq!(answer.margin, Some(highest_tps / 2_500.0 - 1.0));
    let at_answer = answer.scenario.unwrap();
    assert!(copes(&at_answer) && !copes(&with(&at_answer, "workload.orders.rate", highest_tps * 1.01)));
}

#[test]
fn the_longest_outage_agrees_with_exhaustive_search() {
    let scenario = collapse(&[("subscription.feed.apply_tps", "5000"), ("workload.orders.rate", "2800")]);
    let heals = |for_s: u32| {
        copes(
            &scenario
                .add_event(60.0, &[("outage.subscription", "feed".into()), ("outage.for", format!("{for_s}s"))])
                .unwrap(),
        )
    };
    let longest_s = (1..=120).filter(|&for_s| heals(for_s)).max().unwrap();
    let answer = solve(&scenario, Question::Outage);
    assert_eq!(answer.value.unwrap().floor(), f64::from(longest_s));
    assert!(answer.if_slower < answer.value && answer.value < answer.if_faster && !answer.open_ended);
}

#[test]
fn without_retention_it_recovers_from_any_outage() {
    let scenario = collapse(&[("workload.orders.rate", "1000"), ("subscription.feed.retain_dead_tuples", "false")]);
    let answer = solve(&scenario, Question::Outage);
    assert!(answer.open_ended && answer.headline.contains("the longest tried"));
}

/// The workload `local`'s mean TPS under a limit, at each phase of retention's rounds.
fn limited_tps(scenario: &Scenario, limit_s: f64) -> [f64; 8] {
    let limited = with(scenario, "subscription.feed.max_retention_duration", format!("{limit_s}s"));
    let duration_s = limited.model().duration_s;
    let run = |phase_s| pghorizon_sim::run(limited.model(), Options { phase_s, ..Options::new(duration_s) }).unwrap();
    PHASES_S.map(|phase_s| run(phase_s).totals.txns[1] / duration_s)
}

#[test]
fn the_longest_limit_holds_at_every_phase_as_do_all_shorter_ones() {
    let (scenario, floor_tps) = (collapse(&[("duration", "5min")]), 11_000.0);
    let holds = |limit_s: f64| limited_tps(&scenario, limit_s).iter().all(|&tps| tps >= floor_tps);
    let longest_s = (1..=300).map(f64::from).take_while(|&limit_s| holds(limit_s)).last().unwrap();
    let answer = solve(&scenario, Question::RetentionLimit { floor_tps: Some(floor_tps) });
    let limit_s = answer.value.unwrap();
    assert!((0.9 * longest_s..=longest_s).contains(&limit_s), "{limit_s} of {longest_s}");
    assert_eq!(answer.margin, Some(limited_tps(&scenario, limit_s)[0] / floor_tps - 1.0));
}

#[test]
fn a_limit_on_a_ragged_edge_has_no_false_digits_and_no_failure_beside_it() {
    let trap = presets::find("trap").unwrap().scenario();
    let limit_s = solve(&trap, Question::RetentionLimit { floor_tps: Some(15_100.0) }).value.unwrap();
    assert!(limit_s.fract() == 0.0 && (13.0..=15.0).contains(&limit_s), "{limit_s}");
    for tenths in 80..=(10.4 * limit_s) as u32 {
        assert!(limited_tps(&trap, f64::from(tenths) / 10.0).iter().all(|&tps| tps >= 15_100.0), "{tenths}");
    }
}

#[test]
fn the_margin_of_workers_and_parts_is_that_of_the_whole_run() {
    for question in [Question::Parts, Question::Workers] {
        let answer = solve(&presets::find("trap").unwrap().scenario(), question);
        let (margin, plan) = (answer.margin.unwrap(), answer.scenario.unwrap());
        let copes_with = |more: f64| copes(&with(&plan, "workload.orders.rate", 4_000.0 * (1.0 + more)));
        assert!(margin < 0.2 && copes_with(0.9 * margin) && !copes_with(margin + 0.02), "{margin}");
    }
}

#[test]
fn it_must_recover_from_an_outage_at_the_worst_time_of_day() {
    let scenario = Scenario::parse(include_str!("../../../analysis/tests/scenarios/daily-peak.toml")).unwrap();
    let answer = Solver { subscription: Some("e2w".into()), ..Solver::new(scenario.clone(), Question::Outage) };
    let answer = answer.solve().unwrap();
    let heals = |hour: u32, for_s: f64| {
        let outage = [("outage.subscription", "e2w".into()), ("outage.for", format!("{for_s}s"))];
        let cut =
            Report::new(&scenario.add_event(3_600.0 * f64::from(hour), &outage).unwrap(), Some(86_400.0)).unwrap();
        cut.figure("subscription.e2w.keeps_up").unwrap().number() == Some(1.0)
    };
    let longest_s = answer.value.unwrap();
    assert!((1..=24).all(|hour| heals(hour, longest_s)) && !heals(14, 90.0) && heals(2, 90.0), "{longest_s}");
    assert!(longest_s >= 45.0 && answer.notes[0].contains("14 h, the worst time of the load cycle"), "{answer:?}");
}

#[test]
fn a_limit_that_is_in_the_way_is_raised_and_named() {
    let answer = solve(&collapse(&[("node.sub.settings.max_logical_replication_workers", "2")]), Question::Parts);
    assert_eq!(answer.changes, ["node.sub.settings.max_logical_replication_workers=3", "subscription.feed.split=3"]);
    assert!(answer.notes[0].contains("max_logical_replication_workers = 3 on server sub"), "{:?}", answer.notes);
    assert!(copes(&answer.scenario.unwrap()));
}

#[test]
fn where_nothing_works_the_answer_says_so() {
    let answer = solve(&collapse(&[("subscription.feed.bandwidth", "10kB/s")]), Question::Workers);
    assert_eq!(
        (answer.value, answer.headline.as_str()),
        (None, "No number of parallel workers up to 32 lets subscription feed keep up.")
    );
}

#[test]
fn a_question_that_does_not_fit_the_scenario_is_refused() {
    let refusal = |scenario: Scenario, question| Solver::new(scenario, question).solve().unwrap_err();
    let limit = |floor_tps| Question::RetentionLimit { floor_tps };
    assert!(refusal(collapse(&[]).without("subscription.feed").unwrap(), Question::Parts).contains("no subscription"));
    assert!(
        refusal(collapse(&[("subscription.feed.retain_dead_tuples", "false")]), limit(None))
            .contains("retain_dead_tuples off")
    );
    assert!(refusal(collapse(&[]).without("workload.local").unwrap(), limit(None)).contains("no workload that runs"));
    assert!(refusal(collapse(&[]), limit(Some(0.0))).contains("above 0"));
    let named = Solver { subscription: Some("fed".into()), ..Solver::new(collapse(&[]), Question::Parts) };
    assert!(named.solve().unwrap_err().contains("the scenario has feed"));
}

#[test]
fn an_answer_names_the_assumed_values_that_it_depends_on() {
    let guessed = collapse(&[]).with("workload.orders.rate", "500").unwrap().with("workload.orders.assumed", "rate");
    let headline = solve(&guessed.unwrap(), Question::Parts).headline;
    assert!(headline.ends_with("That depends on what is assumed for the load of workload orders."), "{headline}");
}

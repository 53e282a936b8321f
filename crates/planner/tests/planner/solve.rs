//! The exhaustive searches here use full reports and the summary, not the solver's own trials.

use pghorizon_analysis::{Report, Verdict};
use pghorizon_planner::{Answer, Question, Solver};
use pghorizon_scenario::Scenario;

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
    assert_eq!(answer.notes[0], "More is not always better: it fails with 3 parts.");
}

#[test]
fn the_highest_load_is_apply_s_pace_and_moves_with_it() {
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
fn without_retention_any_outage_heals() {
    let scenario = collapse(&[("workload.orders.rate", "1000"), ("subscription.feed.retain_dead_tuples", "false")]);
    let answer = solve(&scenario, Question::Outage);
    assert!(answer.open_ended && answer.headline.contains("the longest tried"));
}

#[test]
fn the_longest_limit_agrees_with_exhaustive_search() {
    let (scenario, floor_tps) = (collapse(&[("duration", "5min")]), 11_000.0);
    let mean_tps = |limit_s: f64| {
        let limited = with(&scenario, "subscription.feed.max_retention_duration", format!("{limit_s}s"));
        Report::new(&limited, Some(300.0)).unwrap().figure("workload.local.mean_tps").unwrap().number().unwrap()
    };
    let longest_s = (1..=300).map(f64::from).rfind(|&limit_s| mean_tps(limit_s) >= floor_tps).unwrap();
    let answer = solve(&scenario, Question::RetentionLimit { floor_tps: Some(floor_tps) });
    assert_eq!(answer.value.unwrap().floor(), longest_s);
    assert_eq!(answer.margin, Some(mean_tps(answer.value.unwrap()) / floor_tps - 1.0));
}

#[test]
fn where_nothing_works_the_answer_says_so() {
    let answer = solve(&collapse(&[("subscription.feed.bandwidth", "10kB/s")]), Question::Workers);
    assert_eq!(
        (answer.value, answer.headline.as_str()),
        (None, "No number of parallel workers up to 32 lets feed keep up.")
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

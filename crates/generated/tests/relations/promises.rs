//! Remedies, solvers' answers and margins do what they say, when a user makes the change and runs the file.

use pghorizon_analysis::{Advice, Feed, Report, State, Verdict, finish};
use pghorizon_planner::{Question, Solver};
use pghorizon_scenario::{Scenario, Section};

use crate::{for_seeds, report};

fn holds(scenario: &Scenario, subscription: usize) -> bool {
    finish(report(scenario).outlooks())[subscription].holds()
}

/// With so many times the rate of each workload that feeds a subscription; `None` unless they all have a rate.
fn with_more_load(scenario: &Scenario, subscription: usize, times: f64) -> Option<Scenario> {
    let (model, mut edits) = (scenario.model(), Vec::new());
    for workload in model.workloads.iter().filter(|it| model.subscriptions[subscription].is_fed_by(it)) {
        let path = format!("workload.{}.rate", workload.name);
        edits.push((path.clone(), (times * workload.settings.rate_tps?).to_string()));
        for event in scenario.names(Section::Event) {
            let path = format!("event.{event}.set.\"{path}\"");
            edits.extend(scenario.get(&path).and_then(|it| it.number()).map(|rate| (path, (times * rate).to_string())));
        }
    }
    Some(scenario.with_all(edits).unwrap())
}

#[test]
fn each_remedy_gives_its_value_and_hides_no_loss() {
    for_seeds(60, |generated, findings| {
        let before = report(&generated.scenario());
        for remedy in Advice::new(&before).remedies {
            let after = report(&Scenario::parse(remedy.scenario.text()).unwrap());
            let (said, outlooks) =
                (format!("{}: {} {}", remedy.title, remedy.gain, remedy.price), finish(after.outlooks()));
            let keeps_up = outlooks.iter().all(|it| it.holds() && it.catches_up_in_s == Some(0.0));
            let loses = |report: &Report, kind| report.events().iter().any(|event| event.kind == kind);
            let claims = [
                after.figure(&remedy.output.path) == Ok(remedy.after),
                !remedy.changes.is_empty(),
                !remedy.cures || outlooks.iter().all(|it| it.catches_up_in_s.is_some()),
                !said.contains("replication keeps up") || keeps_up,
                !said.contains("replication catches up") || outlooks.iter().all(|it| it.holds()),
                !loses(&after, "disk_full") || loses(&before, "disk_full") || said.contains("Disk-full time"),
                !loses(&after, "slot_lost") || loses(&before, "slot_lost") || said.contains("Slot loss time"),
            ];
            findings.check(claims == [true; 7], || format!("{claims:?} for {said}"));
        }
    });
}

#[test]
fn a_verdicts_headroom_can_be_used() {
    for_seeds(100, |generated, findings| {
        let scenario = generated.scenario();
        for Feed { index, headroom, headline, .. } in Verdict::last(&report(&scenario)).subscriptions {
            if let Some(busier) = headroom.and_then(|headroom| with_more_load(&scenario, index, 1.0 + 0.9 * headroom)) {
                findings.check(holds(&busier, index), || headline);
            }
        }
    });
}

#[test]
fn each_solvers_answer_holds_at_nine_tenths_of_its_margin() {
    for_seeds(30, |generated, findings| {
        let scenario = generated.scenario();
        let questions = [
            Question::Parts,
            Question::Workers,
            Question::Load,
            Question::Outage,
            Question::RetentionLimit { floor_tps: None },
        ];
        let question = questions[scenario.text().len() % questions.len()].clone();
        let solver = Solver { subscription: Some("feed".into()), ..Solver::new(scenario, question.clone()) };
        let Ok(answer) = solver.solve() else { return };
        let json = serde_json::to_string(&answer).unwrap();
        findings.check(!json.contains("NaN") && answer.margin.is_none_or(f64::is_finite), || json.clone());
        let (Some(value), Some(plan)) = (answer.value, &answer.scenario) else { return };

        let less = |path: &str, unit: &str| {
            plan.with(path, &format!("{}{unit}", 0.9 * value)).ok().filter(|_| 0.9 * value > answer.passing[0][0])
        };
        let partly = match question {
            Question::Parts | Question::Workers => answer.margin.and_then(|it| with_more_load(plan, 0, 1.0 + 0.9 * it)),
            Question::Load => less("workload.orders.rate", ""),
            Question::Outage => less(&format!("event.{}.outage.for", plan.events().len()), "s"),
            Question::RetentionLimit { .. } => less("subscription.feed.max_retention_duration", "s"),
        };
        for (tried, what) in [Some(plan.clone()), partly].into_iter().zip(["the answer", "nine tenths"]) {
            let Some(tried) = tried else { continue };
            let does_it = if matches!(question, Question::RetentionLimit { .. }) {
                let mean_tps =
                    |it: &Scenario| report(it).figure("workload.local.mean_tps").ok().and_then(|it| it.number());
                mean_tps(&tried)
                    .zip(mean_tps(plan))
                    .is_none_or(|(tps, at_answer)| tps * (1.0 + 1e-9) >= at_answer / (1.0 + answer.margin.unwrap()))
            } else {
                holds(&tried, 0)
                    && (what != "the answer"
                        || Verdict::last(&report(&tried)).subscriptions[0].state < State::NeverCatchesUp)
            };
            findings.check(does_it, || format!("{what} fails: {} {}", answer.headline, answer.margin_text));
        }
    });
}

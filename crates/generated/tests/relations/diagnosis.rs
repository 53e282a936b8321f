//! What the simulated servers show, pasted back, names the cause that the verdict names.

use pghorizon_analysis::{Holder, Report, State, Verdict, View, server_log};
use pghorizon_paste::{Diagnosis, Health, Kind, Severity, Source, Target};
use pghorizon_sim::output::{Stall, WorkerState};

use crate::{Findings, for_seeds};

/// Two samples are taken this far apart, as the collecting query asks.
const APART_S: f64 = 60.0;
/// A paste shows a lag or a hold only once it is this old. The verdict sees it coming sooner.
const SHOWS_AFTER_S: f64 = 150.0;
const MOMENTS: usize = 4;

#[test]
fn pasted_views_and_logs_name_the_verdicts_cause() {
    for_seeds(100, |generated, findings| {
        let scenario = generated.scenario();
        let duration_s = scenario.model().duration_s.min(3600.0);
        let report = Report::new(&scenario.with("duration", &duration_s.to_string()).unwrap(), Some(APART_S)).unwrap();
        for moment in 1..=MOMENTS {
            let t_s = (duration_s * moment as f64 / MOMENTS as f64 / APART_S).floor() * APART_S;
            if t_s >= 2.0 * APART_S {
                compare(&report, t_s, findings);
            }
        }
    });
}

fn compare(report: &Report, t_s: f64, findings: &mut Findings) {
    let (verdict, text) = (Verdict::at(report, t_s), paste(report, t_s));
    let reading = pghorizon_paste::read(&[Source { name: "paste", text: &text }], None);
    let diagnosis = pghorizon_paste::import(reading, Target::default()).diagnosis;
    let mut expect = |kinds: &[Kind], subject: &str, cause: &str| {
        let is_named = diagnosis
            .findings
            .iter()
            .any(|it| it.severity == Severity::Problem && kinds.contains(&it.kind) && it.subject.starts_with(subject));
        findings
            .check(is_named, || format!("at {t_s} s no {kinds:?} of {subject:?} for: {cause}\n{}", told(&diagnosis)));
    };
    for feed in &verdict.subscriptions {
        let (states, lag_s) = (
            &report.run.timelines.workers[feed.index],
            report.run.subscriptions[feed.index][report.index_at(t_s)].lag_s,
        );
        // Two samples cannot show what began between them.
        let state = Some(states.at(t_s))
            .filter(|state| states.from(t_s - APART_S).iter().all(|(from_s, it)| it == state || *from_s >= t_s));
        let kinds: &[Kind] = match (state, feed.state) {
            (Some(WorkerState::Stalled(stall)), _) => of_stall(stall),
            (Some(WorkerState::Overloaded), State::NeverCatchesUp | State::Collapsed) if lag_s >= SHOWS_AFTER_S => {
                &[Kind::Behind, Kind::FallingBehind]
            }
            _ => &[],
        };
        if !kinds.is_empty() {
            // A server does not log which subscription it had no worker for.
            expect(kinds, if kinds == [Kind::Shortage] { "" } else { &feed.name }, &feed.headline);
        }
    }
    for (node, horizon) in
        verdict.horizons.iter().enumerate().filter(|(_, it)| it.age_s >= SHOWS_AFTER_S && it.dead_versions >= 1000.0)
    {
        let now = &report.run.nodes[node][report.index_at(t_s)];
        let subject = match &horizon.holder {
            // A slot's xmin has no time in it, only the xids that have come since.
            Some(Holder::ConflictSlot { .. }) if now.next_xid - now.conflict_slot_xmin < 1000.0 => continue,
            Some(Holder::ConflictSlot { .. }) => "pg_conflict_detection",
            Some(Holder::StandbyFeedback { standby, index }) if report.model().standbys[*index].slot => standby,
            Some(Holder::Snapshot | Holder::OpenTransaction) if shows_sessions(report, node, t_s) => "900",
            // The simulated views have no row for the others.
            _ => continue,
        };
        expect(&[Kind::HorizonHolder], subject, &format!("{horizon:?}"));
    }
    let is_well = matches!(verdict.state, State::Steady | State::KeepsUp)
        && report.run.occurrences.iter().all(|it| it.t_s == 0.0 || it.t_s > t_s);
    let was_well = |t_s| Verdict::at(report, t_s).horizons.iter().all(|it| it.catalog_age_s < APART_S);
    if is_well && was_well(t_s - APART_S) && was_well(t_s) {
        findings.check(diagnosis.health != Health::Problem, || {
            format!("at {t_s} s a false alarm: {}\n{}", verdict.headline, told(&diagnosis))
        });
    } else if verdict.state >= State::Stalled && verdict.subscriptions.iter().any(|it| it.state == State::Stalled) {
        findings
            .check(diagnosis.health != Health::Healthy, || format!("at {t_s} s an all-clear: {}", verdict.headline));
    }
}

fn of_stall(stall: Stall) -> &'static [Kind] {
    match stall {
        Stall::Disabled | Stall::DisabledByError => &[Kind::SubscriptionDisabled],
        Stall::Failing | Stall::FailingForGood | Stall::Crashed | Stall::Outage | Stall::NoXids => {
            &[Kind::ApplyFailing]
        }
        Stall::Locked => &[Kind::ApplyBlocked],
        Stall::SlotLost => &[Kind::LostSlot],
        Stall::Starved(_) => &[Kind::Shortage],
        Stall::CommitHangs | Stall::TimingOut => &[Kind::ApplyStalled, Kind::ApplyFailing],
        // A stopped server answers no query.
        Stall::Restarting | Stall::Dropped | Stall::DiskFull(_) => &[],
    }
}

fn shows_sessions(report: &Report, node: usize, t_s: f64) -> bool {
    View::others(report, node, t_s).iter().any(|view| view.name == "pg_stat_activity")
}

/// For each node, two samples of its views as psql prints them, and its log so far.
fn paste(report: &Report, t_s: f64) -> String {
    let (mut text, log) = (String::new(), server_log(report));
    for (node, name) in report.model().nodes.iter().map(|node| &node.name).enumerate() {
        text += &format!("On node {name}:\n");
        for at_s in [t_s - APART_S, t_s] {
            text += &format!("-- {:02}:{:02}:00\n", (at_s / 3600.0).floor(), at_s / 60.0 % 60.0);
            let always = [View::replication_slots(report, node, at_s), View::stat_subscription(report, node, at_s)];
            for view in always.into_iter().chain(View::others(report, node, at_s)) {
                let rows: String = view.rows.iter().map(|row| row.join(" | ") + "\n").collect();
                let rule = vec!["---"; view.columns.len()].join("+");
                text += &format!(
                    "postgres=# {}\n{}\n{rule}\n{rows}({} rows)\n",
                    view.query,
                    view.columns.join(" | "),
                    view.rows.len()
                );
            }
        }
        text.extend(log.iter().filter(|line| line.server == *name && line.t_s <= t_s).map(|line| format!("{line}\n")));
    }
    text
}

fn told(diagnosis: &Diagnosis) -> String {
    diagnosis.findings.iter().map(|it| format!("    {:?} {:?}: {}\n", it.severity, it.kind, it.text)).collect()
}

//! One run's outputs agree with each other.

use pghorizon_analysis::{Advice, Holder, State, Verdict};
use pghorizon_paste::export::Plan;
use pghorizon_paste::{Source, Target, import, read};
use pghorizon_sim::model::SplitBy;
use serde_json::Value;

use crate::{for_seeds, report};

/// The first null, negative number or text that spells one out. JSON writes NaN as null.
fn flaw(json: &Value) -> Option<String> {
    match json {
        Value::Null => Some("null".into()),
        Value::Number(number) => (number.as_f64()? < 0.0).then(|| number.to_string()),
        Value::String(text) => ["NaN", " inf", " -", "(-"].iter().any(|it| text.contains(it)).then(|| text.clone()),
        Value::Array(items) => items.iter().find_map(flaw),
        Value::Object(fields) => fields.iter().find_map(|(key, value)| Some(format!("{key}: {}", flaw(value)?))),
        Value::Bool(_) => None,
    }
}

#[test]
fn no_output_is_nan_null_or_negative() {
    for_seeds(60, |generated, findings| {
        let report = report(&generated.scenario());
        let remedies = Advice::new(&report).remedies.into_iter().map(|it| [it.title, it.gain, it.price]);
        let halfway = Verdict::at(&report, report.model().duration_s / 2.0);
        let all = serde_json::json!([
            serde_json::from_str::<Value>(&report.to_json()).unwrap(),
            halfway,
            Vec::from_iter(remedies)
        ]);
        findings.check(flaw(&all).is_none(), || flaw(&all).unwrap());
    });
}

#[test]
fn a_verdict_agrees_with_the_series() {
    for_seeds(100, |generated, findings| {
        let report = report(&generated.scenario());
        let verdict = Verdict::last(&report);
        for feed in &verdict.subscriptions {
            let (readings, peak_s) = (&report.run.subscriptions[feed.index], report.run.totals.peak_lag_s[feed.index]);
            let lag_s = readings[readings.len() - 1].lag_s;
            findings.check(feed.state != State::KeepsUp || lag_s < 1.5, || format!("it keeps up {lag_s} s behind"));
            findings.check(readings.iter().all(|it| it.lag_s <= peak_s + 1e-6), || "a lag is above the peak".into());
        }
        for (horizon, readings) in verdict.horizons.iter().zip(&report.run.nodes) {
            let last = readings[readings.len() - 1];
            let age_s = horizon.holder.as_ref().map_or(0.0, |holder| match holder {
                Holder::ConflictSlot { .. } => last.conflict_slot_age_s,
                Holder::StandbyFeedback { .. } => last.feedback_age_s,
                Holder::Snapshot | Holder::OpenTransaction => last.snapshot_age_s,
                Holder::InitialCopy => last.copy_age_s,
            });
            findings.check(age_s >= horizon.age_s - 1e-6, || format!("the holder is {age_s} s old in {horizon:?}"));
        }
    });
}

#[test]
fn exported_subscriptions_are_imported_as_they_were() {
    for_seeds(40, |generated, findings| {
        let scenario = generated.scenario();
        // A split by table may leave a part with nothing to subscribe to, so SQL does not show it.
        let subscriptions = scenario.model().subscriptions.iter().filter(|it| it.split.by != SplitBy::Table);
        let sql = Plan::new(&scenario, &Default::default()).script(|_| true);
        let back = import(read(&[Source { name: "sql", text: &sql }], None), Target::default()).scenario;
        for subscription in subscriptions {
            for key in ["from", "to", "copy_data", "retain_dead_tuples", "split", "origin", "streaming", "enabled"] {
                let path = format!("subscription.{}.{key}", subscription.name);
                let (was, is) = (scenario.get(&path), back.as_ref().and_then(|back| back.get(&path)));
                findings.check(was == is, || format!("{path} was {was:?} and is {is:?}"));
            }
        }
    });
}

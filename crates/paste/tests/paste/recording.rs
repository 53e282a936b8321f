use pghorizon_paste::Recording;
use pghorizon_scenario::limits::OUTPUT_POINTS;

use crate::sample;

#[test]
fn a_recording_of_format_1_opens() {
    let recording = Recording::parse(&sample("recording-1.json")).unwrap();
    assert_eq!((recording.postgres.as_str(), recording.series["t_s"].len()), ("PostgreSQL 19beta3", 50));
    assert_eq!(recording.events[0].kind, "retention_stopped");
    assert_eq!(recording.scenario().unwrap().model().subscriptions[0].name, "feed");
}

#[test]
fn one_point_too_many_is_refused() {
    let with = |points: usize| {
        let mut recording = Recording::parse(&sample("recording-1.json")).unwrap();
        recording.interval_s = recording.scenario().unwrap().model().duration_s / points as f64;
        recording.series = [("t_s".to_owned(), vec![1.0; points])].into();
        Recording::parse(&recording.to_json()).map(drop)
    };
    assert_eq!((with(OUTPUT_POINTS.max), with(OUTPUT_POINTS.max + 1)), (Ok(()), Err(OUTPUT_POINTS.passed())));
}

#[test]
fn a_newer_or_damaged_one_is_refused() {
    let text = sample("recording-1.json");
    let refusal = |from: &str, to: &str| Recording::parse(&text.replacen(from, to, 1)).unwrap_err().message;
    assert!(refusal("\"format\": 1", "\"format\": 2").contains("format 2, which is newer"));
    assert!(refusal("tps\": [", "tps\": [7, ").contains("one value"));
    assert!(refusal("\"interval_s\": 1.0", "\"interval_s\": 0.001").contains("do not match"));
    assert!(refusal("\"cores\"", "\"kernels\"").contains("missing field"));
}

use pghorizon_paste::Recording;

use crate::sample;

#[test]
fn a_recording_of_format_1_opens() {
    let recording = Recording::parse(&sample("recording-1.json")).unwrap();
    assert_eq!((recording.postgres.as_str(), recording.series["t_s"].len()), ("PostgreSQL 19beta3", 50));
    assert_eq!(recording.events[0].kind, "retention_stopped");
    assert_eq!(recording.scenario().unwrap().model().subscriptions[0].name, "feed");
}

#[test]
fn a_newer_or_damaged_one_is_refused() {
    let text = sample("recording-1.json");
    let refusal = |from: &str, to: &str| Recording::parse(&text.replacen(from, to, 1)).unwrap_err().message;
    assert!(refusal("\"format\": 1", "\"format\": 2").contains("format 2, which is newer"));
    assert!(refusal("tps\": [", "tps\": [7, ").contains("one figure"));
    assert!(refusal("\"interval_s\": 1.0", "\"interval_s\": 0.001").contains("do not fit"));
    assert!(refusal("\"cores\"", "\"kernels\"").contains("missing field"));
}

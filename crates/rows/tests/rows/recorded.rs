//! Histories that ran on real servers. The page's tests run this file in wasm too.

use pghorizon_rows::History;
use serde_json::Value;

#[cfg_attr(not(target_arch = "wasm32"), test)]
#[cfg_attr(target_arch = "wasm32", wasm_bindgen_test::wasm_bindgen_test)]
fn every_history_gives_what_the_servers_did() {
    compare(include_str!("../fixtures/recorded.jsonl"), 57, 9);
    compare(include_str!("../fixtures/further.jsonl"), 40, 5);
}

fn compare(lines: &str, cases: usize, fields: usize) {
    assert_eq!(lines.lines().count(), cases);
    for line in lines.lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let observed = History::parse(line).unwrap().play().unwrap().observed();
        let recorded = case["observed"].as_object().unwrap();
        assert_eq!(recorded.len(), fields);
        for (field, expected) in recorded {
            assert_eq!(&observed[field], expected, "{field} of {}", case["id"]);
        }
    }
}

//! Histories that ran on real servers. The page's tests run this file in wasm too.

use pghorizon_rows::History;
use serde_json::Value;

#[cfg_attr(not(target_arch = "wasm32"), test)]
#[cfg_attr(target_arch = "wasm32", wasm_bindgen_test::wasm_bindgen_test)]
fn every_history_gives_what_the_servers_did() {
    let cases: Vec<_> = include_str!("../fixtures/recorded.jsonl").lines().collect();
    assert_eq!(cases.len(), 57);
    for line in cases {
        let case: Value = serde_json::from_str(line).unwrap();
        let observed = History::parse(line).unwrap().play().unwrap().observed();
        let recorded = case["observed"].as_object().unwrap();
        assert_eq!(recorded.len(), 9);
        for (field, expected) in recorded {
            assert_eq!(&observed[field], expected, "{field} of {}", case["id"]);
        }
    }
}

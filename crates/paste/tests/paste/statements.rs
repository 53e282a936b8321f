//! Against what real servers accepted and refused.

use pghorizon_paste::reading::RemarkKind::{Ignored, Refused, Warning};
use pghorizon_paste::{Reading, Source};
use serde_json::Value;

use crate::{said, sample};

fn read_case(case: &Value, schema: &Value, version: u32) -> Reading {
    let lines = |list: &Value| -> String {
        list.as_array().into_iter().flatten().map(|line| format!("{}\n", line.as_str().unwrap())).collect()
    };
    let publisher = match &case["publisher_settings"] {
        Value::Null => String::new(),
        settings => lines(settings) + "CREATE PUBLICATION p FOR TABLE t;",
    };
    let text = [schema, &case["settings"], &case["given"]].map(lines).concat() + case["text"].as_str().unwrap();
    pghorizon_paste::read(&[Source { name: "a", text: &publisher }, Source { name: "b", text: &text }], Some(version))
}

#[test]
fn each_is_accepted_or_refused_as_the_server_did() {
    let recorded: Value = serde_json::from_str(&sample("statements.json")).unwrap();
    let (mut wrong, mut ignored, mut drafts) = (Vec::new(), 0, 0);
    for (case, version) in recorded["cases"].as_array().unwrap().iter().flat_map(|case| [(case, 18), (case, 19)]) {
        let reading = read_case(case, &recorded["schema"], version);
        let (is_refused, warnings) = (!said(&reading, Refused).is_empty(), said(&reading, Warning));
        let server = reading.servers.last().unwrap();
        let mut agrees = match &case[version.to_string()] {
            _ if warnings.contains("released servers refuse it") => {
                drafts += 1;
                !is_refused
            }
            _ if said(&reading, Ignored).contains("Settings that the model does not use") => {
                ignored += 1;
                !is_refused
            }
            Value::String(setting) => server.settings.values().map(|held| &held.setting).eq([setting]),
            accepted => is_refused != accepted.as_bool().unwrap_or(false),
        };
        if version == 19 && !is_refused {
            agrees &= warnings.contains("will refuse UPDATE") == (case["writes_refused"] == true);
            let read = serde_json::json!(reading.subscriptions.first());
            agrees &= case["subscription"].as_object().into_iter().flatten().all(|(name, value)| read[name] == *value);
        }
        let import = pghorizon_paste::import(reading.clone(), Default::default());
        // A publication under wal_level = minimal exists, but nothing could subscribe to it.
        agrees &= is_refused
            || version == 18
            || case.to_string().contains("minimal")
            || said(&import.reading, Refused).is_empty();
        if !agrees {
            wrong.push(format!("{version}: {case}\n{:?}", import.reading.remarks));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    assert_eq!((ignored, drafts), (4, 8));
}

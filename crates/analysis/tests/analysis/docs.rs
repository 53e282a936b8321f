//! The tables of `docs/outputs.md` come from the code. `UPDATE_DOCS=1 cargo test` writes them.

use pghorizon_analysis::Output;
use pghorizon_sim::output::{NodeReading, Reading, Sampling, StandbyReading, SubscriptionReading, WorkloadReading};

use crate::support::scenario;

const FILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/outputs.md");

fn summary_rows() -> String {
    let scenario = scenario("collapse", &[("standby.replica", "{ of = \"pub\" }")]);
    let rows = Output::all(scenario.model()).into_iter().filter_map(|output| {
        let [section, name, key] = output.path.split('.').collect::<Vec<_>>()[..] else { return None };
        (!["local", "sub"].contains(&name)).then(|| format!("| `{section}.NAME.{key}` | {} |\n", output.meaning))
    });
    rows.collect()
}

fn series_rows<R: Reading>(section: &str) -> String {
    let rows = R::METRICS.iter().map(|metric| {
        let over = if metric.sampling == Sampling::Mean { " Over the interval." } else { "" };
        format!("| `{section}.NAME.{}` | {}{over} |\n", metric.name, metric.meaning)
    });
    rows.collect()
}

#[test]
fn the_manual_lists_every_output() {
    let series = [
        series_rows::<WorkloadReading>("workload"),
        series_rows::<SubscriptionReading>("subscription"),
        series_rows::<NodeReading>("node"),
        series_rows::<StandbyReading>("standby"),
    ];
    let present = std::fs::read_to_string(FILE).unwrap();
    let mut wanted = present.clone();
    for (marker, rows) in [("<!-- summary -->\n", summary_rows()), ("<!-- series -->\n", series.concat())] {
        let start = wanted.find(marker).unwrap() + marker.len();
        let end = start + wanted[start..].find("<!-- end -->").unwrap();
        wanted.replace_range(start..end, &format!("| Path | Meaning |\n|---|---|\n{rows}"));
    }
    if std::env::var_os("UPDATE_DOCS").is_some() {
        return std::fs::write(FILE, wanted).unwrap();
    }
    assert!(present == wanted, "docs/outputs.md is out of date; run this test with UPDATE_DOCS=1");
}

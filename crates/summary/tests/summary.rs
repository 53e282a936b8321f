//! What the one page says.

use pghorizon_analysis::{Advice, Progress, Report, finish};
use pghorizon_scenario::{Scenario, presets};

fn page(scenario: &Scenario) -> String {
    finish(pghorizon_summary::summary(scenario, Progress::default())).unwrap()
}

fn of(preset: &str, values: &[(&str, &str)]) -> String {
    page(&presets::find(preset).unwrap().scenario().with_all(values.iter().copied()).unwrap())
}

#[track_caller]
fn assert_says(page: &str, part: &str) {
    assert!(page.contains(part), "{part}\nis not in\n{}", page.split_once("</style>").unwrap().1);
}

fn column<'a>(page: &'a str, heading: &str) -> &'a str {
    page.split_once(&format!("<h3>{heading}</h3>")).unwrap().1.split_once("</div>").unwrap().0
}

#[test]
fn it_has_the_verdict_a_chart_and_each_option_with_its_gain_and_price() {
    let page = of("collapse", &[]);
    assert_says(&page, "<strong>Collapsed.</strong>");
    assert_says(&page, r#"aria-label="Transactions a second""#);
    let advice = Advice::new(&Report::new(&presets::find("collapse").unwrap().scenario(), None).unwrap());
    assert_eq!(advice.remedies.len(), 5);
    for remedy in advice.remedies {
        assert_says(&page, &format!("{}</th><td>{}</td><td>{}</td>", remedy.title, remedy.gain, remedy.price));
    }
}

const DAY: &str = r#"format = 1
duration = "1d"
node = { pub = {}, sub = {} }
workload.app = { node = "pub", clients = 40, rate = 1000, cycle = { period = "1d", peak_at = "14h", trough = 0.2 } }
subscription.feed = { from = "pub", to = "sub", workloads = ["app"], copy_data = false, apply_tps = 2000 }
"#;

#[test]
fn the_verdict_is_that_of_the_worst_hour() {
    let day = Scenario::parse(DAY).unwrap();
    assert_says(&page(&day), "At its worst, 14 h into the run");

    let outage = day.add_event(3600.0, &[("outage.subscription", "feed"), ("outage.for", "2h")]).unwrap();
    assert_says(&page(&outage), "<strong>Stalled.</strong>");
    assert_says(&page(&outage), "When the run ends: Keeps up.");
}

#[test]
fn an_assumed_value_is_listed_as_one_and_gives_no_all_clear() {
    let day = Scenario::parse(DAY).unwrap();
    assert!(column(&page(&day), "Measured").contains("Throughput of subscription feed: 2,000 TPS."));

    let guessed = page(&day.with("subscription.feed.assumed", "apply_tps").unwrap());
    assert!(column(&guessed, "Measured").contains("Nothing."));
    assert!(column(&guessed, "Assumed").contains("The throughput of subscription feed."));
    assert_says(&guessed, "<strong>Unknown.</strong>");
    assert!(!guessed.contains("Nothing needs to change"));
}

#[test]
fn an_upgrade_has_its_estimate() {
    assert_says(&of("upgrade", &[]), "Writes stop for");
}

#[test]
fn names_stay_text() {
    let text = DAY.replace(".feed", r#"."<img src=x>""#).replace("duration", "title = '</title><script>'\nduration");
    let page = page(&Scenario::parse(&text).unwrap());
    assert!(!page.contains("<script") && !page.contains("<img"));
    assert_says(&page, "&lt;img src=x&gt;");
}

#[test]
fn every_shape_of_run_gives_a_chart_with_numbers() {
    let empty = Scenario::parse("format = 1\nduration = 1\nnode.alone = {}").unwrap();
    for page in [page(&empty), of("big-copy", &[]), of("xids-run-out", &[]), of("ten-subscriptions", &[])] {
        assert!(page.contains("<svg") && !page.contains("NaN") && !page.contains("inf\""), "{page}");
    }
}

//! Each picture against the run that it is drawn from.

mod chain;
mod lanes;
mod round;
mod ruler;

use std::sync::LazyLock;

use pghorizon_analysis::Report;
use pghorizon_generated::Generated;
use pghorizon_inside::{Frame, Inside};
use pghorizon_playground::Part;
use pghorizon_playground::chart::Picture;
use pghorizon_scenario::presets;

const SEEDS: u64 = 60;

fn run(preset: &str, values: &[(&str, &str)]) -> Report {
    Report::new(&presets::find(preset).unwrap().scenario().with_controls(values).unwrap(), None).unwrap()
}

/// Every preset, and seeded scenarios, each with a name to fail by.
fn runs() -> &'static [(String, Report)] {
    static RUNS: LazyLock<Vec<(String, Report)>> = LazyLock::new(|| {
        let presets = presets::all().iter().chain(presets::questions()).map(|it| (it.name.to_owned(), it.scenario()));
        let generated = (0..SEEDS).map(|seed| (format!("seed {seed}"), Generated::new(seed).scenario()));
        presets.chain(generated).map(|(name, scenario)| (name, Report::new(&scenario, None).unwrap())).collect()
    });
    &RUNS
}

/// About so many of a run's readings.
fn readings(report: &Report, count: usize) -> impl Iterator<Item = (usize, f64)> {
    report.run.t_s.iter().copied().enumerate().rev().step_by(report.run.t_s.len().div_ceil(count))
}

fn inside(picture: Picture, report: &Report, selected: &str) -> Inside {
    Inside::new(picture, report, Part::parse(selected).as_ref()).unwrap()
}

#[test]
fn every_picture_of_every_part_stays_within_its_box() {
    for (name, report) in runs() {
        for selection in Part::all(&report.scenario).map(Some).chain([None]) {
            for inside in Picture::ALL.iter().flat_map(|it| Inside::new(it.0, report, selection.as_ref())) {
                for ((_, t_s), width) in readings(report, 3).chain([(0, 0.0)]).zip([320.0, 760.0].into_iter().cycle()) {
                    let drawing = inside.draw(report, Frame { motion_s: Some(t_s), ..Frame::still(t_s, width) });
                    let place = format!("{name}, {} at {t_s}", inside.title(report));
                    let texts =
                        drawing.labels.iter().map(|label| label.text.clone()).chain([inside.caption(report, t_s)]);
                    for text in texts {
                        assert!(!["NaN", "inf%", "–", " -"].iter().any(|bad| text.contains(bad)), "{place}: {text}");
                    }
                    for (class, path) in drawing.paths.iter().filter(|(_, path)| !path.contains('a')) {
                        for point in path.split(['M', 'L', 'Z']).filter(|point| !point.is_empty()) {
                            let [x, y] =
                                <[&str; 2]>::from(point.split_once(' ').unwrap()).map(|it| it.parse::<f64>().unwrap());
                            assert!(
                                (0.0..=width).contains(&x) && (0.0..=drawing.height).contains(&y),
                                "{place}: {class} {point}"
                            );
                        }
                    }
                }
            }
        }
    }
}

#[test]
fn a_picture_is_of_the_selected_part_or_says_what_is_missing() {
    let report = run("collapse", &[]);
    let title = |selected| inside(Picture::Chain, &report, selected).title(&report);
    assert_eq!(title("workload.orders"), "A hot row of workload orders, on pub");
    assert_eq!(title("subscription.feed"), "A hot row of subscription feed, on sub");
    assert_eq!([title("node.sub"), title("")], ["A hot row of workload local, on sub"; 2]);
    let alone = run("idle-sessions", &[]);
    let missing = Picture::ALL.map(|(picture, ..)| Inside::new(picture, &alone, None).is_err());
    assert_eq!(missing, [false, true, true, true]);
}

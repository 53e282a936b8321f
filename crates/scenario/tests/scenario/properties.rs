//! Scenarios made by random edits, over the whole range of every field.

use pghorizon_scenario::units::{Quantity, Rounding};
use pghorizon_scenario::{Field, Kind, Scenario, Section, Value, link, path, presets, quote};
use pghorizon_sim::Options;
use pghorizon_sim::output::Reading;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

use crate::{full, parse};

/// One edit. Its choices are taken against whatever the scenario has by then.
#[derive(Clone, Debug)]
struct Edit {
    verb: u8,
    target: Index,
    other: Index,
    /// How far along a field's range.
    level: f64,
    name: String,
}

fn scenarios() -> impl Strategy<Value = Scenario> {
    let level = prop_oneof![6 => 0.0..1.0, 1 => Just(0.0), 1 => Just(1.0)];
    let edit = (0..16u8, any::<Index>(), any::<Index>(), level, "[a-c]{1,2}|[ -~é\u{a0}]{1,6}")
        .prop_map(|(verb, target, other, level, name)| Edit { verb, target, other, level, name });
    (any::<Index>(), prop::collection::vec(edit, 1..24)).prop_map(|(start, edits)| {
        let start = presets::all().get(start.index(2 * presets::all().len())).map_or_else(full, |it| it.scenario());
        let start = start.with("duration", "2min").unwrap();
        edits.iter().fold(start, |scenario, edit| apply(&scenario, edit).unwrap_or(scenario))
    })
}

/// `None` where the edit is refused, as many are.
fn apply(scenario: &Scenario, edit: &Edit) -> Option<Scenario> {
    let paths = scenario.paths();
    let path = edit.target.get(&paths);
    let value = |field| value(scenario, field, edit);
    let section = *edit.target.get(&Section::PARTS);
    let part = pick(&edit.other, &scenario.names(section)).map(|name| path::join(&[section.key(), name]));
    let at_s = edit.level * 120.0;
    let edited = match edit.verb {
        // The longest runs and widest splits are for benchmarks.
        0..9 if path == "duration" || path.ends_with(".split") || path.ends_with(".count") => {
            scenario.with(path, &(1 + edit.other.index(20)).to_string())
        }
        0..7 => scenario.with(path, &value(scenario.field(path).unwrap())),
        7..9 => scenario.with_all_at(at_s, &[(path, value(scenario.field(path).unwrap()))]),
        9..11 => {
            let group = Some(edit.target.get(Section::Event.fields()).group()?);
            let fields = Section::Event.fields().iter().filter(|field| field.group() == group);
            let values: Vec<_> = fields.map(|field| (field.key, value(field))).filter(|it| !it.1.is_empty()).collect();
            scenario.add_event(at_s, &values)
        }
        11..13 => {
            let required = section.fields().iter().filter(|field| field.required);
            let values: Vec<(&str, String)> = required.map(|field| (field.key, value(field))).collect();
            let values: Vec<(&str, &str)> = values.iter().map(|(key, value)| (*key, value.as_str())).collect();
            scenario.add_part(&path::join(&[section.key(), &edit.name]), &values)
        }
        13 => scenario.rename(&part?, &edit.name),
        14 => Ok(scenario.without(&part?).expect("any part can be removed")),
        _ => scenario.without(path),
    };
    edited.ok()
}

fn pick<'a>(index: &Index, names: &[&'a str]) -> Option<&'a str> {
    (!names.is_empty()).then(|| *index.get(names))
}

fn value(scenario: &Scenario, field: &Field, edit: &Edit) -> String {
    let name = |names: &[&str]| pick(&edit.other, names).map(quote).unwrap_or_default();
    match field.kind {
        Kind::Bool => (edit.level < 0.5).to_string(),
        Kind::Number(quantity) => field.spell(&Value::Number(number(&quantity, edit.level))),
        Kind::Text => quote(&edit.name),
        Kind::Choice(choices) | Kind::Choices(choices) => name(choices),
        // Each reference of an edit falls on a different part where it can.
        Kind::Reference(sections) => {
            let mut names: Vec<&str> = sections.iter().flat_map(|section| scenario.names(*section)).collect();
            let turn = usize::from(field.key == "to").min(names.len());
            names.rotate_left(turn);
            name(&names)
        }
        Kind::References(section) => name(&scenario.names(section)),
    }
}

/// Spread evenly over the orders of magnitude of a range, and reaching both its ends.
fn number(quantity: &Quantity, level: f64) -> f64 {
    let (min, max) = quantity.range();
    let low = min.max(1e-3);
    let number = if level == 0.0 { min } else { (low * (max / low).powf(level)).clamp(min, max) };
    if quantity.rounding == Rounding::None { number } else { number.round().clamp(min, max) }
}

fn assert_finite<R: Reading>(parts: &[Vec<R>], scenario: &Scenario) {
    for (reading, metric) in parts.iter().flatten().flat_map(|it| R::METRICS.iter().map(move |metric| (it, metric))) {
        let figure = (metric.get)(reading);
        assert!(figure.is_finite() && figure >= 0.0, "{} is {figure} in\n{}", metric.name, scenario.text());
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: std::env::var("PROPTEST_CASES").map_or(96, |cases| cases.parse().unwrap()),
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 200,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_valid_scenario_runs_to_finite_figures(scenario in scenarios()) {
        let model = scenario.model();
        // A run that is too large as a whole may be refused.
        if let Ok(run) = pghorizon_sim::run(model, Options::new(model.duration_s / 20.0)) {
            assert_finite(&run.nodes, &scenario);
            assert_finite(&run.standbys, &scenario);
            assert_finite(&run.workloads, &scenario);
            assert_finite(&run.subscriptions, &scenario);
        }
    }

    #[test]
    fn files_and_links_round_trip(scenario in scenarios()) {
        for again in [parse(scenario.text()), link::decode(&link::encode(&scenario)).unwrap()] {
            prop_assert_eq!(&again, &scenario);
            prop_assert_eq!(again.model(), scenario.model());
        }
    }

    #[test]
    fn any_text_is_a_title(title in "\\PC{1,12}|[\\x00-\\x20\"'\\\\`{}\u{a0}\u{feff}]{1,12}") {
        let scenario = parse(full().with("title", &quote(&title)).unwrap().text());
        prop_assert_eq!(scenario.title(), title);
    }

    #[test]
    fn a_spelled_number_reads_back(field in any::<Index>(), level in 0.0..1.0) {
        let numeric: Vec<_> = pghorizon_scenario::fields().iter().filter(|it| it.quantity().is_some()).collect();
        let field = field.get(&numeric);
        let first = field.parse(&field.spell(&Value::Number(number(field.quantity().unwrap(), level)))).unwrap();
        let (first, again) = (first.number().unwrap(), field.parse(&field.spell(&first)).unwrap().number().unwrap());
        prop_assert!((again - first).abs() <= 1e-12 * first);
    }
}

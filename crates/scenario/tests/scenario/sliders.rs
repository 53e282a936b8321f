use pghorizon_scenario::{Value, fields};

use crate::{assert_refused, collapse};

const WORKERS: &str = "node.sub.workers";

#[test]
fn every_slider_has_rising_stops_that_its_field_takes() {
    let sliders: Vec<_> = fields().iter().filter_map(|field| Some((field, field.stops()?))).collect();
    assert_eq!(sliders.len(), 10);
    for (field, stops) in sliders {
        assert!(stops.len() > 9 && stops.is_sorted_by(|a, b| a < b), "{}", field.key);
        for stop in stops.into_iter().map(Value::Number) {
            assert_eq!(field.parse(&field.spell(&stop)), Ok(stop), "{}", field.key);
        }
    }
}

#[test]
fn a_control_is_set_for_the_whole_run_or_from_a_time_on() {
    for (control, start) in [(WORKERS, 0.0), ("workload.orders.clients", 15.0)] {
        let values = |at_s| {
            let scenario = collapse().adjust_control(control, "4", at_s).unwrap();
            [None, Some(5.0), Some(20.0)].map(|t_s| scenario.control_value(control, t_s).unwrap().number().unwrap())
        };
        assert_eq!(values(None), [4.0; 3]);
        assert_eq!(values(Some(10.0)), [start, start, 4.0]);
    }
}

#[test]
fn workers_take_a_whole_number_within_the_limit() {
    assert_eq!(collapse().control_field(WORKERS).unwrap().stops().unwrap()[..2], [0.0, 1.0]);
    for text in ["", "-1", "2.5", "many", "1025"] {
        assert_refused(collapse().adjust_control(WORKERS, text, None), "a whole number from 0 to 1024");
    }
    assert_refused(collapse().with_controls(&[("node.absent.workers", "2")]), "absent");
}

#[test]
fn workers_are_set_after_the_paths_beside_them_on_a_node_of_any_name() {
    let scenario = collapse().rename("node.sub", "a b").unwrap();
    let set = scenario.with_controls(&[("node.\"a b\".workers", "3"), ("node.\"a b\".patches", "[]")]).unwrap();
    assert_eq!(set.workers("a b"), 3);
    assert_eq!(scenario.workers_node("node.a b.workers"), Some("a b"));
}

use pghorizon_scenario::units::Precision::{Prose, Readout, Tick};
use pghorizon_scenario::units::{show_moment, show_moment_tick, significant};

#[test]
fn every_precision_has_the_same_unit_for_a_value() {
    let unit = |shown: String| shown.rsplit(' ').next().unwrap().to_owned();
    for value in std::iter::successors(Some(1e-7), |value| Some(value * 1.07)).take(900) {
        for precision in [Readout, Tick] {
            assert_eq!(unit(precision.duration(value)), unit(Prose.duration(value)), "{value}");
            assert_eq!(unit(precision.size(value)), unit(Prose.size(value)), "{value}");
        }
    }
    assert_eq!([Prose, Readout, Tick].map(|precision| precision.duration(60.0 * 3600.0)), ["60 h"; 3]);
}

#[test]
fn a_readout_has_more_digits_than_prose_and_a_tick_is_shortest() {
    let each = [Prose, Readout, Tick];
    assert_eq!(each.map(|it| it.duration(255.0)), ["4.3 min", "4.25 min", "4.25 min"]);
    assert_eq!(each.map(|it| it.size(3.4e9)), ["3.2 GB", "3.17 GB", "3.17 GB"]);
    assert_eq!(each.map(|it| it.count(-18_309.0)), ["-18,300", "-18,309", "-18.3k"]);
    assert_eq!(each.map(|it| it.count(13.24e6)), ["13 million", "13.2M", "13.2M"]);
}

#[test]
fn rounding_carries_into_the_next_unit_and_leaves_no_minus_zero() {
    assert_eq!([999.4, 999.6, 999_999.4, 999_999.6].map(|it| Readout.count(it)), ["999", "1,000", "999,999", "1M"]);
    assert_eq!([0.9994, 0.9996, 0.0].map(|it| Readout.duration(it)), ["999 ms", "1 s", "0 s"]);
    assert_eq!([9.996, 0.0456, -1e-9].map(|it| Readout.number(it)), ["10", "0.046", "0"]);
}

#[test]
fn moments_are_exact_to_the_second_or_to_the_step_of_their_axis() {
    assert_eq!(
        [12.5, 59.6, 245.0, 3600.0, 183_845.0].map(show_moment),
        ["12.5 s", "1:00", "4:05", "1:00:00", "2 d 3:04:05"]
    );
    for (t_s, step_s, tick) in [
        (0.0, 60.0, "0"),
        (0.2, 0.1, "200 ms"),
        (30.0, 10.0, "30 s"),
        (90.5, 0.5, "90.5 s"),
        (90.0, 30.0, "1:30"),
        (120.0, 60.0, "2 min"),
        (3900.0, 300.0, "1 h 05"),
        (216_000.0, 43_200.0, "60 h"),
        (172_800.0, 86_400.0, "2 d"),
    ] {
        assert_eq!(show_moment_tick(t_s, step_s), tick);
    }
}

#[test]
fn significant_digits_hold_at_any_size() {
    assert_eq!(
        [18_309.0, -0.001_234_9, 0.0, f64::INFINITY].map(|it| significant(it, 3)),
        [18_300.0, -0.001_23, 0.0, f64::INFINITY]
    );
}

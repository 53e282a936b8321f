use pghorizon_scenario::units::{parse_duration, parse_size, show_count, show_duration, show_size, spell_duration};
use pghorizon_scenario::{Section, Value, path};

#[test]
fn durations_and_sizes_take_postgresqls_units() {
    assert_eq!(["90", "1.5 min", "90000ms", "9e7us"].map(|text| parse_duration(text).unwrap()), [90.0; 4]);
    assert_eq!(["2048", "2kB", "0.001953125MB"].map(|text| parse_size(text).unwrap()), [2048.0; 3]);
    assert_eq!(parse_size("20gb").unwrap_err().fix.unwrap(), "write \"20GB\"");
    assert_eq!(parse_size("20GiB").unwrap_err().fix.unwrap(), "write \"20GB\"");
    for text in ["", "s", "-", ".", "1e", "inf", "1h30min", "1,5s", "１s"] {
        assert!(parse_duration(text).is_err(), "{text}");
    }
}

#[test]
fn rates_are_bytes_or_bits_over_a_time() {
    let field = Section::Subscription.field("bandwidth").unwrap();
    for (text, bytes_per_s) in [("100Mbit/s", 12.5e6), ("60GB/h", 1_073_741_824.0 / 60.0), ("2MB/s", 2_097_152.0)] {
        assert_eq!(field.parse(text), Ok(Value::Number(bytes_per_s)));
        assert_eq!(field.spell(&Value::Number(bytes_per_s)), text);
    }
}

#[test]
fn figures_are_spelled_for_files_and_shown_for_people() {
    assert_eq!(
        [0.0, 0.004, 1.5, 73.0, 600.0, 86_400.0].map(spell_duration),
        ["0", "4ms", "1.5s", "73s", "10min", "1d"]
    );
    assert_eq!([0.25, 73.0, 546.0, 208_800.0].map(show_duration), ["250 ms", "73 s", "9.1 min", "58 h"]);
    assert_eq!([512.0, 3.4e9].map(show_size), ["512 B", "3.2 GB"]);
    assert_eq!([4.54, 18_309.0, 13e6].map(show_count), ["4.5", "18,300", "13 million"]);
}

#[test]
fn an_assignment_splits_outside_quotes() {
    assert_eq!(path::split_assignment(r#"node."a=b".host = c=d"#), Ok((r#"node."a=b".host"#, "c=d")));
    assert_eq!(path::split(r#"node . 'a.b' . host"#).unwrap(), ["node", "a.b", "host"]);
}

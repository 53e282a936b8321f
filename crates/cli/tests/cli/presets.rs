use crate::support::{Folder, pghorizon};

#[test]
fn the_list_names_every_preset_with_its_title() {
    let list = pghorizon(&["presets"]).ok();
    let json = pghorizon(&["presets", "--format", "json"]).json();
    for (index, preset) in pghorizon_scenario::presets::all().iter().enumerate() {
        assert!(list.lines().any(|line| line.contains(preset.name) && line.ends_with(preset.scenario().title())));
        assert_eq!(json["presets"][index]["name"], preset.name);
    }
}

#[test]
fn a_preset_is_written_as_its_file() {
    let folder = Folder::new();
    folder.write("mine.toml", "an older file");
    assert_eq!(folder.run(&["presets", "collapse", "-o", "mine.toml"]).ok(), "");
    assert_eq!(folder.read("mine.toml"), pghorizon_scenario::presets::find("collapse").unwrap().text);
}

#[test]
fn a_mistyped_name_gets_the_nearest() {
    assert!(pghorizon(&["presets", "colapse"]).refused().contains("did you mean the preset `collapse`?"));
}

#[test]
fn a_sweep_of_a_preset_names_its_assumed_values_on_standard_error() {
    for format in ["text", "json", "csv"] {
        let sweep = ["sweep", "collapse", "-x", "workload.orders.clients=1,2", "--format", format];
        let (plain, assumed) = (pghorizon(&sweep), pghorizon(&[&sweep[..], &["--set", "assumed=machine"]].concat()));
        assert_eq!(plain.stderr, "");
        assert_eq!(assumed.stderr, "note: These results depend on what is assumed for the speed of the machine.\n");
        assert!(!assumed.ok().contains("note:"));
    }
}

#[test]
fn a_measured_case_is_a_preset_too() {
    let name = pghorizon_evidence::presets().next().unwrap().name();
    assert!(pghorizon(&["presets", "--all"]).ok().contains(&name));
    assert!(!pghorizon(&["presets"]).ok().contains(&name));
    assert_eq!(pghorizon(&["run", &name, "--format", "json"]).json()["format"], 1);
}

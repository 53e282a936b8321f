use crate::support::Folder;

#[test]
fn a_constant_comes_back_from_the_json_of_a_run() {
    let folder = Folder::new();
    let slow = ["run", "collapse", "--set", "machine.apply_row_us=90", "--format", "json"];
    folder.write("run.json", folder.run(&slow).ok());
    let report = folder.run(&["calibrate", "run.json", "--scenario", "collapse", "--format", "json"]).json();
    let constant =
        |name: &str| report["constants"].as_array().unwrap().iter().find(|it| it["name"] == name).unwrap().clone();
    assert!((constant("apply_row_us")["value"].as_f64().unwrap() / 90.0 - 1.0).abs() < 0.02, "{report:#}");
    assert_eq!(constant("sync_table_ms")["standing"], "untested");
    assert!(folder.run(&["calibrate", "run.json"]).refused().contains("do not say what was run"));
}

#[test]
fn a_fitted_scenario_predicts_the_run_that_it_was_fitted_to() {
    let folder = Folder::new();
    folder.write(
        "run.txt",
        "transaction type: TPC-B (sort of)\nnumber of clients: 2\ntps = 777.0 (excluding connections)\n",
    );
    folder.write(
        "one.toml",
        "format = 1\nduration = 10\nnode.db = {}\nworkload.w = { node = 'db', clients = 2, scale = 2 }",
    );
    folder
        .run(&["calibrate", "run.txt", "--cores", "4", "--into", "one.toml", "--format", "toml", "-o", "one.toml"])
        .ok();
    let tps =
        folder.run(&["run", "one.toml", "--format", "json"]).json()["summary"]["workload.w.mean_tps"].as_f64().unwrap();
    assert!((tps / 777.0 - 1.0).abs() < 0.01, "{tps}");
    folder.run(&["calibrate", "run.txt", "--format", "toml", "-o", "machine.toml"]).ok();
    folder.run(&["calibrate", "run.txt", "--from", "machine.toml"]).ok();
}

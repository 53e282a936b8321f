//! An upgrade's estimate, and its runbook.

use pghorizon_analysis::{Progress, Report, finish};
use pghorizon_paste::{Source, Upgrade};
use pghorizon_runbook::{Estimate, upgrade_scenario};
use pghorizon_scenario::Scenario;

use crate::{assert_says, assert_warns, collected, sql, try_plan};

const GB: f64 = 1_073_741_824.0;

fn answers([size, wal_per_hour, disk_free]: [&str; 3]) -> Upgrade {
    let [from, to, size, wal_per_hour, disk_free] = ["15", "18", size, wal_per_hour, disk_free].map(String::from);
    Upgrade { from, to, size, wal_per_hour, disk_free, ..Upgrade::default() }
}

fn scenario(answers: &Upgrade, text: &str) -> Result<Scenario, String> {
    finish(upgrade_scenario(answers, (!text.is_empty()).then_some(Source { name: "psql", text }).as_slice()))
}

fn estimate(answers: &Upgrade) -> Estimate {
    finish(Estimate::new(&scenario(answers, "").unwrap(), Progress::default())).unwrap()
}

#[test]
fn the_ranges_hold_the_scenarios_own_run() {
    let answers = answers(["2TB", "40GB", "2TB"]);
    let (Estimate { indexes_before, indexes_after, wal_limit_bytes, .. }, scenario) =
        (estimate(&answers), scenario(&answers, "").unwrap());
    let report = Report::new(&scenario, None).unwrap();
    let ranges = [
        ("subscription.upgrade.sync_s", indexes_before.copy_s),
        ("node.old.peak_retained_wal_bytes", indexes_before.retained_wal_bytes),
    ];
    for (path, [low, high]) in ranges {
        let own = report.figure(path).unwrap().number().unwrap();
        assert!(low < own && own < high, "{path}: {low} {own} {high}");
    }
    assert!(indexes_after.copy_s[1] < indexes_before.copy_s[1]);
    assert!((indexes_before.retained_wal_bytes[1]..2048.0 * GB).contains(&wal_limit_bytes.unwrap()));
}

#[test]
fn a_measured_copy_sets_the_time() {
    let answers =
        Upgrade { largest_table: "1TB".into(), copy_per_hour: "100GB".into(), ..answers(["1TB", "1GB", "1TB"]) };
    let [low_s, high_s] = estimate(&answers).indexes_before.copy_s;
    assert!(
        low_s > 7.0 * 3600.0 && low_s < 10.3 * 3600.0 && high_s > 9.5 * 3600.0 && high_s < 14.0 * 3600.0,
        "{low_s} {high_s}"
    );
}

#[test]
fn too_small_a_disk_is_no_all_clear() {
    let answers = answers(["2TB", "40GB", "50GB"]);
    assert_says(&estimate(&answers).conclusion(), "the slot would be lost");
    assert_warns(&try_plan(&scenario(&answers, "").unwrap(), &[]).unwrap(), "Free more disk space first.");
}

#[test]
fn the_runbook_limits_wal_and_ends_with_a_way_back() {
    let plan = try_plan(&scenario(&answers(["50GB", "1GB", "100GB"]), "").unwrap(), &[]).unwrap();
    assert_says(&sql(&plan), &format!("ALTER SYSTEM SET max_slot_wal_keep_size = {}", 79 * 1024));
    let last = plan.steps.iter().rev().take(3);
    assert!(last.map(|step| step.file_name()).eq(["back-19-new.sql", "back-18-old.sql", "back-17-new.sql"]));
}

#[test]
fn a_wrong_answer_is_named() {
    let good = answers(["2TB", "40GB", "1TB"]);
    assert_says(&scenario(&good, "hello").unwrap_err(), "the paste is not the collecting query's output");
    let cases = [
        (Upgrade { to: "15".into(), ..good.clone() }, "later than the old one"),
        (Upgrade { from: "9.6".into(), ..good.clone() }, "the old version must be a major version from 14 to 19"),
        (Upgrade { size: "2000".into(), ..good.clone() }, "the size needs a unit"),
        (Upgrade { wal_per_hour: "a lot".into(), ..good.clone() }, "the WAL written per hour: "),
        (Upgrade { disk_free: String::new(), ..good.clone() }, "give the free disk"),
        (Upgrade { largest_table: "3TB".into(), ..good }, "larger than all tables together"),
    ];
    for (answers, message) in cases {
        assert_says(&scenario(&answers, "").unwrap_err(), message);
    }
}

#[test]
fn a_table_with_no_identity_stops_an_upgrade_before_anything_runs() {
    let answers = Upgrade { to: "19".into(), disk_free: "10GB".into(), ..Upgrade::default() };
    let message = try_plan(&scenario(&answers, &collected("15-db1")).unwrap(), &[]).unwrap_err().to_string();
    assert_says(&message, "ALTER TABLE public.audit REPLICA IDENTITY FULL");
}

use pghorizon_inside::Inside;
use pghorizon_playground::Part;
use pghorizon_playground::chart::Picture;
use pghorizon_scenario::Section;

use crate::{inside, readings, run, runs};

#[test]
fn each_mark_is_at_the_series_of_its_slot() {
    let mut checked = 0;
    for (name, report) in runs() {
        for part in Part::all(&report.scenario) {
            let series: &[_] = match part.section {
                Section::Standby => &[("restart", "retained_wal_bytes"), ("replayed", "replay_lag_bytes")],
                Section::Subscription => &[
                    ("restart", "restart_lag_bytes"),
                    ("confirmed", "unconfirmed_bytes"),
                    ("applied", "lag_bytes"),
                    ("sent", "unsent_bytes"),
                ],
                _ => continue,
            };
            let Ok(Inside::Ruler(slot)) = Inside::new(Picture::Ruler, report, Some(&part)) else { continue };
            let values = |key| report.values(&format!("{}.{key}", part.path())).unwrap();
            let (lost, series): (_, Vec<_>) =
                (values("slot_lost"), series.iter().map(|(mark, key)| (mark, values(key))).collect());
            for (at, t_s) in readings(report, 10) {
                let ruler = slot.at(report, t_s);
                assert!(lost[at] == 0.0 || ruler.marks.is_empty(), "{name} at {t_s}");
                for (mark, values) in series.iter().filter(|_| !ruler.marks.is_empty()) {
                    assert_eq!(ruler.mark(mark), Some(values[at]), "{name}, {mark} at {t_s}");
                    checked += 1;
                }
            }
        }
    }
    assert!(checked > 2000, "{checked}");
}

#[test]
fn a_slot_past_the_limit_is_lost_at_the_checkpoint_that_the_ruler_shows() {
    let values = [("duration", "1h"), ("node.pub.settings.max_slot_wal_keep_size", "1GB")];
    let report = run("stalled-slot", &values);
    let lost_s = report.figure("subscription.feed.slot_lost_s").unwrap().number().unwrap();
    let picture = inside(Picture::Ruler, &report, "");
    let Inside::Ruler(slot) = &picture else { unreachable!() };

    let before = picture.caption(&report, lost_s - 20.0);
    assert!(
        before.contains("past the limit of 1 GB") && ["in 20 s", "in 21 s"].iter().any(|it| before.contains(it)),
        "{before}"
    );
    let after = slot.at(&report, lost_s + 10.0);
    let bytes_per_s = report.run.nodes[0][report.index_at(lost_s)].wal_bytes_per_s;
    assert!(after.marks.is_empty() && (after.checkpoints[0] / bytes_per_s - 10.0).abs() <= 1.0, "{after:?}");
    assert!(((after.checkpoints[1] - after.checkpoints[0]) / bytes_per_s - 300.0).abs() < 1.0);
}

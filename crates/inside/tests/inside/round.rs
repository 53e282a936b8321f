use pghorizon_inside::Inside;
use pghorizon_playground::chart::Picture;
use pghorizon_sim::retention::Outcome;

use crate::{inside, readings, run, runs};

#[test]
fn the_staircase_ends_where_the_workers_horizon_is() {
    let mut checked = 0;
    for (name, report) in runs() {
        let Ok(Inside::Round(retainer)) = Inside::new(Picture::Round, report, None) else { continue };
        let run = &report.run;
        let own =
            run.parts[retainer.subscription].get(retainer.part).unwrap_or(&run.subscriptions[retainer.subscription]);
        for (at, t_s) in readings(report, 40) {
            let (reading, now) = (&own[at], retainer.at(report, t_s));
            let drawn_s = now.stairs.last().unwrap().1;
            assert_eq!(drawn_s.is_some(), reading.retaining > 0.0, "{name} at {t_s}");
            if let Some(drawn_s) = drawn_s {
                let age_s = reading.horizon_age_s;
                assert!(
                    (t_s - drawn_s - age_s).abs() <= 0.01 * age_s + 1e-6,
                    "{name} at {t_s}: {} {age_s}",
                    t_s - drawn_s
                );
                // With one worker and no event, nothing but its rounds can have moved it.
                let is_plain =
                    run.subscriptions.len() == 1 && run.parts[0].is_empty() && report.model().events.is_empty();
                if let Some(last) = now.rounds.last().filter(|_| is_plain) {
                    let moved_s =
                        if last.outcome == Some(Outcome::Advanced) { Some(last.candidate_s) } else { last.held_s };
                    assert!((t_s - moved_s.unwrap() - age_s).abs() <= 0.01 * age_s + 1e-6, "{name} at {t_s}");
                    checked += 1;
                }
            }
        }
    }
    assert!(checked > 100, "{checked}");
}

#[test]
fn the_horizon_moves_when_a_round_ends_and_at_no_other_time() {
    for preset in ["collapse", "trap"] {
        let report = run(preset, &[]);
        let Inside::Round(retainer) = inside(Picture::Round, &report, "") else { unreachable!() };
        let (ages_s, mut moves) = (report.values("node.sub.horizon_age_s").unwrap(), 0);
        for (at, &t_s) in report.run.t_s.iter().enumerate().skip(1) {
            let now = retainer.at(&report, t_s);
            if !now.is_typical && !retainer.at(&report, t_s - 1.0).is_typical {
                let has_ended =
                    now.rounds.iter().any(|it| it.outcome == Some(Outcome::Advanced) && it.until_s > t_s - 1.0);
                assert_eq!(has_ended, ages_s[at] < ages_s[at - 1] + 0.999, "{preset} at {t_s}");
                moves += usize::from(has_ended);
            }
        }
        assert!(moves >= 2, "{preset}");
    }
}

#[test]
fn a_round_that_passes_the_limit_ends_the_staircase() {
    let report = run("limit-60s", &[]);
    let stop_s = report.figure("subscription.feed.stop_s").unwrap().number().unwrap();
    let picture = inside(Picture::Round, &report, "");
    let Inside::Round(retainer) = &picture else { unreachable!() };
    assert_eq!(retainer.at(&report, stop_s + 5.0).stairs.last(), Some(&(stop_s, None)));
    let caption = picture.caption(&report, stop_s + 5.0);
    assert!(caption.starts_with("Retention has stopped") && caption.contains("took 60 s"), "{caption}");
}

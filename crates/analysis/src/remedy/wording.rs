//! What a remedy gains and what it costs, as its run shows them.

use pghorizon_sim::output::{Kind, Occurrence};

use super::RemedyKind;
use super::candidates::Ladder;
use super::tried::{Standing, Tried, saves_disk};
use crate::compare::Shift;
use crate::ensemble::Raise;
use crate::events::loss_in_words;
use crate::words::{duration, list, within};
use crate::{Measure, Output};

/// Every value that a remedy could make worse. Tables grow with the work done, so bloat is told by the horizon's age.
const WATCHED: [Measure; 12] = [
    Measure::MeanTps,
    Measure::DiskFull,
    Measure::XidsOut,
    Measure::SlotLost,
    Measure::StandbySlotLost,
    Measure::FinalLag,
    Measure::PeakLag,
    Measure::Sync,
    Measure::PeakHorizonAge,
    Measure::PeakRetainedWal,
    Measure::FinalReplayLag,
    Measure::CancelledQueries,
];
/// A price spells out this many things that get worse, and counts the rest.
const MOST_LISTED: usize = 8;
/// A disk that fills, or a slot that is lost, this much sooner is worth a sentence.
const SOONER: f64 = 0.9;
/// Another workload's gain is mentioned from this size.
const NOTABLE_GAIN: f64 = 0.1;

/// `subjects` are the subscriptions that it is for.
pub(super) fn gain(shift: &Shift, subjects: &[usize], before: &Tried, after: &Tried) -> String {
    let outcome = outcome(subjects, before, after);
    let first = match (shift.gain() > 0.0, outcome) {
        (true, Some((joint, outcome))) => format!("{shift}, {joint} {outcome}."),
        (false, Some((_, outcome))) => format!("With this change, {outcome}."),
        (false, None) if saves_disk(&shift.output, before, after) => disk(&shift.output, before, after),
        (_, None) => format!("{shift}."),
    };
    let throughputs = Shift::all(&before.report, &after.report, &[Measure::MeanTps]).into_iter();
    let others = throughputs.filter(|other| {
        other.output != shift.output && other.gain() > NOTABLE_GAIN * other.was.number().unwrap_or_default()
    });
    others.take(2).fold(first, |text, other| format!("{text} {other}."))
}

/// For a disk that fills only after the run.
fn disk(goal: &Output, before: &Tried, after: &Tried) -> String {
    let end_s = after.report.model().duration_s;
    let was = duration(before.disk_fills_s(goal).unwrap_or(end_s) - end_s);
    let is = match (after.disk_fills_s(goal), after.forecast.losses_unknown_after_s(end_s)) {
        (Some(t_s), _) => format!("lasts {}", duration(t_s - end_s)),
        (None, Some(seen_s)) => format!("does not fill {}", within(seen_s)),
        (None, None) => "does not fill within a year".to_owned(),
    };
    format!("The disk would fill {was} after the run ends. With this change it {is}.")
}

/// What becomes of subscriptions that did not catch up before, after `and` or `but`.
fn outcome(subjects: &[usize], before: &Tried, after: &Tried) -> Option<(&'static str, String)> {
    let name = |index: usize| format!("subscription {}", after.report.model().subscriptions[index].name);
    let was_behind: Vec<_> = before.subscriptions().filter(|&index| !before.outlook(index).holds()).collect();
    let (cured, behind): (Vec<usize>, Vec<usize>) = was_behind.iter().partition(|&&index| after.outlook(index).holds());
    let still =
        behind.iter().find(|index| subjects.contains(index)).or(behind.first().filter(|_| !cured.is_empty())).map(
            |&index| {
                let outlook = after.outlook(index);
                let how_far = outlook.looked_ahead_s.map_or_else(String::new, |seen_s| format!(" {}", within(seen_s)));
                match outlook.falls_behind_in_s {
                    Some(_) => format!("{} still falls behind later", name(index)),
                    None => format!("{} still does not catch up{how_far}", name(index)),
                }
            },
        );
    if cured.is_empty() {
        return still.map(|still| ("but", still));
    }
    let all: Vec<_> = after.subscriptions().collect();
    let (who, told, is_one) = match after.standing(&all) {
        Standing::Behind => {
            (list(&cured.iter().map(|&index| name(index)).collect::<Vec<_>>()), &cured, cured.len() == 1)
        }
        _ => ("replication".to_owned(), &all, true),
    };
    let [keep, catch] = if is_one { ["keeps", "catches"] } else { ["keep", "catch"] };
    let wait_s = told.iter().filter_map(|&index| after.outlook(index).catches_up_in_s).fold(0.0, f64::max);
    let does = match after.standing(told) {
        Standing::KeepsUp => format!("{who} {keep} up"),
        _ => format!("{who} {catch} up {} after the run ends", duration(wait_s)),
    };
    Some(("and", still.map_or(does.clone(), |still| format!("{does}, but {still}"))))
}

pub(super) fn price(ladder: &Ladder, standing: Standing, before: &Tried, after: &Tried) -> String {
    let raises = Raise::say(&after.raises);
    let mut sentences = vec![ladder.price.to_owned()];
    sentences.push(match ladder.kind {
        _ if raises.is_empty() => String::new(),
        RemedyKind::RaiseLimits => format!("It needs {raises}, which takes a restart."),
        _ => format!("It also needs {raises}, which takes a restart."),
    });
    if standing == Standing::Lucky {
        sentences.push("It only just works: with slightly different timing, replication stays behind.".into());
    }
    let mut worse = worse_outlooks(before, after);
    let shifts = Shift::all(&before.report, &after.report, &WATCHED);
    worse.extend(shifts.iter().filter(|it| it.gain() < 0.0 && it.is_news_among(&shifts)).map(|it| format!("{it}.")));
    if worse.len() > MOST_LISTED + 1 {
        let rest = worse.split_off(MOST_LISTED);
        worse.push(format!("{} more values get worse.", rest.len()));
    }
    sentences.extend(worse);
    sentences.retain(|sentence| !sentence.is_empty());
    sentences.join(" ")
}

/// What gets worse after the end of the run, and the loss of a copy's slot, which no value shows.
fn worse_outlooks(before: &Tried, after: &Tried) -> Vec<String> {
    let (model, end_s) = (after.report.model(), after.report.model().duration_s);
    let lost = after.subscriptions().filter(|&index| before.outlook(index).holds() && !after.outlook(index).holds());
    let mut worse: Vec<_> =
        lost.map(|it| format!("Subscription {} no longer keeps up.", model.subscriptions[it].name)).collect();

    let earlier_losses = before.forecast.losses(0.0);
    let is_untold = |loss: &&Occurrence| loss.t_s >= end_s || matches!(loss.kind, Kind::CopySlotLost(_));
    for loss in after.forecast.losses(0.0).iter().filter(is_untold) {
        let was_s = earlier_losses
            .iter()
            .find(|it| (it.subject, it.kind.name()) == (loss.subject, loss.kind.name()))
            .map(|earlier| earlier.t_s);
        if was_s.or(before.forecast.losses_unknown_after_s(0.0)).is_none_or(|was_s| loss.t_s < SOONER * was_s) {
            let when = match loss.t_s - end_s {
                ..0.0 => format!("at {}", duration(loss.t_s)),
                later_s => format!("{} after the run ends", duration(later_s)),
            };
            worse.push(format!("{} {when}.", loss_in_words(model, loss)));
        }
    }
    worse
}

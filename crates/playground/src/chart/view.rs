//! A chart of a run, with its marks, its flags and the pinned runs.

use pghorizon_analysis::{Ranges, Report, why_incomparable};
use pghorizon_sim::output::Kind;

use super::curves::{Curve, curves};
use super::{Flag, Line, Marks, Measured, Plot, Quantity, Stroke, Tone, Unit};
use crate::Part;
use crate::names::{pin_tone, shortened};

const MOST_LINES: usize = 96;
const MOST_FLAGS: usize = 200;
const FLAG_LETTERS: usize = 44;
const PIN_LETTERS: usize = 18;

/// What a chart shows besides its run.
#[derive(Clone, Copy, Default)]
pub struct View<'a> {
    /// Its lines come forward.
    pub selection: Option<&'a Part>,
    /// The pinned runs, by name.
    pub pinned: &'a [(&'a str, &'a Report)],
    /// Those of other series are passed over.
    pub measured: &'a [Measured],
    /// Its error bands, once they are known.
    pub ranges: Option<&'a Ranges>,
    /// Whether each subscription of a split has its own line.
    pub each_of_split: bool,
    /// Whether events are named.
    pub labels_flags: bool,
}

impl Quantity {
    /// Its chart of a run.
    pub fn plot(self, report: &Report, view: View) -> Plot {
        let (title, unit, least_top) = self.axis();
        let mut curves = curves(self, report, view.each_of_split);
        bring_forward(&mut curves, report, view.selection);
        let mut title = title.to_owned();
        if curves.len() > MOST_LINES {
            title = format!("{title} ({MOST_LINES} of {} lines; select an item to see its own)", curves.len());
            let (forward, dim): (Vec<_>, Vec<_>) = curves.into_iter().partition(|curve| !curve.line.is_dim);
            curves = forward.into_iter().chain(dim).take(MOST_LINES).collect();
        }
        let marks = view.measured.iter().filter_map(|measured| {
            let line = &curves.iter().find(|curve| curve.series.as_ref() == Some(&measured.series))?.line;
            Some(Marks {
                label: format!("{}: {}", line.label, measured.label),
                tone: line.tone,
                points: measured.points.clone(),
            })
        });
        let (marks, mut lines) = (marks.collect(), self.pinned_lines(report, &curves, view));
        let is_main = |line: &Line| line.stroke == Stroke::Solid && !line.is_dim;
        lines.extend(curves.into_iter().map(|Curve { series, line }| {
            let band =
                view.ranges.zip(series).filter(|_| is_main(&line)).and_then(|(ranges, series)| ranges.band(&series));
            Line { band: band.map(|band| [band.low.clone(), band.high.clone()]), ..line }
        }));
        let (x, flags) = (report.run.t_s.clone(), flags(report, view.labels_flags));
        Plot { title, unit, least_top, x_unit: Unit::Seconds, x_title: String::new(), x, lines, marks, flags }
    }

    /// One line for each pinned run: that of the series in front in which they differ most from this run.
    fn pinned_lines(self, report: &Report, own: &[Curve], view: View) -> Vec<Line> {
        let pinned = view.pinned.iter().enumerate();
        let pinned = pinned.filter(|(_, (_, pinned))| why_incomparable(&report.scenario, &pinned.scenario).is_none());
        let pinned: Vec<_> =
            pinned.map(|(pin, (name, it))| (pin, *name, curves(self, it, view.each_of_split))).collect();
        let distance = |curve: &Curve| {
            let gaps = pinned
                .iter()
                .filter_map(|(.., theirs)| curve.among(theirs))
                .flat_map(|it| it.values.iter().zip(&curve.line.values));
            gaps.map(|(theirs, ours)| (theirs - ours).abs()).sum::<f64>()
        };
        let candidates = own.iter().filter(|curve| curve.line.stroke == Stroke::Solid && !curve.line.is_dim);
        let Some(subject) = candidates.max_by(|a, b| distance(a).total_cmp(&distance(b))) else { return Vec::new() };
        let line = |(pin, name, theirs): &(usize, &str, Vec<Curve>)| {
            let (label, values) =
                (format!("{}, pinned: {name}", subject.line.label), subject.among(theirs)?.values.clone());
            let line = Line::new(label, pin_tone(report.model(), *pin), Stroke::Pinned, values);
            Some(Line { short_label: shortened(name, PIN_LETTERS), panel: subject.line.panel.clone(), ..line })
        };
        pinned.iter().filter_map(line).collect()
    }
}

/// Dims all but the lines that are nearest to the selection.
fn bring_forward(curves: &mut [Curve], report: &Report, selection: Option<&Part>) {
    let distance = |curve: &Curve| selection?.distance(curve.line.part.as_ref()?, &report.scenario);
    let Some(nearest) = curves.iter().filter_map(distance).min() else { return };
    for curve in curves {
        curve.line.is_dim = distance(curve) != Some(nearest);
    }
}

/// The scenario's events, and the turning points of its run. One that repeats the last label has none.
fn flags(report: &Report, labelled: bool) -> Vec<Flag> {
    let occurrences = report.run.occurrences.iter().filter_map(|occurrence| {
        let (label, tone) = match occurrence.kind {
            Kind::RetentionStopped => ("retention stops", Tone::Warn),
            Kind::RetentionResumed => ("resumes", Tone::Good),
            Kind::SyncFinished => ("tables ready", Tone::Good),
            Kind::SlotLost(_) | Kind::CopySlotLost(_) => ("slot lost", Tone::Bad),
            Kind::DisabledByError => ("disabled by an error", Tone::Bad),
            Kind::XidsRanOut => ("xids run out", Tone::Bad),
            Kind::DiskFull => ("disk full", Tone::Bad),
            _ => return None,
        };
        Some((occurrence.t_s, label.to_owned(), tone))
    });
    let events = report.scenario.events().into_iter().map(|event| (event.at_s, event.label, Tone::Muted));
    let mut last = String::new();
    let flag = |(x, label, tone): (f64, String, Tone)| {
        let is_new = std::mem::replace(&mut last, label) != last;
        Flag { x, label: if labelled && is_new { shortened(&last, FLAG_LETTERS) } else { String::new() }, tone }
    };
    occurrences.take(MOST_FLAGS).chain(events.take(MOST_FLAGS)).map(flag).collect()
}

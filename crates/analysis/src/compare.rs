//! The difference between two runs, in words.

use pghorizon_scenario::{Scenario, Section};

use crate::moment::Moment;
use crate::report::Findings;
use crate::summary::Better;
use crate::words::{duration, percent, significant};
use crate::{Figure, Measure, Output, Report, Scope, Verdict, finish};

/// The values worth a sentence, in order.
const COMPARED: [Measure; 10] = [
    Measure::MeanTps,
    Measure::FinalLag,
    Measure::PeakLag,
    Measure::PeakHorizonAge,
    Measure::PeakRetainedWal,
    Measure::Stop,
    Measure::Sync,
    Measure::SlotLost,
    Measure::StandbySlotLost,
    Measure::DiskFull,
];
/// Smaller changes are within what repeated benchmarks differ by.
const LEAST_CHANGE: f64 = 0.02;

/// Sentences that say how `after` differs from `before`, the verdicts first. There is always at least one.
pub fn compare(before: &Report, after: &Report) -> Vec<String> {
    finish(compare_in_slices(before, after))
}

/// The same inside a [`crate::Job`].
pub async fn compare_in_slices(before: &Report, after: &Report) -> Vec<String> {
    if let Some(why) = why_incomparable(&before.scenario, &after.scenario) {
        return vec![format!("The two runs cannot be compared: {why}.")];
    }
    let mut sentences = Vec::new();
    let feeds = async |report| {
        let now = Moment::last(report);
        Verdict::judge(now, &Findings::brief(report, now).await, &Scope::whole(now.model)).subscriptions
    };
    let earlier_feeds = feeds(before).await;
    for feed in feeds(after).await {
        let earlier = earlier_feeds.iter().find(|earlier| earlier.name == feed.name && earlier.state != feed.state);
        sentences.extend(earlier.map(|earlier| {
            let [was, is] = [earlier.label(), feed.label()].map(str::to_ascii_lowercase);
            format!("Subscription {} goes from “{was}” to “{is}”.", feed.name)
        }));
    }
    let shifts = Shift::all(before, after, &COMPARED);
    sentences.extend(shifts.iter().filter(|shift| shift.is_news_among(&shifts)).map(|shift| format!("{shift}.")));
    if sentences.is_empty() {
        let paths = |report: &Report| Output::all(report.model()).into_iter().map(|output| output.path);
        let what = if paths(before).eq(paths(after)) {
            "two runs"
        } else {
            "servers, workloads and subscriptions that both runs have"
        };
        sentences.push(format!("The {what} differ by less than 2%."));
    }
    sentences
}

/// Why the runs of two scenarios cannot be compared, if they cannot.
pub fn why_incomparable(one: &Scenario, other: &Scenario) -> Option<String> {
    let [ours, theirs] = [one, other].map(|scenario| scenario.names(Section::Workload));
    let [our_s, their_s] = [one, other].map(|scenario| scenario.model().duration_s);
    if !ours.iter().any(|name| theirs.contains(name)) && one != other {
        Some("they have no workload of the same name".into())
    } else {
        (our_s != their_s).then(|| format!("one lasts {} and the other {}", duration(our_s), duration(their_s)))
    }
}

/// What was edited between two scenarios: `PATH=VALUE` for each value, then each event that came or went.
pub fn changes(before: &Scenario, after: &Scenario) -> Vec<String> {
    let paths = after.paths().into_iter().filter(|path| !path.starts_with("event."));
    let given = paths.filter(|path| after.is_set(path) || before.is_set(path));
    let values = given
        .filter(|path| before.get(path) != after.get(path))
        .map(|path| format!("{path}={}", after.spelled(&path).unwrap_or_else(|| "none".into())));
    let [earlier, later] = [before, after].map(|scenario| {
        scenario
            .events()
            .iter()
            .map(|event| format!("at {}: {}", duration(event.at_s), event.label))
            .collect::<Vec<_>>()
    });
    let gone = earlier.iter().filter(|event| !later.contains(event)).map(|event| format!("remove the event {event}"));
    let added = later.iter().filter(|event| !earlier.contains(event)).map(|event| format!("add an event {event}"));
    values.chain(gone).chain(added).collect()
}

impl Output {
    /// How much better `is` is than `was`, in its own unit: negative where it is worse, and 0 where nobody would
    /// notice.
    #[doc(hidden)]
    pub fn gain(&self, was: Figure, is: Figure) -> f64 {
        let (sign, least) = match self.measure().row().better {
            Better::More(least) => (1.0, least),
            Better::Less(least) => (-1.0, least),
            Better::Neither => return 0.0,
        };
        match (was.number(), is.number()) {
            (Some(was), Some(is)) if (is - was).abs() > least.max(LEAST_CHANGE * was) => sign * (is - was),
            (Some(_), Some(_)) | (None, None) => 0.0,
            (Some(_), None) => sign * f64::INFINITY,
            (None, Some(_)) => -sign * f64::INFINITY,
        }
    }
}

/// One output in two runs. It reads as `Mean throughput of workload local rises from 4,400 TPS to 16,700 TPS (3.8
/// times)`.
#[derive(Clone, Debug)]
pub(crate) struct Shift {
    pub output: Output,
    pub was: Figure,
    pub is: Figure,
}

impl Shift {
    /// For each of these measures, and each part that both runs have.
    pub(crate) fn all(before: &Report, after: &Report, measures: &[Measure]) -> Vec<Self> {
        let (earlier_outputs, outputs) = (Output::all(before.model()), Output::all(after.model()));
        let wanted = measures.iter().flat_map(|&measure| outputs.iter().filter(move |it| it.measure() == measure));
        let shifts = wanted.filter_map(|output| {
            let earlier =
                earlier_outputs.iter().find(|it| it.measure() == output.measure() && it.path == output.path)?;
            Some(Self { output: output.clone(), was: earlier.read(before), is: output.read(after) })
        });
        shifts.collect()
    }

    pub(crate) fn gain(&self) -> f64 {
        self.output.gain(self.was, self.is)
    }

    /// Whether it is noticeable, and is not a peak lag that only repeats the final lag among `all`.
    pub(crate) fn is_news_among(&self, all: &[Self]) -> bool {
        let is_alike = |was, is| self.output.gain(was, is) == 0.0;
        let repeats = |other: &Self| {
            (other.output.measure(), other.output.part()) == (Measure::FinalLag, self.output.part())
                && is_alike(other.was, self.was)
                && is_alike(other.is, self.is)
        };
        self.gain() != 0.0 && !(self.output.measure() == Measure::PeakLag && all.iter().any(repeats))
    }
}

impl std::fmt::Display for Shift {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let (label, from, to) =
            (self.output.label_with_kind(), self.output.unit.say(self.was), self.output.unit.say(self.is));
        let (Some(was), Some(is)) = (self.was.number(), self.is.number()) else {
            return write!(formatter, "{label} goes from {from} to {to}");
        };
        let size = match is / was {
            ratio if !(0.01..=1_000.0).contains(&ratio) => String::new(),
            ratio if ratio >= 2.0 => format!(" ({} times)", significant(ratio, 2)),
            ratio if ratio >= 1.0 => format!(" (+{})", percent(ratio - 1.0)),
            ratio => format!(" (−{})", percent(1.0 - ratio)),
        };
        write!(formatter, "{label} {} from {from} to {to}{size}", if is > was { "rises" } else { "falls" })
    }
}

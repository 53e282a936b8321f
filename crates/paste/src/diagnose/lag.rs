//! Readers that are connected, but stalled or behind.

use std::collections::BTreeSet;

use pghorizon_scenario::units::{show_count, show_duration, show_size, show_whole};

use super::finding::{PUBLISHER, SUBSCRIBER};
use super::{Case, Finding, Kind, Link, Severity, links, queries};
use crate::reading::{FeedSample, Role};
use crate::words::{MB, at_least, list, per_hour};

/// A reader that is this far behind in time has a problem.
const BEHIND_S: f64 = 60.0;
/// Readers report this often, so one that is no further behind is caught up.
const FEEDBACK_S: f64 = 10.0;
/// Thresholds for when the lag in time is unknown. The first is more than a busy server writes in a minute, and the
/// second more than most servers write between two status reports.
pub(super) const BEHIND_BYTES: f64 = 1024.0 * MB;
pub(super) const PERHAPS_BEHIND_BYTES: f64 = 64.0 * MB;
/// An apply worker that keeps up confirms within a second. Other readers take up to a minute.
const SILENT_WORKER_S: f64 = 3.0;
/// Less WAL than this may be the server's own records, which nobody need confirm soon.
const IDLE_BYTES: f64 = 64.0 * 1024.0;
/// Over this long, the jumps in which a slot is confirmed no longer matter.
pub(crate) const LONG_WINDOW_S: f64 = 600.0;

const STAGES: [&str; 4] = ["sent", "written", "flushed", "replayed"];

impl Link<'_> {
    pub(crate) fn behind_bytes(&self) -> Option<f64> {
        let last = self.samples().last()?;
        // Where only its kept WAL is shown, that is the most that it can be behind.
        last.behind_bytes.or(last.retained_bytes).map(|bytes| bytes as f64)
    }

    /// As its walsender measures it, or as long as the publisher takes to write its backlog.
    fn behind_s(&self) -> Option<f64> {
        let measured = [self.sender(), self.slot()].into_iter().find_map(|sample| sample?.replay_lag_s);
        let written = self
            .behind_bytes()
            .filter(|bytes| *bytes >= MB)
            .zip(self.flow.wal_bytes_per_s.filter(|per_s| *per_s > 0.0));
        measured.into_iter().chain(written.map(|(bytes, per_s)| bytes / per_s)).reduce(f64::max)
    }

    pub(crate) fn is_caught_up(&self) -> bool {
        let is_exact = self.samples().last().is_some_and(|last| !last.is_lower_bound);
        let is_near = match (self.behind_bytes(), self.behind_s()) {
            (Some(bytes), Some(lag_s)) => {
                lag_s <= FEEDBACK_S && (bytes < BEHIND_BYTES || self.flow.wal_bytes_per_s.is_some())
            }
            (Some(bytes), None) => bytes < PERHAPS_BEHIND_BYTES,
            (None, _) => false,
        };
        // A physical walsender times its lag from the primary's own flush, so nothing unsent hides behind that.
        let is_replaying = |sender: &FeedSample| self.is_standby() && sender.state.as_deref() != Some("catchup");
        let is_timely = self
            .sender()
            .is_some_and(|it| is_replaying(it) && it.replay_lag_s.is_some_and(|lag_s| lag_s <= FEEDBACK_S));
        (is_exact && is_near || is_timely && self.behind_bytes().is_none_or(|bytes| bytes < BEHIND_BYTES))
            && self.is_connected() != Some(false)
            && !self.is_silent()
            && !self.is_losing()
    }

    /// Whether it confirmed nothing while the publisher wrote, and the subscriber is not seen to apply.
    fn is_silent(&self) -> bool {
        let flow = self.flow;
        let long_enough_s = if self.is_subscription() { SILENT_WORKER_S } else { BEHIND_S };
        let written =
            flow.wal_bytes_per_s.zip(flow.over_s).map(|(per_s, over_s)| per_s * over_s).or(self.behind_bytes());
        flow.confirmed_bytes_per_s == Some(0.0)
            && flow.over_s.is_some_and(|over_s| over_s >= long_enough_s)
            && written.is_some_and(|bytes| bytes >= IDLE_BYTES)
            && flow.applied_share.is_none_or(|share| share < 0.01)
    }

    /// Whether its backlog grows.
    fn is_losing(&self) -> bool {
        let flow = self.flow;
        let (Some(bytes), Some(per_s)) = (self.behind_bytes(), flow.wal_bytes_per_s) else { return false };
        let is_slow =
            |confirmed: f64| flow.over_s >= Some(LONG_WINDOW_S) && confirmed < 0.9 * per_s && bytes > BEHIND_S * per_s;
        match flow.applied_share {
            Some(_) => flow.is_short() && bytes > per_s.max(IDLE_BYTES),
            None => flow.confirmed_bytes_per_s.is_some_and(is_slow),
        }
    }
}

impl Case<'_> {
    pub(super) fn lag(&self, link: &Link) -> Option<Finding> {
        let last = link.samples().last().filter(|_| link.needs_reader() && !link.is_caught_up())?;
        let finding = match () {
            () if link.is_silent() && !link.is_standby() => self.stalled(link),
            () if link.is_losing() => self.losing(link),
            () => self.behind(link, last)?,
        };
        let flow = link.flow;
        let finding = finding
            .figure("behind_bytes", last.behind_bytes.map(|bytes| bytes as f64))
            .figure("retained_wal_bytes", link.slot().and_then(|slot| slot.retained_bytes).map(|bytes| bytes as f64))
            .figure("lag_s", link.behind_s())
            .figure("over_s", flow.over_s)
            .figure("wal_bytes_per_s", flow.wal_bytes_per_s)
            .figure("input_tps", flow.input_tps)
            .figure("applied_tps", flow.applied_tps);
        let stages = ["unsent_bytes", "unwritten_bytes", "unflushed_bytes", "unreplayed_bytes"]
            .into_iter()
            .zip(known_stages(link));
        Some(stages.fold(finding, |finding, (name, bytes)| finding.figure(name, bytes)).shown_by(link.evidence()))
    }

    fn stalled(&self, link: &Link) -> Finding {
        let (title, span) = (link.title(), show_duration(link.flow.over_s.unwrap_or_default()));
        let behind = link
            .behind_bytes()
            .filter(|it| *it > 0.0)
            .map_or(String::new(), |bytes| format!(", and is {} behind", show_size(bytes)));
        let (kind, cause) = match (link.is_subscription(), link.flow.applied_share) {
            (true, Some(_)) => {
                (Kind::ApplyStalled, "Apply is stalled, most often on a lock or in one large transaction.")
            }
            (true, None) => {
                (Kind::ApplyStalled, "Apply is stalled, most often on a lock, or is too far behind to report.")
            }
            (false, _) => {
                (Kind::UnconfirmedSlot, "Its consumer is stuck, or confirms only when its own tables change.")
            }
        };
        let finding =
            Finding::problem(kind, link.name, format!("{title} has confirmed nothing in {span}{behind}. {cause}"));
        self.ask_reader(finding.outlook(self.wal_outlook(link)), link)
    }

    fn losing(&self, link: &Link) -> Finding {
        let flow = link.flow;
        let wal_per_s = flow.wal_bytes_per_s.unwrap_or_default();
        let applied_per_s =
            flow.applied_share.map(|share| share * wal_per_s).or(flow.confirmed_bytes_per_s).unwrap_or_default();
        let manages = match flow.applied_tps.zip(flow.input_tps) {
            Some((applied, input)) => format!("it applies {} of {} TPS", tps(applied), tps(input)),
            None => format!("it applies {} of the {} of WAL written", per_hour(applied_per_s), per_hour(wal_per_s)),
        };
        let behind = show_size(link.behind_bytes().unwrap_or_default());
        let text =
            format!("{} is {behind} behind and is falling further behind: {manages}.{}", link.title(), stages(link));
        let outlook =
            format!("At this load it never catches up. Its backlog grows by {}.", per_hour(wal_per_s - applied_per_s));
        self.ask_reader(Finding::problem(Kind::FallingBehind, link.name, text).outlook(outlook), link)
    }

    fn behind(&self, link: &Link, last: &FeedSample) -> Option<Finding> {
        let (bytes, lag_s) = (link.behind_bytes().unwrap_or_default(), link.behind_s());
        let delay_s =
            self.reading.servers.iter().filter_map(|it| it.number("recovery_min_apply_delay")).fold(0.0, f64::max)
                / 1e3;
        let severity = match lag_s {
            Some(lag_s) if link.is_standby() && delay_s > 0.0 && lag_s <= delay_s + BEHIND_S => Severity::Note,
            Some(lag_s) if lag_s >= BEHIND_S || lag_s > FEEDBACK_S && bytes >= PERHAPS_BEHIND_BYTES => {
                Severity::Problem
            }
            _ if bytes >= BEHIND_BYTES => Severity::Problem,
            _ if bytes >= PERHAPS_BEHIND_BYTES || lag_s > Some(FEEDBACK_S) => Severity::Unknown,
            _ => return None,
        };
        let (title, size) = (link.title(), format!("{}{}", at_least(last.is_lower_bound), show_size(bytes)));
        let time = lag_s.map(show_duration);
        let is_moving = link.flow.confirmed_bytes_per_s.or(link.flow.applied_share).is_some_and(|rate| rate > 0.0);
        let (kind, text) = match (last.behind_bytes, time) {
            (None, None) => (
                Kind::UnconfirmedSlot,
                format!(
                    "{title} keeps {size} of WAL. Its consumer is behind, or an open transaction holds back its \
                     restart_lsn."
                ),
            ),
            _ if link.senders.is_empty() && !is_moving && !link.is_standby() => {
                let kept = last
                    .retained_bytes
                    .map_or(String::new(), |bytes| format!(", and it keeps {}", show_size(bytes as f64)));
                let connected = if last.active == Some(true) { "is connected, but " } else { "" };
                (Kind::UnconfirmedSlot, format!("{title} {connected}has not confirmed {size} of WAL{kept}."))
            }
            (None, Some(time)) => (Kind::Behind, format!("{title} is {time} behind.")),
            (Some(_), Some(time)) => (Kind::Behind, format!("{title} is {time} and {size} behind.{}", stages(link))),
            (Some(_), None) => (Kind::Behind, format!("{title} is {size} behind.{}", stages(link))),
        };
        let gain_per_s =
            link.flow.applied_share.zip(link.flow.wal_bytes_per_s).map(|(share, per_s)| (share - 1.0) * per_s);
        let outlook = match gain_per_s.filter(|_| link.flow.applied_share > Some(1.0 + link.flow.slack)) {
            _ if severity == Severity::Note => "This lag is expected, given its recovery_min_apply_delay.".to_owned(),
            Some(per_s) => format!("At this load it catches up in {}.", show_duration(bytes / per_s)),
            None => {
                "It stays behind, and its WAL is kept, unless it reads faster than the WAL is written. Two samples \
                of the collecting query from both servers would show whether it does."
                    .to_owned()
            }
        };
        Some(self.ask_reader(Finding::new(severity, kind, link.name, text).outlook(outlook), link))
    }

    fn ask_reader(&self, finding: Finding, link: &Link) -> Finding {
        match link.is_subscription() {
            true => finding.confirm(&self.called(SUBSCRIBER, link.subscriber()), queries::workers(link.name)),
            false => finding.confirm(&self.source_of(link), queries::SENDERS),
        }
    }

    /// Findings for the links that show no problem, but too little to call them healthy.
    pub(super) fn unsettled(&self, links: &[&Link]) -> Vec<Finding> {
        let finding = |subject: &str, text| Finding::new(Severity::Unknown, Kind::Unsettled, subject, text);
        let too_many = self.has_more_links.then(|| {
            let text = format!(
                "Only the first {} slots and subscriptions were examined.",
                show_whole(self.links.len() as f64)
            );
            finding("the rest", text).confirm(PUBLISHER, queries::SLOTS)
        });
        let open = links.first().map(|first| {
            let names: BTreeSet<String> =
                links.iter().map(|link| link.name.replace(links::UNNAMED, "a subscription")).collect();
            let (verb, names) = (if names.len() == 1 { "keeps" } else { "keep" }, list(names));
            let lacks = match links.iter().any(|link| link.samples().last().is_some_and(|it| it.is_lower_bound)) {
                true if links.iter().all(|link| link.senders.is_empty()) => {
                    "The paste has no pg_current_wal_lsn() to compare with"
                }
                true => {
                    "The paste has no pg_current_wal_lsn() to compare with, and replay_lsn can equal sent_lsn \
                    while much WAL is still unsent"
                }
                false => "The paste does not show how far the WAL has been confirmed",
            };
            let text = format!("It is not known whether {names} {verb} up. {lacks}.");
            let sql = if links.iter().all(|link| link.slots.is_empty() && !link.senders.is_empty()) {
                queries::SENDERS
            } else {
                queries::SLOTS
            };
            finding(&names, text)
                .shown_by(links.iter().flat_map(|link| link.evidence().last()))
                .confirm(&self.source_of(first), sql)
        });
        open.into_iter().chain(too_many).collect()
    }

    /// Whether commits wait for a link.
    pub(super) fn is_synchronous(&self, link: &Link) -> bool {
        let names =
            self.setting(link.publisher(), Role::Publisher, "synchronous_standby_names").map(|it| it.setting.as_str());
        let is_named = names.is_some_and(|names| {
            names.split([',', '(', ')', ' ', '"']).any(|name| name == "*" || name.eq_ignore_ascii_case(link.name))
        });
        link.sender()
            .and_then(|it| it.sync_state.as_deref())
            .map_or(is_named, |state| ["sync", "quorum"].contains(&state))
    }
}

/// The bytes at each stage. What is unsent is not known where the newest position in the result is its own.
fn known_stages(link: &Link) -> [Option<f64>; 4] {
    let sender = link.sender().or(link.slot());
    let mut stages = sender.map_or([None; 4], |it| it.stage_bytes.map(|bytes| bytes.map(|bytes| bytes as f64)));
    stages[0] = stages[0].filter(|&bytes| bytes > 0.0 || sender.is_some_and(|it| !it.is_lower_bound));
    stages
}

/// Where its backlog waits, as further sentences.
fn stages(link: &Link) -> String {
    let bytes = known_stages(link);
    let total: f64 = bytes.iter().flatten().sum();
    let (mut parts, mut done) = (Vec::new(), None);
    for (bytes, stage) in link.sender().or(link.slot()).into_iter().flat_map(|it| it.stage_bytes).zip(STAGES) {
        let Some(bytes) = bytes.map(|bytes| bytes as f64) else { continue };
        let place = done.replace(stage).map_or(format!("not yet {stage}"), |done| format!("{done} but not {stage}"));
        parts.extend((bytes > 0.01 * total).then_some((bytes, place)));
    }
    let places = match &parts[..] {
        // One position alone does not say at which stage the WAL waits.
        _ if bytes.iter().flatten().count() < 2 => return String::new(),
        [] => String::new(),
        [(_, stage)] => format!(" All of that is {stage}."),
        _ => format!(
            " Of that, {}.",
            list(parts.iter().map(|(bytes, stage)| format!("{} is {stage}", show_size(*bytes))))
        ),
    };
    let more = match bytes[0] {
        None => " How much more is not yet sent is unknown without pg_current_wal_lsn().",
        Some(unsent) if unsent > total / 2.0 && !link.is_standby() => {
            " A slow subscriber or consumer looks like this too, since the walsender waits for it."
        }
        Some(_) => "",
    };
    places + more
}

fn tps(tps: f64) -> String {
    if tps < 100.0 { show_count(tps) } else { show_whole(tps) }
}

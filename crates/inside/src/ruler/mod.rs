//! The WAL as a ruler, with a slot's positions, the checkpoints and the limit.

mod draw;

use pghorizon_analysis::{Moment, Report};
use pghorizon_playground::{Part, scope_of};
use pghorizon_scenario::Section;
use pghorizon_sim::Model;
use pghorizon_sim::model::Link;

use crate::{highest, peak, size, time};

const MB: f64 = 1024.0 * 1024.0;
/// A limit is on the ruler if the slot ever keeps this share of it.
const WITHIN_SIGHT: f64 = 0.125;
/// More would run into each other.
const MOST_CHECKPOINTS: usize = 40;

/// A subscription's slot or a standby's.
#[derive(Clone, Debug, PartialEq)]
pub struct Slot {
    /// The node that keeps WAL for it.
    pub node: usize,
    /// Whose it is. A split is drawn as its slot that is furthest behind.
    pub link: Link,
    /// The length of the ruler, which is the same for the whole run.
    span_bytes: f64,
}

/// A slot at one moment. Each place is in bytes behind the end of the WAL.
#[derive(Clone, Debug, PartialEq)]
pub struct Ruler {
    /// Its positions by name, from the oldest to the end of the WAL. There are none once it is lost or dropped.
    pub marks: Vec<(&'static str, f64)>,
    /// Where the checkpoints within the ruler ended, unless they are too many to draw.
    pub checkpoints: Vec<f64>,
    /// `max_slot_wal_keep_size`.
    pub limit_bytes: Option<f64>,
    /// What the disk has left.
    room_bytes: Option<f64>,
    checkpoint_interval_s: f64,
    next_checkpoint_s: f64,
    position_bytes: f64,
    is_lost: bool,
    is_active: bool,
    span_bytes: f64,
}

impl Slot {
    pub(crate) fn of(report: &Report, selection: Option<&Part>) -> Option<Self> {
        let (model, run, scope) = (report.model(), &report.run, scope_of(selection, &report.scenario));
        let standby = selection.filter(|it| it.section == Section::Standby).and_then(|it| it.index(&report.scenario));
        let is_of_subscription = selection.is_some_and(|it| it.section == Section::Subscription);
        let standbys = model.standbys.iter().enumerate().filter(|(index, it)| {
            it.slot && scope.nodes.contains(&it.of) && !is_of_subscription && standby.is_none_or(|own| own == *index)
        });
        let standbys =
            standbys.map(|(at, it)| (it.of, Link::Standby(at), peak(&run.standbys[at], |it| it.retained_wal_bytes)));
        let subscriptions = scope.subscriptions.iter().filter(|_| standby.is_none()).map(|&at| {
            (
                model.subscriptions[at].from,
                Link::Subscription(at),
                peak(&run.subscriptions[at], |it| it.restart_lag_bytes),
            )
        });
        let (node, link, peak_bytes) = highest(subscriptions.chain(standbys), |it| it.2)?;
        let slot = Self { node, link, span_bytes: peak_bytes };
        let limits = [0.0, f64::INFINITY].into_iter().filter_map(|t_s| slot.at(report, t_s).wall());
        let near = limits.map(|(_, bytes)| bytes).filter(|bytes| peak_bytes >= WITHIN_SIGHT * bytes);
        Some(Self { span_bytes: 1.12 * near.fold(peak_bytes, f64::max).max(MB), ..slot })
    }

    pub(crate) fn title(&self, model: &Model) -> String {
        let owner = match self.link {
            Link::Subscription(index) if model.subscriptions[index].split.parts > 1 => {
                format!("{} that is furthest behind", model.subscriptions[index].name)
            }
            Link::Subscription(index) => model.subscriptions[index].name.clone(),
            Link::Standby(index) => model.standbys[index].name.clone(),
        };
        format!("The WAL of {}, and the slot of {owner}", model.nodes[self.node].name)
    }

    /// Its ruler at a moment.
    pub fn at(&self, report: &Report, t_s: f64) -> Ruler {
        let now = Moment::at(report, t_s);
        let (marks, is_lost, is_active) = match self.link {
            Link::Subscription(index) => {
                let it = now.subscription(index);
                let marks = [
                    ("restart", it.restart_lag_bytes),
                    ("confirmed", it.unconfirmed_bytes),
                    ("applied", it.lag_bytes),
                    ("sent", it.unsent_bytes),
                ];
                (Vec::from_iter(marks.into_iter().filter(|_| it.has_slot > 0.0)), it.slot_lost, it.slot_active)
            }
            Link::Standby(index) => {
                let it = now.standby(index);
                (
                    vec![("replayed", it.replay_lag_bytes), ("restart", it.retained_wal_bytes)],
                    it.slot_lost,
                    it.connected,
                )
            }
        };
        let (node, settings) = (now.node(self.node), now.node_settings(self.node));
        // Old WAL goes, and a slot is given up, as a checkpoint ends.
        let ended = |cycles: f64| cycles - settings.checkpoint_completion_target;
        let readings = &report.run.nodes[self.node][..=now.index];
        let behind = |position_bytes: f64| node.wal_position_bytes - position_bytes;
        let within = readings.windows(2).rev().take_while(|pair| behind(pair[1].wal_position_bytes) <= self.span_bytes);
        let checkpoints = within.flat_map(|pair| {
            let [from, to] = [0, 1].map(|at| ended(pair[at].checkpoint_cycles));
            let written = pair[1].wal_position_bytes - pair[0].wal_position_bytes;
            let counts = from.floor() as i64 + 1..=to.floor() as i64;
            counts.rev().map(move |it| behind(pair[0].wal_position_bytes + written * (it as f64 - from) / (to - from)))
        });
        let checkpoints: Vec<_> = checkpoints.filter(|it| *it <= self.span_bytes).take(MOST_CHECKPOINTS + 1).collect();
        Ruler {
            marks: if is_lost > 0.0 || marks.is_empty() { Vec::new() } else { [marks, vec![("now", 0.0)]].concat() },
            checkpoints: if checkpoints.len() > MOST_CHECKPOINTS { Vec::new() } else { checkpoints },
            limit_bytes: settings.max_slot_wal_keep_size_bytes,
            room_bytes: settings.disk_free_bytes.map(|free_bytes| (free_bytes - node.disk_used_bytes).max(0.0)),
            checkpoint_interval_s: node.checkpoint_interval_s,
            next_checkpoint_s: (1.0 - ended(node.checkpoint_cycles).rem_euclid(1.0)) * node.checkpoint_interval_s,
            position_bytes: node.wal_position_bytes,
            is_lost: is_lost > 0.0,
            is_active: is_active > 0.0,
            span_bytes: self.span_bytes,
        }
    }
}

impl Ruler {
    /// The place of a position, such as `restart`.
    pub fn mark(&self, name: &str) -> Option<f64> {
        self.marks.iter().find(|(own, _)| *own == name).map(|(_, bytes)| *bytes)
    }

    /// What the slot would meet first, and at how much WAL.
    fn wall(&self) -> Option<(&'static str, f64)> {
        let disk = self.room_bytes.map(|room_bytes| ("disk full", room_bytes + self.mark("restart").unwrap_or(0.0)));
        self.limit_bytes.map(|bytes| ("limit", bytes)).into_iter().chain(disk).min_by(|a, b| a.1.total_cmp(&b.1))
    }

    pub(crate) fn caption(&self) -> String {
        let Some(kept_bytes) = self.mark("restart") else {
            return match self.is_lost {
                true => "A checkpoint has invalidated the slot. It keeps no WAL, and cannot be used again.".into(),
                false => "There is no slot, so no WAL is kept for it.".into(),
            };
        };
        let mut text = format!("The slot keeps {} of WAL, from its restart_lsn on.", size(kept_bytes));
        if !self.is_active {
            text += " Nobody is reading it.";
        }
        text += &match ["confirmed", "applied", "sent", "replayed"].map(|name| self.mark(name).map(size)) {
            [Some(confirmed), Some(applied), Some(sent), _] => {
                format!(" Of that, {confirmed} is not confirmed, {applied} not applied and {sent} not sent.")
            }
            [.., replayed] => format!(" Replay is {} behind.", replayed.unwrap_or_default()),
        };
        text += &match self.limit_bytes {
            Some(limit_bytes) if kept_bytes > limit_bytes => format!(
                " It is past the limit of {}, and may be invalidated when the next checkpoint ends, in {}.",
                size(limit_bytes),
                time(self.next_checkpoint_s.ceil())
            ),
            Some(limit_bytes) => format!(" max_slot_wal_keep_size is {}.", size(limit_bytes)),
            None => " max_slot_wal_keep_size sets no limit.".into(),
        };
        text + &self.room_bytes.map_or(String::new(), |room_bytes| format!(" The disk has {} left.", size(room_bytes)))
    }
}

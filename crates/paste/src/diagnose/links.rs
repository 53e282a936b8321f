//! Gathers all that a paste says of each subscription, standby or other reader of WAL: its slot, walsender, worker,
//! error counts and log.

use std::collections::BTreeMap;

use pghorizon_scenario::limits::PASTE_READERS;

use crate::read::SAME_SAMPLE_S;
use crate::reading::{
    CONFLICT_SLOT, ErrorCount, Evidence, FeedSample, LogEntry, Logged, Reading, SENDERS, SLOTS, Subscription,
    TableState, WORKERS, copy_slot_oids,
};

/// What a subscription is called where the paste does not name it.
pub(super) const UNNAMED: &str = "(unnamed)";

/// Each list is in order of time.
#[derive(Default)]
pub(crate) struct Link<'a> {
    /// That of its subscription, or else of its slot or walsender.
    pub name: &'a str,
    pub subscription: Option<&'a Subscription>,
    pub slots: Vec<&'a FeedSample>,
    pub senders: Vec<&'a FeedSample>,
    pub workers: Vec<&'a FeedSample>,
    pub errors: Vec<&'a ErrorCount>,
    pub log: Vec<&'a LogEntry>,
    /// Those of the last sample: the rows of its copies' workers, slots and walsenders, and its tables' states.
    pub copies: Vec<&'a FeedSample>,
    pub table_states: Vec<&'a TableState>,
    pub flow: Flow,
    /// What is found wrong with it.
    pub problems: Vec<super::Kind>,
}

/// How fast changes come to a link, and how fast they are applied.
#[derive(Clone, Copy, Default)]
pub(crate) struct Flow {
    /// From the first sample of its position to the last.
    pub over_s: Option<f64>,
    pub wal_bytes_per_s: Option<f64>,
    pub confirmed_bytes_per_s: Option<f64>,
    /// The publisher's transactions on its tables.
    pub input_tps: Option<f64>,
    pub applied_tps: Option<f64>,
    /// The rows that the subscriber changed, over those that it was due.
    pub applied_share: Option<f64>,
    /// How far that share may be out.
    pub slack: f64,
}

impl Flow {
    /// Whether the subscriber's counters show that it applies less than comes.
    pub(crate) fn is_short(&self) -> bool {
        self.applied_share.is_some_and(|share| share < 1.0 - self.slack)
    }
}

impl<'a> Link<'a> {
    pub(crate) fn slot(&self) -> Option<&'a FeedSample> {
        self.slots.last().copied()
    }

    pub(crate) fn sender(&self) -> Option<&'a FeedSample> {
        self.senders.last().copied()
    }

    pub(crate) fn worker(&self) -> Option<&'a FeedSample> {
        self.workers.last().copied()
    }

    /// The samples that show how far behind it is: its slot's, unless only its walsender's do.
    pub(crate) fn samples(&self) -> &[&'a FeedSample] {
        let slot_knows = self.slot().is_some_and(|slot| slot.behind_bytes.is_some() && !slot.is_lower_bound);
        let sender_knows = self.sender().is_some_and(|sender| sender.behind_bytes.is_some() || self.slots.is_empty());
        if sender_knows && !slot_knows { &self.senders } else { &self.slots }
    }

    pub(crate) fn slot_name(&self) -> &'a str {
        let logged = || self.log.iter().filter(|entry| !entry.is_of_copy).find_map(|entry| entry.slot.as_deref());
        let given = || self.subscription?.slot_name.as_deref();
        self.slot().map(|slot| slot.name.as_str()).or_else(given).or_else(logged).unwrap_or(self.name)
    }

    pub(crate) fn publisher(&self) -> Option<usize> {
        self.slot().or(self.sender()).map(|sample| sample.server)
    }

    pub(crate) fn subscriber(&self) -> Option<usize> {
        self.subscription.map(|it| it.server).or(self.worker().map(|it| it.server))
    }

    /// Whether its reader is known to be a PostgreSQL subscription.
    pub(crate) fn is_subscription(&self) -> bool {
        let is_logged = || {
            self.log.iter().any(|entry| entry.subscription.is_some() || matches!(entry.event, Logged::Failed { .. }))
        };
        self.subscription.is_some()
            || self.workers.len() + self.errors.len() + self.table_states.len() > 0
            || is_logged()
    }

    pub(crate) fn is_standby(&self) -> bool {
        !self.is_subscription() && self.slot().or(self.sender()).is_some_and(FeedSample::is_standby)
    }

    /// The launcher's own slot has no reader, nor has a standby's copy of a failover slot, or a base backup.
    pub(crate) fn needs_reader(&self) -> bool {
        self.name != CONFLICT_SLOT
            && self
                .slot()
                .is_none_or(|slot| slot.synced != Some(true) && !(slot.is_unused && slot.active == Some(false)))
            && self.sender().is_none_or(|sender| sender.state.as_deref() != Some("backup"))
    }

    pub(crate) fn is_connected(&self) -> Option<bool> {
        let shown = [self.slot(), self.worker()].into_iter().filter_map(|sample| sample?.active).reduce(|a, b| a && b);
        shown.or(self.sender().map(|_| true))
    }

    /// As the subject of a sentence.
    pub(crate) fn title(&self) -> String {
        let kind = match () {
            () if self.name == UNNAMED => return "A subscription".to_owned(),
            () if self.is_subscription() => "Subscription",
            () if !self.slots.is_empty() || self.senders.is_empty() => "Slot",
            () if self.sender().and_then(FeedSample::is_logical) == Some(false) => "Standby",
            () => return format!("Replication to {}", self.name),
        };
        format!("{kind} {}", self.name)
    }

    /// The first and last of its samples, and its walsender's last.
    pub(crate) fn evidence(&self) -> impl Iterator<Item = &'a Evidence> {
        let ends = [self.samples().first().copied(), self.samples().last().copied(), self.slot(), self.sender()];
        ends.into_iter().flatten().map(|sample| &sample.evidence)
    }
}

/// Whether a row belongs to its server's last sample. The collecting query lists every row, so any other row is gone.
pub(super) fn is_current(reading: &Reading, server: usize, at_s: Option<f64>) -> bool {
    reading.servers[server].collected_at_s.zip(at_s).is_none_or(|(last_s, at_s)| last_s - at_s < SAME_SAMPLE_S)
}

#[derive(Default)]
struct Links<'a> {
    all: Vec<Link<'a>>,
    /// By each name that one goes by: its subscription's, its slot's or its walsender's.
    named: BTreeMap<&'a str, Vec<usize>>,
    is_truncated: bool,
}

impl<'a> Links<'a> {
    /// The link of a name that fits best, which is added if none fits. `misfit` is `None` for one that cannot be it.
    fn find(&mut self, name: &'a str, misfit: impl Fn(&Link) -> Option<u8>) -> Option<&mut Link<'a>> {
        let known = self.named.get(name).into_iter().flatten();
        let best = known.filter_map(|&index| Some((misfit(&self.all[index])?, index))).min().map(|(_, index)| index);
        let index = best.or_else(|| self.add(Link { name, ..Link::default() }))?;
        Some(&mut self.all[index])
    }

    fn add(&mut self, link: Link<'a>) -> Option<usize> {
        let index = self.all.len();
        if index == PASTE_READERS.max {
            self.is_truncated = true;
            return None;
        }
        let mut names = vec![link.name, link.slot_name()];
        names.dedup();
        names.into_iter().for_each(|name| self.named.entry(name).or_default().push(index));
        self.all.push(link);
        Some(index)
    }

    /// For what comes from a subscriber.
    fn of_subscription(&mut self, name: &'a str, server: usize) -> Option<&mut Link<'a>> {
        self.find(name, |link| {
            (link.name == name && !link.is_standby()).then(|| u8::from(link.subscriber() != Some(server)))
        })
    }
}

/// The one name among some, for what names no subscription.
fn only<'a>(mut names: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    names.next().filter(|first| names.all(|name| name == *first))
}

/// Every link up to the limit, and whether any was left out. Their flows are not yet worked out.
pub(super) fn all(reading: &Reading) -> (Vec<Link<'_>>, bool) {
    let mut links = Links::default();
    for subscription in &reading.subscriptions {
        links.add(Link { name: &subscription.name, subscription: Some(subscription), ..Link::default() });
    }
    add_feeds(reading, &mut links);
    let mut errors: Vec<&ErrorCount> = reading.error_counts.iter().collect();
    errors.sort_by(|a, b| a.at_s.unwrap_or(f64::MAX).total_cmp(&b.at_s.unwrap_or(f64::MAX)));
    for count in errors {
        links.of_subscription(&count.subscription, count.server).into_iter().for_each(|link| link.errors.push(count));
    }
    add_log(reading, &mut links);
    add_copies(reading, &mut links);
    (links.all, links.is_truncated)
}

fn add_feeds<'a>(reading: &'a Reading, links: &mut Links<'a>) {
    let mut series: BTreeMap<_, Vec<&FeedSample>> = BTreeMap::new();
    for sample in &reading.feeds {
        series.entry((sample.view, sample.server, sample.name.as_str(), sample.namesakes)).or_default().push(sample);
    }
    let mut slot_of_pid = BTreeMap::new();
    // Slots come first by the order of the views' names, and walsenders before workers.
    for ((view, server, name, _), mut samples) in series {
        samples.sort_by(|a, b| a.at_s.unwrap_or(f64::MAX).total_cmp(&b.at_s.unwrap_or(f64::MAX)));
        let Some(last) = samples.last().filter(|last| is_current(reading, server, last.at_s)) else { continue };
        let is_elsewhere = |link: &Link| link.subscription.and_then(|it| it.publisher).is_some_and(|it| it != server);
        let is_own_standby = reading.servers[server].standby.is_some();
        match view {
            SLOTS => {
                slot_of_pid.extend(last.pid.map(|pid| ((server, pid), name)));
                let fits = |link: &Link| {
                    link.slots.is_empty() && link.slot_name() == name && !is_elsewhere(link) && !is_own_standby
                };
                links
                    .find(name, |link| fits(link).then_some(0))
                    .into_iter()
                    .for_each(|link| link.slots.clone_from(&samples));
            }
            SENDERS => {
                let name = last.pid.and_then(|pid| slot_of_pid.get(&(server, pid)).copied()).unwrap_or(name);
                let is_near = |link: &Link| {
                    link.publisher().is_none_or(|it| it == server || !reading.servers[server].is_identified)
                };
                let misfit = |link: &Link| {
                    (link.senders.is_empty() && is_near(link)).then(|| u8::from(link.publisher() != Some(server)))
                };
                links.find(name, misfit).into_iter().for_each(|link| link.senders.clone_from(&samples));
            }
            WORKERS => {
                links.of_subscription(name, server).into_iter().for_each(|link| link.workers.clone_from(&samples))
            }
            _ => {}
        }
    }
}

fn add_log<'a>(reading: &'a Reading, links: &mut Links<'a>) {
    let mut by_oid: BTreeMap<u32, &str> = reading.oids.iter().map(|(oid, name)| (*oid, name.as_str())).collect();
    by_oid.extend(reading.log.iter().filter_map(|entry| Some((entry.oid?, entry.subscription.as_deref()?))));
    // The launcher starts a failed worker again, so the next start is the likeliest to be of the same subscription.
    let (mut next_start, mut names) = (BTreeMap::new(), Vec::new());
    for entry in reading.log.iter().rev() {
        let name = entry.subscription.as_deref().or_else(|| by_oid.get(&entry.oid?).copied());
        let is_failure = matches!(entry.event, Logged::Failed { .. });
        names.push(name.or_else(|| next_start.get(&(entry.server, entry.is_of_copy)).copied().filter(|_| is_failure)));
        next_start.extend(
            name.filter(|_| entry.event == Logged::WorkerStarted).map(|name| ((entry.server, entry.is_of_copy), name)),
        );
    }
    let without_worker = links.all.iter().filter(|link| link.worker().is_some_and(|it| it.active == Some(false)));
    let is_enabled = |link: &&Link| link.subscription.is_none_or(|it| it.enabled != Some(false));
    let subscriptions = links.all.iter().filter(|link| link.is_subscription()).map(|link| link.name);
    let fallback = only(without_worker.filter(is_enabled).map(|link| link.name))
        .or_else(|| only(subscriptions.chain(names.iter().flatten().copied())))
        .unwrap_or(UNNAMED);
    for (entry, name) in reading.log.iter().zip(names.into_iter().rev()) {
        let slot = entry.slot.as_deref().filter(|_| !entry.is_of_copy);
        let link = match (&entry.event, name, slot) {
            (Logged::SlotInvalidated { .. }, _, Some(slot)) | (Logged::Failed { .. }, None, Some(slot)) => {
                links.find(slot, |link| (link.slot_name() == slot).then_some(0))
            }
            (_, Some(name), _) => links.of_subscription(name, entry.server),
            (Logged::Failed { .. } | Logged::Conflict { .. } | Logged::LockWait { .. } | Logged::LockAcquired, ..) => {
                links.of_subscription(fallback, entry.server)
            }
            _ if entry.is_of_copy => links.of_subscription(fallback, entry.server),
            _ => None,
        };
        link.into_iter().for_each(|link| link.log.push(entry));
    }
}

fn add_copies<'a>(reading: &'a Reading, links: &mut Links<'a>) {
    let only = only(links.all.iter().filter(|link| link.is_subscription()).map(|link| link.name)).unwrap_or(UNNAMED);
    let last_s: BTreeMap<_, _> = reading.copies.iter().map(|it| ((it.server, it.view), it.at_s)).collect();
    for copy in reading
        .copies
        .iter()
        .filter(|it| is_current(reading, it.server, it.at_s) && last_s[&(it.server, it.view)] == it.at_s)
    {
        let by_oid = || reading.oids.get(&copy_slot_oids(&copy.name)?.0).map(String::as_str);
        let name = if copy.view == WORKERS { &copy.name } else { by_oid().unwrap_or(only) };
        links.of_subscription(name, copy.server).into_iter().for_each(|link| link.copies.push(copy));
    }
    // A later row of the same table takes the place of an earlier one.
    let states = reading.table_states.iter().filter(|it| is_current(reading, it.server, it.at_s));
    let latest: BTreeMap<_, _> = states
        .map(|it| ((it.server, &it.subscription, &it.table, it.table.is_none().then_some(it.state)), it))
        .collect();
    for state in latest.into_values() {
        let name = state.subscription.as_deref().unwrap_or(only);
        links.of_subscription(name, state.server).into_iter().for_each(|link| link.table_states.push(state));
    }
}

//! Slots that are lost, nearly lost, inactive or pinned.

use pghorizon_scenario::units::{show_duration, show_size, show_whole};

use super::finding::{PRIMARY, PUBLISHER};
use super::{Case, Finding, Kind, Link, Severity, queries};
use crate::reading::{Failure, FeedSample, Logged, Role};
use crate::words::{MB, at_least, per_hour};

/// `restart_lsn` moves at the records of running transactions, which come every 15 s. This is three of them.
const PINNED_S: f64 = 45.0;
/// Thresholds for when the WAL rate is unknown. The first is more than a busy server writes between two such records,
/// and the second more than a quiet one does.
const PINNED_BYTES: f64 = 1024.0 * MB;
const PERHAPS_PINNED_BYTES: f64 = 256.0 * MB;
/// A slot is nearly lost once it has used this share of its limit.
const NEARLY: f64 = 0.75;

const NEW_COPY: &str = "Its consumer then needs a new slot and a new copy of the data.";

impl Case<'_> {
    pub(super) fn lost_slot(&self, link: &Link) -> Option<Finding> {
        let (name, slot) = (link.slot_name(), link.slot());
        let own_log = || link.log.iter().copied().filter(|entry| !entry.is_of_copy);
        let invalidation = own_log().rfind(|entry| matches!(entry.event, Logged::SlotInvalidated { .. }));
        let refusal = own_log().rfind(|entry| matches!(entry.event, Logged::Failed { cause: Failure::SlotLost, .. }));
        let is_shown =
            slot.is_some_and(|it| it.wal_status.as_deref() == Some("lost") || it.invalidation_reason.is_some());
        // A slot of the same name may have been made since.
        let is_logged = invalidation.or(refusal).is_some()
            && slot.is_none_or(|it| it.wal_status.is_none() && it.active != Some(true));
        (is_shown || is_logged).then_some(())?;
        let (reason, restart_lsn, over_bytes) = match invalidation.map(|entry| &entry.event) {
            Some(Logged::SlotInvalidated { reason, restart_lsn, over_limit_bytes }) => {
                (reason.as_deref(), restart_lsn.as_ref(), *over_limit_bytes)
            }
            _ => (slot.and_then(|it| it.invalidation_reason.as_deref()), None, None),
        };
        let why = match reason {
            Some("wal_removed" | "max_slot_wal_keep_size") => " because of max_slot_wal_keep_size",
            Some("idle_timeout" | "idle_replication_slot_timeout") => " because of idle_replication_slot_timeout",
            Some("rows_removed" | "xid horizon") => ", since the primary removed catalog rows that it needed",
            Some("wal_level_insufficient" | "wal_level") => ", since the primary's wal_level is too low",
            _ => "",
        };
        let by = restart_lsn
            .zip(over_bytes)
            .map(|(lsn, bytes)| format!(": its restart_lsn, {lsn}, was {} over the limit", show_size(bytes)));
        let text =
            format!("Slot {name} is lost{why}{}. Its consumer needs a new copy of the data.", by.unwrap_or_default());
        let finding = Finding::problem(Kind::LostSlot, name, text)
            .outlook(
                "Its consumer fails at every attempt to connect, and gets no more changes. The slot cannot be \
                repaired.",
            )
            .figure("over_limit_bytes", over_bytes)
            .shown_by(
                invalidation
                    .or(refusal)
                    .into_iter()
                    .flat_map(|entry| &entry.evidence)
                    .chain(slot.map(|it| &it.evidence)),
            )
            .confirm(&self.source_of(link), queries::slot(name));
        Some(finding.or_else("Then drop the slot", &queries::drop_slot(name), NEW_COPY))
    }

    /// `cause` is why its subscription has stopped, where that is known.
    pub(super) fn slot_findings(&self, link: &Link, cause: Option<&Finding>) -> Vec<Finding> {
        let Some(slot) = link.slot().filter(|_| cause.is_none_or(|it| it.kind != Kind::LostSlot)) else {
            return Vec::new();
        };
        let findings = [self.nearly_lost(link, slot), self.inactive(link, slot, cause), self.pinned(link, slot)];
        let with_figures = |finding: Finding| {
            finding
                .figure("retained_wal_bytes", slot.kept_bytes())
                .figure("behind_bytes", slot.behind_bytes.map(|bytes| bytes as f64))
                .figure("wal_bytes_per_s", link.flow.wal_bytes_per_s)
                .shown_by(link.evidence())
        };
        findings.into_iter().flatten().map(with_figures).collect()
    }

    fn nearly_lost(&self, link: &Link, slot: &FeedSample) -> Option<Finding> {
        let (name, kept) = (&slot.name, slot.kept_bytes());
        let room_bytes = slot.safe_wal_bytes.or_else(|| Some(self.limit_bytes(link)? - kept?));
        let is_past = slot.wal_status.as_deref() == Some("unreserved") || room_bytes.is_some_and(|bytes| bytes < 0.0);
        let limit_bytes = self.limit_bytes(link).or_else(|| Some(room_bytes? + kept?));
        let is_near = room_bytes.zip(limit_bytes).is_some_and(|(room, limit)| room < (1.0 - NEARLY) * limit);
        let (text, outlook) = match room_bytes {
            _ if !is_past && !is_near => return None,
            Some(bytes) if bytes >= 0.0 && !is_past => (
                format!("Slot {name} has only {} left before it reaches max_slot_wal_keep_size.", show_size(bytes)),
                self.wal_outlook(link),
            ),
            _ => {
                let by = room_bytes.filter(|bytes| *bytes < 0.0).map_or(String::new(), |bytes| show_size(-bytes) + " ");
                let text =
                    format!("Slot {name} is {by}past max_slot_wal_keep_size, and will be lost at the next checkpoint.");
                (
                    text,
                    "Unless its consumer catches up first, its WAL is removed and the consumer needs a new copy of the \
                     data."
                        .to_owned(),
                )
            }
        };
        let finding = Finding::problem(Kind::SlotNearlyLost, name, text)
            .outlook(outlook)
            .figure("safe_wal_bytes", room_bytes)
            .figure("over_limit_bytes", room_bytes.filter(|bytes| *bytes < 0.0).map(f64::abs))
            .confirm(&self.source_of(link), queries::slot(name));
        Some(finding.or_else(
            "To save the slot while its consumer is restarted",
            "ALTER SYSTEM SET max_slot_wal_keep_size = -1;\nSELECT pg_reload_conf();",
            "With no limit, WAL can fill the disk. Watch it, and set the limit again afterwards.",
        ))
    }

    fn inactive(&self, link: &Link, slot: &FeedSample, cause: Option<&Finding>) -> Option<Finding> {
        let name = &slot.name;
        (slot.active == Some(false) && slot.synced != Some(true) && link.name != crate::reading::CONFLICT_SLOT)
            .then_some(())?;
        if slot.is_unused && slot.xmin.is_none() {
            let text = format!(
                "Slot {name} is inactive and has no restart_lsn: nothing has ever used it, so it keeps no WAL."
            );
            return Some(
                Finding::new(Severity::Note, Kind::InactiveSlot, name, text)
                    .confirm(&self.source_of(link), queries::slot(name)),
            );
        }
        let since = slot
            .inactive_s
            .map_or("is inactive".to_owned(), |seconds| format!("has been inactive for {}", show_duration(seconds)));
        let keeps = match slot.kept_bytes().filter(|&bytes| bytes > 0.0 || !slot.is_lower_bound) {
            Some(bytes) => format!(
                ", and keeps {}{} of WAL.",
                at_least(slot.is_lower_bound || slot.retained_bytes.is_none()),
                show_size(bytes)
            ),
            None => ". The paste does not show how much WAL it keeps.".to_owned(),
        };
        let age = slot.catalog_xmin_age.filter(|age| age.xids >= super::horizon::OLD_XIDS);
        let age_text = age.map(|age| {
            format!(" Its catalog_xmin is {}{} xids old.", at_least(age.is_lower_bound), show_whole(age.xids))
        });
        let advice = match cause {
            Some(_) => format!(" The cause is the problem with subscription {}.", link.name),
            None => " Its consumer is down or gone: start it again, or drop the slot.".to_owned(),
        };
        let text = format!("Slot {name} {since}{keeps}{}{advice}", age_text.unwrap_or_default());
        let finding = Finding::problem(Kind::InactiveSlot, name, text)
            .outlook(self.wal_outlook(link))
            .figure("inactive_s", slot.inactive_s)
            .figure("catalog_xmin_age_xids", slot.catalog_xmin_age.map(|age| age.xids))
            .confirm(&self.source_of(link), queries::slot(name));
        Some(match cause {
            Some(_) => finding,
            None => finding.or_else(
                "If its consumer is gone for good",
                &queries::drop_slot(name),
                "A dropped slot cannot be restored: a consumer that comes back needs a new copy of the data.",
            ),
        })
    }

    fn pinned(&self, link: &Link, slot: &FeedSample) -> Option<Finding> {
        let (first, flow, pinned_bytes) = (link.slots[0], link.flow, slot.pinned_bytes? as f64);
        let confirmed_bytes = first.position.zip(slot.position).map(|(first, last)| last.saturating_sub(first) as f64);
        // A reader that is behind confirms in jumps, and `restart_lsn` follows a jump later.
        let stands = first.restart.is_some()
            && first.restart == slot.restart
            && flow.over_s.is_some_and(|over_s| over_s >= PINNED_S)
            && confirmed_bytes.is_some_and(|bytes| {
                bytes >= MB && slot.behind_bytes.is_none_or(|behind| (behind as f64) < bytes / 4.0)
            });
        let has_moved = first.restart.is_some() && first.restart != slot.restart;
        let holder = self.holds.iter().find(|hold| hold.pins(slot));
        let is_large = |bytes| {
            pinned_bytes >= bytes && !has_moved && slot.behind_bytes.is_none_or(|behind| pinned_bytes > behind as f64)
        };
        let severity = match () {
            () if slot.active == Some(false) => return None,
            () if stands || is_large(PINNED_BYTES) || holder.is_some_and(|it| it.is_problem) && pinned_bytes >= MB => {
                Severity::Problem
            }
            () if is_large(PERHAPS_PINNED_BYTES) => Severity::Unknown,
            () => return None,
        };
        let stood = flow
            .over_s
            .filter(|_| stands)
            .map_or(String::new(), |over_s| format!("has not moved in {}, and ", show_duration(over_s)));
        let cause = match (holder, slot.catalog_xmin) {
            (Some(holder), _) => format!("{} holds it back.", holder.title()),
            (None, Some(xid)) => format!("Look for an old open transaction that has written, perhaps xid {xid}."),
            (None, None) => "Look for an old open transaction that has written.".to_owned(),
        };
        let (name, gap) = (&slot.name, show_size(pinned_bytes));
        let confirms = flow
            .confirmed_bytes_per_s
            .filter(|it| *it > 0.0)
            .map_or(String::new(), |per_s| format!(", which advances by {}", per_hour(per_s)));
        let text = format!(
            "The restart_lsn of slot {name} {stood}is {gap} behind the position that its consumer confirms{confirms}. \
             {cause}"
        );
        let finding = Finding::new(severity, Kind::PinnedSlot, name, text)
            .outlook(format!("A faster consumer would not help. {}", self.wal_outlook(link)))
            .figure("pinned_bytes", Some(pinned_bytes))
            .figure("over_s", flow.over_s)
            .figure("confirmed_bytes_per_s", flow.confirmed_bytes_per_s);
        Some(finding.confirm(&self.source_of(link), queries::WRITERS))
    }

    fn limit_bytes(&self, link: &Link) -> Option<f64> {
        self.number(link.publisher(), Role::Publisher, "max_slot_wal_keep_size")
            .filter(|megabytes| *megabytes >= 0.0)
            .map(|it| it * MB)
    }

    /// What happens to the WAL if a slot does not advance, in a sentence.
    pub(super) fn wal_outlook(&self, link: &Link) -> String {
        let per_s = link.flow.wal_bytes_per_s.filter(|per_s| *per_s > 0.0);
        let grows =
            per_s.map_or("The kept WAL grows".to_owned(), |per_s| format!("The kept WAL grows by {}", per_hour(per_s)));
        let slot = link.slot();
        let room_bytes =
            slot.and_then(|it| it.safe_wal_bytes).or_else(|| Some(self.limit_bytes(link)? - slot?.kept_bytes()?));
        let is_collected = link.publisher().is_some_and(|server| self.reading.servers[server].collected_at_s.is_some());
        let is_set = self.setting(link.publisher(), Role::Publisher, "max_slot_wal_keep_size").is_some();
        match (room_bytes.zip(per_s), self.limit_bytes(link).or(room_bytes)) {
            _ if room_bytes.is_some_and(|bytes| bytes < 0.0) => "The slot is lost at the next checkpoint.".to_owned(),
            (Some((bytes, per_s)), _) => format!(
                "{grows}, and passes max_slot_wal_keep_size in {}. The slot is then lost.",
                show_duration(bytes / per_s)
            ),
            (None, Some(_)) => format!("{grows} until it passes max_slot_wal_keep_size. The slot is then lost."),
            (None, None) if is_set || is_collected => {
                format!("{grows} until the disk is full, since max_slot_wal_keep_size sets no limit.")
            }
            (None, None) => format!(
                "{grows} until the disk is full, or until it passes max_slot_wal_keep_size and the slot is lost."
            ),
        }
    }

    /// The server that a link reads from.
    pub(super) fn source_of(&self, link: &Link) -> String {
        self.called(if link.is_standby() { PRIMARY } else { PUBLISHER }, link.publisher())
    }
}

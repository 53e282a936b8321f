//! Dead rows that VACUUM cannot remove, and xids that grow old.

use std::collections::BTreeMap;

use pghorizon_scenario::units::{show_count, show_duration, show_whole};

use super::finding::SAME_SERVER;
use super::horizon::OLD_XIDS;
use super::{Case, Finding, Kind, Severity, queries};
use crate::reading::{Logged, Reading, Role, Vacuum};
use crate::words::short_table;

/// Any busy table has some rows that died during the VACUUM itself.
const MANY_DEAD_ROWS: f64 = 10_000.0;
/// Autovacuum's own threshold, as a share of the live rows.
const DEAD_SHARE: f64 = 0.2;
/// Two runs this far apart with one cutoff show that the cutoff is stuck.
const STANDS_S: f64 = 60.0;
/// `xidStopLimit`.
const STOP_AGE: f64 = 2_147_483_648.0 - 3e6;
const DEFAULT_FREEZE_MAX_AGE: f64 = 2e8;
const DANGEROUS_AGE: f64 = 1e9;
const MOST_TABLES: usize = 5;

/// The first and last run on each table whose last left too many dead rows, most first.
pub(super) fn unremovable(reading: &Reading) -> Vec<(&Vacuum, &Vacuum)> {
    let mut ends: BTreeMap<_, (&Vacuum, &Vacuum)> = BTreeMap::new();
    for vacuum in &reading.vacuums {
        let (first, last) = ends.entry((vacuum.server, &vacuum.table)).or_insert((vacuum, vacuum));
        (*first, *last) = (if first.cutoff_xid == vacuum.cutoff_xid { *first } else { vacuum }, vacuum);
    }
    let is_held = |(first, last): &(&Vacuum, &Vacuum)| {
        let is_young = last.cutoff_age_xids.is_some_and(|xids| xids < MANY_DEAD_ROWS);
        let is_bloated =
            last.dead_rows >= MANY_DEAD_ROWS.max(DEAD_SHARE * last.live_rows.unwrap_or_default()) && !is_young;
        let stands = stood_s(first, last) >= Some(STANDS_S) && last.dead_rows > first.dead_rows;
        last.dead_rows > 0.0 && (is_bloated || stands || last.cutoff_age_xids >= Some(OLD_XIDS))
    };
    let mut held: Vec<_> = ends.into_values().filter(is_held).collect();
    held.sort_by(|a, b| b.1.dead_rows.total_cmp(&a.1.dead_rows));
    held
}

impl Case<'_> {
    pub(super) fn judge_vacuums(&mut self) {
        let held = &self.unremovable;
        let findings: Vec<Finding> =
            held.iter().take(MOST_TABLES).map(|(first, last)| self.dead_rows(first, last)).collect();
        let is_clean = held.is_empty() && !self.reading.vacuums.is_empty();
        self.passes.extend(is_clean.then(|| "VACUUM removes dead rows".to_owned()));
        let others = [
            self.old_cutoff().filter(|_| held.is_empty()),
            self.unvacuumed().filter(|_| self.reading.vacuums.is_empty()),
            self.xid_age(),
        ];
        self.findings.extend(findings.into_iter().chain(others.into_iter().flatten()));
        self.passes.extend((!self.reading.frozen_ages.is_empty()).then(|| "xids are far from running out".to_owned()));
    }

    fn dead_rows(&self, first: &Vacuum, last: &Vacuum) -> Finding {
        let table = short_table(&last.table);
        let live = last.live_rows.map_or(String::new(), |rows| format!(", which has {} live rows", show_whole(rows)));
        let growth_per_s =
            stood_s(first, last).map(|over_s| (last.dead_rows - first.dead_rows) / over_s).filter(|it| *it > 0.0);
        let age =
            last.cutoff_age_xids.map_or(String::new(), |xids| format!(", which is {} xids old", show_whole(xids)));
        let stood = stood_s(first, last)
            .map_or(String::new(), |over_s| format!(", and has done so for {}", show_duration(over_s)));
        let holder = self.holds.iter().find(|hold| hold.is_problem && hold.has_xid(last.cutoff_xid));
        let at = last.cutoff_xid.map_or(String::new(), |xid| format!(" at {xid}"));
        let text = format!(
            "VACUUM cannot remove {} dead rows of {table}{live}. {} holds back the xmin horizon{at}{age}{stood}. \
             Tuning autovacuum will not help.",
            show_whole(last.dead_rows),
            holder.map_or("Something".to_owned(), |hold| hold.title()),
        );
        let grows = growth_per_s.map_or("Dead rows pile up".to_owned(), |per_s| {
            format!("Dead rows grow by {} a second", show_count(per_s))
        });
        Finding::problem(Kind::DeadRows, table, text)
            .outlook(format!("{grows}, and every query that reads past them is slower."))
            .figure("dead_rows", Some(last.dead_rows))
            .figure("live_rows", last.live_rows)
            .figure("dead_rows_per_s", growth_per_s)
            .figure("over_s", stood_s(first, last))
            .figure("cutoff_xid", last.cutoff_xid)
            .figure("xmin_age_xids", last.cutoff_age_xids)
            .shown_by(first.evidence.iter().chain(&last.evidence))
            .confirm(SAME_SERVER, queries::HOLDERS)
    }

    fn old_cutoff(&self) -> Option<Finding> {
        let entry = self.logged(|event| *event == Logged::OldCutoff).pop()?;
        let text = "VACUUM warns that the xmin horizon is far in the past, so it can neither remove nor freeze rows."
            .to_owned();
        let finding = Finding::problem(Kind::DeadRows, "the horizon", text)
            .outlook("Dead rows pile up, and in the end xids run out.");
        Some(finding.shown_by(&entry.evidence).confirm(SAME_SERVER, queries::HOLDERS))
    }

    /// The statistics count dead rows, but do not say whether VACUUM could remove them.
    fn unvacuumed(&self) -> Option<Finding> {
        let samples = self.tables.iter().flat_map(|tables| tables.values()).filter_map(|facts| facts.sample);
        let dead = samples.filter_map(|it| {
            Some((
                it,
                it.n_dead_tup.filter(|&dead| dead >= (10.0 * MANY_DEAD_ROWS).max(it.n_live_tup.unwrap_or_default()))?,
            ))
        });
        let (sample, dead_rows) = dead.max_by(|a, b| a.1.total_cmp(&b.1))?;
        let (table, rows) = (short_table(&sample.table), show_whole(dead_rows));
        let (severity, cause) = match self.holds.iter().find(|hold| hold.is_problem) {
            Some(hold) => (Severity::Problem, format!("{} keeps VACUUM from removing the newer ones", hold.title())),
            None => (
                Severity::Unknown,
                "The paste does not show whether the xmin horizon is held back or autovacuum is behind".to_owned(),
            ),
        };
        let finding =
            Finding::new(severity, Kind::DeadRows, table, format!("Table {table} has {rows} dead rows. {cause}."))
                .figure("dead_rows", Some(dead_rows))
                .figure("live_rows", sample.n_live_tup)
                .shown_by([&sample.evidence]);
        Some(finding.confirm(&self.called(SAME_SERVER, Some(sample.server)), queries::HOLDERS))
    }

    fn xid_age(&self) -> Option<Finding> {
        let logged =
            self.reading.log.iter().rev().find_map(|it| {
                if let Logged::Wraparound { xids_left } = it.event { Some((it, xids_left)) } else { None }
            });
        let logged = logged.map(|(entry, left)| {
            (entry.server, "the server".to_owned(), STOP_AGE - (left - 3e6).max(0.0), &entry.evidence[..])
        });
        let frozen = self
            .reading
            .frozen_ages
            .iter()
            .map(|it| (it.server, it.of.clone(), it.xids, std::slice::from_ref(&it.evidence)));
        let slots = self.links.iter().filter_map(|link| link.slot()).filter_map(|it| {
            let xids = [it.xmin_age, it.catalog_xmin_age].into_iter().flatten().map(|age| age.xids).reduce(f64::max)?;
            Some((it.server, format!("slot {}", it.name), xids, std::slice::from_ref(&it.evidence)))
        });
        let (server, of, xids, evidence) = frozen.chain(slots).chain(logged).max_by(|a, b| a.2.total_cmp(&b.2))?;
        let forced_at =
            self.number(Some(server), Role::Publisher, "autovacuum_freeze_max_age").unwrap_or(DEFAULT_FREEZE_MAX_AGE);
        let severity = match xids {
            _ if xids >= DANGEROUS_AGE.max(1.1 * forced_at).min(0.9 * STOP_AGE) => Severity::Problem,
            _ if xids >= 1.5 * forced_at => Severity::Unknown,
            _ => return None,
        };
        let left = (STOP_AGE - xids).max(0.0);
        let text = match left {
            0.0 => "The server has run out of xids, and refuses writes.".to_owned(),
            _ => format!(
                "The oldest xid of {of} has an age of {}. VACUUM should have frozen it at an age of {}.",
                show_count(xids),
                show_count(forced_at)
            ),
        };
        let per_s = self
            .reading
            .rate(server, crate::reading::Counter::Transactions, "")
            .map(|rate| rate.per_s)
            .filter(|it| *it > 0.0);
        let when =
            per_s.map_or(String::new(), |per_s| format!(", which at this load is in {}", show_duration(left / per_s)));
        let outlook = match left {
            0.0 => {
                "Writes are refused until whatever holds back the xmin horizon has ended and VACUUM has run.".to_owned()
            }
            _ => format!("Writes stop after {} more xids{when}.", show_count(left)),
        };
        let finding = Finding::new(severity, Kind::XidAge, &of, text)
            .outlook(outlook)
            .figure("age_xids", Some(xids))
            .figure("left_xids", Some(left));
        Some(finding.shown_by(evidence).confirm(
            &self.called(SAME_SERVER, Some(server)),
            format!("{}\n{}", queries::FROZEN_AGES, queries::HOLDERS),
        ))
    }
}

/// How long two runs with the same cutoff are apart.
fn stood_s(first: &Vacuum, last: &Vacuum) -> Option<f64> {
    Some(last.at_s? - first.at_s?).filter(|&over_s| over_s > 0.0 && first.cutoff_xid.is_some())
}

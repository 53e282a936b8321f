//! What is wrong with the servers of a paste. It rests on the paste alone: nothing here is simulated or assumed.

mod apply;
mod cluster;
mod copies;
mod finding;
mod flow;
mod horizon;
mod lag;
mod links;
mod queries;
mod runs;
mod shortages;
mod slots;
mod traps;
mod vacuum;

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

pub use self::finding::{Finding, Kind, Severity};
pub(crate) use self::horizon::Hold;
pub(crate) use self::lag::LONG_WINDOW_S;
use self::links::Flow;
pub(crate) use self::links::Link;
pub(crate) use self::runs::Decay;
use crate::activity::{Facts, Tables};
use crate::reading::{LogEntry, Logged, Reading, Role, Session, Setting, Vacuum};
use crate::words::{counted, list};

/// Findings past this many are counted, not listed.
const MAX_FINDINGS: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Health {
    Problem,
    /// At least one check passed, and nothing that the paste mentions is in doubt.
    Healthy,
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Diagnosis {
    pub health: Health,
    /// How many findings there are, or which checks passed and what the paste does not show.
    pub summary: String,
    /// Worst first.
    pub findings: Vec<Finding>,
}

/// A paste under examination.
pub(crate) struct Case<'a> {
    reading: &'a Reading,
    tables: &'a [Tables<'a>],
    /// The largest tables of any server, largest first.
    largest: Vec<(&'a str, &'a Facts<'a>)>,
    /// The last logged failure that names no subscription, if it is a shortage of workers, slots or origins.
    last_shortage: Option<&'a LogEntry>,
    /// The first and last sample of each session that has not ended.
    sessions: Vec<(&'a Session, &'a Session)>,
    /// The first and last VACUUM of each table that keeps too many dead rows, worst first.
    unremovable: Vec<(&'a Vacuum, &'a Vacuum)>,
    pub links: Vec<Link<'a>>,
    /// Whether the paste has more links than the limit, so that some are not examined.
    has_more_links: bool,
    pub holds: Vec<Hold<'a>>,
    pub findings: Vec<Finding>,
    /// The checks that passed, each as a clause of the summary.
    passes: Vec<String>,
}

impl<'a> Case<'a> {
    pub(crate) fn examine(reading: &'a Reading, tables: &'a [Tables<'a>]) -> Self {
        let is_trouble = |it: &&LogEntry| matches!(it.event, Logged::Shortage { .. } | Logged::Failed { .. });
        let last_trouble =
            reading.log.iter().filter(is_trouble).rfind(|it| it.subscription.is_none() && !it.is_of_copy);
        let last_shortage = last_trouble.filter(|it| matches!(it.event, Logged::Shortage { .. }));
        let (links, has_more_links) = links::all(reading);
        let flows = Flow::of_all(reading, tables, &links);
        let links = links.into_iter().zip(flows).map(|(link, flow)| Link { flow, ..link }).collect();
        let mut case = Self {
            reading,
            tables,
            largest: copies::largest(tables),
            last_shortage,
            sessions: horizon::sessions(reading),
            unremovable: vacuum::unremovable(reading),
            links,
            has_more_links,
            holds: Vec::new(),
            findings: Vec::new(),
            passes: Vec::new(),
        };
        case.holds = case.find_holds();
        case.judge_links();
        case.judge_shortages();
        case.judge_horizons();
        case.judge_vacuums();
        case.judge_cluster();
        case.judge_runs();
        case.judge_settings();
        case.note_what_is_unseen();
        case.findings
            .sort_by(|a, b| (a.severity, a.kind).cmp(&(b.severity, b.kind)).then(weight(b).total_cmp(&weight(a))));
        case
    }

    fn judge_links(&mut self) {
        let (mut findings, mut problems, mut well, mut unsettled) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for link in &self.links {
            let cause = self.lost_slot(link).or_else(|| self.stopped_apply(link));
            let is_stopped = cause.as_ref().is_some_and(|it| it.severity == Severity::Problem);
            let lag = (!is_stopped && link.is_connected() != Some(false)).then(|| self.lag(link)).flatten();
            let own = self.slot_findings(link, cause.as_ref()).into_iter().chain(cause).chain(lag);
            let own: Vec<Finding> = own.chain(self.copy_findings(link)).chain(self.subscription_notes(link)).collect();
            if own.iter().all(|it| it.severity == Severity::Note) && link.needs_reader() {
                if link.is_caught_up() { &mut well } else { &mut unsettled }.push(link);
            }
            problems.push(own.iter().filter(|it| it.severity == Severity::Problem).map(|it| it.kind).collect());
            findings.extend(own);
        }
        findings.extend(self.unsettled(&unsettled));
        let names: BTreeSet<&str> = well.iter().map(|link| link.name).collect();
        let verb = if names.len() == 1 { "is" } else { "are" };
        let pass = (!well.is_empty()).then(|| format!("{} {verb} caught up", list(names)));
        self.passes.extend(pass);
        self.links.iter_mut().zip(problems).for_each(|(link, problems)| link.problems = problems);
        self.findings.extend(findings);
    }

    /// The size of a table on any server, by its name with or without its schema.
    pub(crate) fn size_of(&self, table: &str) -> Option<f64> {
        self.table_named(table)?.bytes
    }

    fn table_named(&self, table: &str) -> Option<&'a Facts<'a>> {
        self.largest.iter().find(|(name, _)| name.rsplit('.').next() == Some(table)).map(|(_, facts)| *facts)
    }

    fn note_what_is_unseen(&mut self) {
        let says_nothing = self.passes.is_empty() && self.findings.iter().all(|it| it.severity == Severity::Note);
        if says_nothing && (self.reading.is_usable() || self.reading.shows_state()) {
            let text = "The paste does not show whether anything holds back the xmin horizon or keeps WAL.".to_owned();
            let finding = Finding::new(Severity::Unknown, Kind::Unsettled, "the servers", text);
            self.findings.push(finding.confirm("each server", queries::HOLDERS));
        }
    }

    pub(crate) fn diagnosis(&self) -> Diagnosis {
        let count = |severity| self.findings.iter().filter(|it| it.severity == severity).count();
        let (problems, unknowns) = (count(Severity::Problem), count(Severity::Unknown));
        let (health, summary) = match (problems, unknowns) {
            (1.., 0) => (Health::Problem, format!("The paste shows {}.", counted(problems, "problem"))),
            (1.., _) => (
                Health::Problem,
                format!("The paste shows {}, and cannot rule out others.", counted(problems, "problem")),
            ),
            (0, 0) if !self.passes.is_empty() => {
                (Health::Healthy, format!("In what the paste shows, {}.{}", list(&self.passes), self.unseen()))
            }
            (0, _) => (Health::Unknown, "The paste shows no problem, but not enough to rule one out.".to_owned()),
        };
        let findings = self.findings.iter().take(MAX_FINDINGS).cloned().collect();
        let unlisted = self.findings.len().saturating_sub(MAX_FINDINGS);
        let more = if unlisted > 0 {
            format!(" Only the {MAX_FINDINGS} most serious findings are listed, which leaves out {unlisted}.")
        } else {
            String::new()
        };
        Diagnosis { health, summary: crate::words::printable(&summary) + &more, findings }
    }

    fn unseen(&self) -> String {
        let Reading { servers, sessions, feeds, .. } = self.reading;
        let shows_sessions = !sessions.is_empty() || servers.iter().any(|server| server.shows_sessions);
        let shows_slots = !feeds.is_empty() || servers.iter().any(|server| server.collected_at_s.is_some());
        let unseen = [(shows_sessions, "sessions"), (shows_slots, "slots")].into_iter().filter(|(shows, _)| !shows);
        let unseen: Vec<&str> = unseen.map(|(_, what)| what).collect();
        if unseen.is_empty() { String::new() } else { format!(" It does not show {}.", unseen.join(" or ")) }
    }

    /// A server's setting. Failing that, one from text that names no server and could be from this one.
    fn setting(&self, server: Option<usize>, role: Role, name: &str) -> Option<&'a Setting> {
        let servers = &self.reading.servers;
        let own = server.map(|server| &servers[server]);
        let unnamed = servers.iter().filter(|it| !it.is_identified && it.role.is_none_or(|its| its == role));
        let others = unnamed.filter(|_| own.is_none_or(|own| !own.is_identified));
        own.into_iter().chain(others).find_map(|server| server.settings.get(name))
    }

    fn number(&self, server: Option<usize>, role: Role, name: &str) -> Option<f64> {
        self.setting(server, role, name)?.setting.parse().ok()
    }

    fn logged(&self, is_wanted: fn(&Logged) -> bool) -> Vec<&'a LogEntry> {
        self.reading.log.iter().filter(|entry| is_wanted(&entry.event)).collect()
    }

    /// A problem that only a log shows is in the past if the views show every subscription and standby caught up.
    fn severity_of_log(&self) -> Severity {
        let mut links = self.links.iter().filter(|link| link.needs_reader()).peekable();
        if links.peek().is_some() && links.all(Link::is_caught_up) { Severity::Note } else { Severity::Problem }
    }

    /// `the publisher`, with its name where it has one.
    fn called(&self, role: &str, server: Option<usize>) -> String {
        let name = server.and_then(|server| self.reading.servers[server].name.as_ref());
        name.map_or_else(|| role.to_owned(), |name| format!("{role}, {name}"))
    }
}

/// Of two findings of one kind, the one that keeps more comes first.
fn weight(finding: &Finding) -> f64 {
    ["retained_wal_bytes", "behind_bytes", "dead_rows"]
        .iter()
        .find_map(|name| finding.figures.get(*name).copied())
        .unwrap_or_default()
}

impl Health {
    pub fn label(self) -> &'static str {
        match self {
            Self::Problem => "Problem",
            Self::Healthy => "Healthy",
            Self::Unknown => "Unknown",
        }
    }
}

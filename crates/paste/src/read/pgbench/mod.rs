//! What pgbench prints, from PostgreSQL 7 on. Phrases are found anywhere in a line, since logs put prefixes before
//! them and web pages run lines together.

mod command;
mod finish;
mod log;

use super::Reader;
use super::values::{has_doubtful_comma, leading_number};
use crate::reading::{Interval, PgbenchRun};

/// Time stamps above this count from 1970, not from the start of the run.
const FIRST_EPOCH_S: f64 = 1e8;

/// What pgbench prints, in its order. A phrase that goes back in this order opens the next run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Phrase {
    Command,
    Banner,
    Vacuum,
    Progress,
    Script,
    Scale,
    Clients,
    Threads,
    Duration,
    Processed,
    Failed,
    Skipped,
    Latency,
    ScheduleLag,
    TpsIncluding,
    Tps,
}

const PHRASES: [(&str, Phrase); 16] = [
    ("pgbench (", Phrase::Banner),
    ("starting vacuum", Phrase::Vacuum),
    ("progress:", Phrase::Progress),
    ("transaction type:", Phrase::Script),
    ("scaling factor:", Phrase::Scale),
    ("number of clients:", Phrase::Clients),
    ("number of threads:", Phrase::Threads),
    ("duration:", Phrase::Duration),
    ("number of transactions actually processed:", Phrase::Processed),
    ("number of failed transactions:", Phrase::Failed),
    ("number of errors:", Phrase::Failed),
    ("number of transactions skipped:", Phrase::Skipped),
    ("latency average", Phrase::Latency),
    ("rate limit schedule lag", Phrase::ScheduleLag),
    ("tps =", Phrase::Tps),
    ("tps=", Phrase::Tps),
];

/// Lines of a summary that say nothing a plan needs.
const OTHER_LINES: [&str; 9] = [
    "query mode:",
    "maximum number of tries:",
    "number of ",
    "total number of retries:",
    "latency stddev",
    "initial connection time",
    "average connection time",
    "partition",
    "end.",
];

#[derive(Default)]
pub(super) struct State {
    run: PgbenchRun,
    last: Option<Phrase>,
    first_line: Option<usize>,
    /// How many transactions `-t` asked for.
    wanted: Option<f64>,
    reconnects: bool,
    /// Whether the summary, and not only a command, named the script.
    has_script: bool,
    logs: Vec<log::Log>,
}

impl Reader {
    pub(super) fn read_pgbench_line(&mut self, line: &str) -> bool {
        if let Some(run) = command::parse(line) {
            *self.reach(Phrase::Command) = run;
            return true;
        }
        let mut line = line.to_ascii_lowercase();
        if line.contains(['*', '`', '&']) {
            line = line.replace(['*', '`'], "").replace("&lt;", "<").replace("&nbsp;", " ");
        }
        if line.contains("  ") || line.contains('\t') {
            line = line.split_whitespace().collect::<Vec<_>>().join(" ");
        }
        if self.pgbench.last >= Some(Phrase::TpsIncluding) && is_detail(&line) || self.read_abort(&line) {
            return true;
        }
        let mut is_known = self.pgbench.last.is_some() && OTHER_LINES.iter().any(|start| line.starts_with(start));
        for (at, _) in line.char_indices().filter(|&(at, _)| !line[..at].ends_with(char::is_alphanumeric)) {
            if let Some((words, phrase)) = PHRASES.iter().find(|(words, _)| line[at..].starts_with(words)) {
                let rest = line[at + words.len()..].trim_start_matches([' ', ':', '=']);
                is_known |= self.read_phrase(*phrase, rest, at == 0).is_some();
            }
        }
        is_known
    }

    fn read_abort(&mut self, line: &str) -> bool {
        let of_client = line.contains("client ") && (line.contains(" aborted in ") || line.contains(" aborted while "));
        if of_client {
            self.reach(Phrase::Progress);
        }
        let is_abort = of_client || line.contains("run was aborted");
        self.pgbench.run.aborted |= is_abort;
        is_abort
    }

    fn read_phrase(&mut self, phrase: Phrase, rest: &str, opens_line: bool) -> Option<()> {
        match phrase {
            Phrase::Vacuum => _ = self.reach(phrase),
            Phrase::ScheduleLag => self.reach(phrase).throttled = true,
            // A web page may have taken `<builtin: ...>` for a tag.
            Phrase::Script if rest.is_empty() => _ = self.reach(phrase),
            Phrase::Script => self.reach(phrase).script = Some(script_named(rest)),
            Phrase::Tps if has_doubtful_comma(rest) => {
                self.refuse("The comma in this TPS could mark thousands or decimals. Write it without one.");
            }
            _ => return self.read_figure(phrase, leading_number(rest)?, opens_line),
        }
        Some(())
    }

    fn read_figure(&mut self, phrase: Phrase, (number, rest): (f64, &str), opens_line: bool) -> Option<()> {
        let figure = Some(number);
        match phrase {
            Phrase::Progress => return self.read_progress(number, rest),
            Phrase::Tps => return self.read_tps(number, rest.trim_start(), opens_line),
            Phrase::Scale => self.reach(phrase).scale = figure,
            Phrase::Clients => {
                let has_own_script = self.pgbench.has_script;
                let run = self.reach(phrase);
                // The command before it was another run's.
                if run.clients.replace(number).is_some_and(|asked| asked != number) {
                    (run.script, run.duration_s) = (run.script.filter(|_| has_own_script), None);
                    run.throttled &= !run.intervals.is_empty();
                }
            }
            Phrase::Threads => self.reach(phrase).threads = figure,
            // The server's own log has durations too, in milliseconds.
            Phrase::Duration if !rest.trim_start().starts_with('s') => return None,
            Phrase::Duration => self.reach(phrase).duration_s = figure,
            Phrase::Failed => self.reach(phrase).failed = figure,
            Phrase::Latency => self.reach(phrase).latency_ms = figure,
            Phrase::Skipped => {
                let run = self.reach(phrase);
                (run.skipped, run.throttled) = (figure, true);
            }
            Phrase::Processed => {
                self.reach(phrase).transactions = figure;
                self.pgbench.wanted = rest.strip_prefix('/').and_then(leading_number).map(|(wanted, _)| wanted);
            }
            _ => _ = self.reach(phrase),
        }
        Some(())
    }

    fn read_progress(&mut self, stamp_s: f64, rest: &str) -> Option<()> {
        let (tps, rest) = leading_number(rest.trim_start().strip_prefix("s,")?)?;
        let rest = rest.trim_start().strip_prefix("tps")?;
        if self.pgbench.run.intervals.last().is_some_and(|last| last.stamp_s >= stamp_s) {
            self.end_run();
        }
        let evidence = self.evidence(format!("progress: {stamp_s} s, {tps} tps"));
        let run = self.reach(Phrase::Progress);
        run.evidence.truncate(1);
        run.evidence.push(evidence);
        run.intervals.push(Interval { t_s: stamp_s, stamp_s, tps, partial: false });
        run.throttled |= rest.split(',').take(4).any(|part| part.starts_with(" lag "));
        Some(())
    }

    fn read_tps(&mut self, tps: f64, rest: &str, opens_line: bool) -> Option<()> {
        if rest.starts_with("(including con") {
            self.reach(Phrase::TpsIncluding).tps_including_connections = Some(tps);
        } else if rest.starts_with("(including recon") {
            self.reach(Phrase::Tps).tps = Some(tps);
            self.pgbench.reconnects = true;
        } else if ["(ex", "(wi"].iter().any(|start| rest.starts_with(start)) || opens_line && tps.fract() > 0.0 {
            self.reach(Phrase::Tps).tps = Some(tps);
        } else if opens_line {
            self.refuse("This TPS has no decimals and nothing after it, so the line seems to be cut short.");
        } else {
            return None;
        }
        Some(())
    }

    /// The run that a phrase belongs to.
    fn reach(&mut self, phrase: Phrase) -> &mut PgbenchRun {
        // The banner goes to another stream than vacuum and progress do, so a log can have them in either order.
        let is_late_banner = phrase == Phrase::Banner && self.pgbench.last == Some(Phrase::Vacuum);
        let repeats = |last: Phrase| last > phrase || last == phrase && phrase != Phrase::Progress;
        if self.pgbench.last.is_some_and(repeats) && !is_late_banner {
            self.end_run();
        }
        self.pgbench.last = Some(phrase);
        self.pgbench.has_script |= phrase == Phrase::Script;
        self.pgbench.first_line = self.pgbench.first_line.or(self.place.line);
        &mut self.pgbench.run
    }
}

pub(super) fn opens_output(line: &str) -> bool {
    PHRASES.iter().any(|(words, _)| line.starts_with(words)) || line.contains("pgbench -")
}

/// A line of the reports by script and by statement, which follow a summary and repeat its phrases.
fn is_detail(line: &str) -> bool {
    let is_latency = leading_number(line).is_some_and(|(_, rest)| rest.starts_with(' '))
        && line.split(' ').next().is_some_and(|first| first.contains('.'))
        && !line.contains("progress:");
    let is_by_script = line.starts_with("- ") && !line.starts_with("- tps") && !line.starts_with("- transaction type");
    let headings = ["statement latencies", "sql script ", "script statistics"];
    is_latency || is_by_script || headings.iter().any(|heading| line.starts_with(heading))
}

fn script_named(description: &str) -> &'static str {
    let description = description.trim_start_matches(['<', ' ']).trim_start_matches("builtin: ");
    let builtins = [
        ("tpc-b (sort of)", "tpcb-like"),
        ("simple update", "simple-update"),
        ("update only", "simple-update"),
        ("select only", "select-only"),
    ];
    builtins.iter().find(|(words, _)| description.starts_with(words)).map_or("custom", |&(_, script)| script)
}

//! `pghorizon why`.

use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use pghorizon_analysis::{Advice, Remedy, Report, Verdict, View, server_log, words};
use pghorizon_scenario::units::parse_duration;

use super::run::summary::{subscriptions, tone};
use crate::input::ScenarioArgs;
use crate::output::{Text, style, table, wrap};

const EXAMPLES: &str = "Examples:
  pghorizon why collapse
  pghorizon why limit-60s --at 2min --servers";

/// Explain the causes of a run's result, and simulate remedies
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    scenario: ScenarioArgs,

    /// The moment to explain [default: the end]
    #[arg(long, value_name = "TIME", allow_hyphen_values = true)]
    at: Option<String>,

    /// Also show pg_replication_slots, pg_stat_subscription and the server log as they would read at that moment
    #[arg(long)]
    servers: bool,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let scenario = self.scenario.load()?;
        let duration_s = scenario.model().duration_s;
        let t_s = self.at.as_deref().map_or(Ok(duration_s), parse_duration).context("--at")?;
        ensure!(t_s <= duration_s, "--at: the run ends at {}; set a longer duration", words::duration(duration_s));
        let report = Report::new(&scenario, None)?;
        let verdict = Verdict::at(&report, t_s);

        let mut text = Text::default();
        let state = format!("{} at {}.", verdict.label(), words::duration(verdict.t_s));
        text.styled(tone(&verdict), &state).plain(" ").plain(&wrap(&verdict.headline, state.len() + 1, 0));
        table(&mut text, subscriptions(&verdict));
        let causes =
            verdict.causes.iter().map(|cause| (format!("{:<8}  {}", cause.topic, cause.figure), cause.text.clone()));
        table(&mut text, causes.collect());
        table(&mut text, verdict.warnings.iter().map(|warning| ("Note".to_owned(), warning.text.clone())).collect());
        let advice = Advice::new(&report);
        advice.remedies.iter().for_each(|offer| remedy(&mut text, offer));
        table(&mut text, advice.caveat().map(|caveat| ("Note".to_owned(), caveat)).into_iter().collect());
        if self.servers {
            servers(&mut text, &report, verdict.t_s);
        }
        text.print()?;
        Ok(ExitCode::SUCCESS)
    }
}

fn remedy(text: &mut Text, remedy: &Remedy) {
    let hazards = if remedy.splits_transactions() { " See `pghorizon rows split-torn-transaction`." } else { "" };
    let row = |head: &str, body: String| (format!("  {head}"), body);
    let mut rows = vec![row("Gain", remedy.gain.clone()), row("Price", format!("{}{hazards}", remedy.price))];
    rows.extend(remedy.changes.iter().map(|change| row("Edit", change.clone())));
    table(text.plain("\n").styled(style::BOLD, &format!("Try: {}", remedy.title)), rows);
}

fn servers(text: &mut Text, report: &Report, t_s: f64) {
    for read in [View::replication_slots, View::stat_subscription] {
        let views = report.model().nodes.iter().enumerate().map(|(index, node)| (node, read(report, index, t_s)));
        let mut query = None;
        for (node, view) in views.filter(|(_, view)| !view.rows.is_empty()) {
            text.plain("\n").styled(style::BOLD, &format!("{} on {}", view.name, node.name)).plain("\n");
            text.plain(&aligned(&view));
            query = Some(view.query);
        }
        if let Some(query) = query {
            text.styled(style::DIM, query).plain("\n");
        }
    }
    text.plain("\n").styled(style::BOLD, "Server log").plain("\n");
    let log: String =
        server_log(report).iter().filter(|line| line.t_s <= t_s).map(|line| format!("{line}\n")).collect();
    text.plain(if log.is_empty() { "Nothing has been logged.\n" } else { &log });
}

/// As psql prints it.
fn aligned(view: &View) -> String {
    let header: Vec<String> = view.columns.iter().map(|&name| name.to_owned()).collect();
    let width = |column: usize| view.rows.iter().chain([&header]).map(|row| row[column].chars().count()).max();
    let widths: Vec<usize> = (0..header.len()).filter_map(width).collect();
    let line = |row: &Vec<String>| {
        let cells: Vec<_> = row.iter().zip(&widths).map(|(cell, &width)| format!(" {cell:width$} ")).collect();
        format!("{}\n", cells.join("|").trim_end())
    };
    let rule: Vec<_> = widths.iter().map(|width| "-".repeat(width + 2)).collect();
    format!("{}{}\n{}", line(&header), rule.join("+"), view.rows.iter().map(line).collect::<String>())
}

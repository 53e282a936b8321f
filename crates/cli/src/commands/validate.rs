//! `pghorizon validate`

use std::process::ExitCode;

use anyhow::Result;
use pghorizon_evidence::{Outcome, Status, Study, TERMS, Validation, Value, presets, studies};
use rayon::prelude::*;
use serde_json::{Value as Json, json};

use crate::output::{Destination, Format, Text, style, table, verdict};

/// Compare the model with every measurement of real servers
#[derive(clap::Args)]
#[command(after_help = "Each measurement has a role: `fit` if it helped to set the model's constants, `check` if it \
is only predicted, and `context` if it is shown with no bound on its error. A prediction misses if it is outside its \
bound, or more than 25% out. The exit status is 1 if one misses and is not a known miss.

Examples:
  pghorizon validate --format json -o validation.json
  pghorizon run parallel-apply/both-4-workers    each case is also a preset")]
pub struct Args {
    /// The output format
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    #[command(flatten)]
    destination: Destination,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let cases: Vec<_> = presets().collect();
        let validation = Validation { outcomes: cases.par_iter().flat_map_iter(|case| case.judge()).collect() };
        match self.format {
            Format::Text => self.destination.write(text(&validation))?,
            Format::Json => self.destination.write(format!("{:#}\n", to_json(&validation)))?,
        }
        Ok(verdict(validation.passes()))
    }
}

fn text(validation: &Validation) -> Text {
    let mut text = Text::default();
    for study in studies() {
        write_study(&mut text, study, validation.outcomes.iter().filter(|it| it.study == study.name).collect());
    }
    text.styled(style::BOLD, "Overall\n");
    for criterion in validation.criteria() {
        let value = criterion.show(criterion.value);
        text.plain(&format!("  {:<58} {value:>6} of {:>3} points", criterion.label, criterion.points));
        if let Some(bound) = criterion.bound() {
            let (look, word) = if criterion.holds() { (style::GOOD, "met") } else { (style::BAD, "MISS") };
            text.plain(&format!(", {bound:<14} ")).styled(look, word);
        }
        text.plain("\n");
    }
    text.styled(style::BOLD, "\nTerms");
    table(&mut text, TERMS.map(|(term, meaning)| (format!("  {term}"), meaning.to_owned())).into());
    text
}

fn write_study(text: &mut Text, study: &Study, outcomes: Vec<&Outcome>) {
    text.styled(style::BOLD, &format!("{}: {}\n", study.name, study.title));
    text.styled(style::DIM, &format!("{}\n", study.source));
    let heading = ["case", "role", "quantity", "measured", "predicted", "error", "bound"].map(String::from);
    let rows: Vec<[String; 7]> = outcomes.iter().map(|outcome| outcome.cells()).collect();
    let width = |column: usize| rows.iter().chain([&heading]).map(|row| row[column].chars().count()).max().unwrap_or(0);
    let line = |row: &[String; 7]| -> String {
        let cell = |(column, cell): (usize, &String)| match (width(column), column) {
            (width, 3..=5) => format!("  {cell:>width$}"),
            (width, _) => format!("  {cell:width$}"),
        };
        row.iter().enumerate().map(cell).collect()
    };

    text.styled(style::DIM, line(&heading).trim_end()).plain("\n");
    for (row, outcome) in rows.iter().zip(&outcomes) {
        match outcome.status {
            Status::Shown => text.plain(line(row).trim_end()),
            Status::Met => text.plain(&line(row)).styled(style::GOOD, "  met"),
            Status::Miss => text.plain(&line(row)).styled(style::BAD, "  MISS"),
            Status::KnownMiss(cause) => text.plain(&line(row)).styled(style::WARN, "  known miss\n    ").plain(cause),
        };
        text.plain("\n");
    }
    for case in study.cases.iter().filter(|case| !case.note.is_empty()) {
        text.styled(style::DIM, &format!("  {}: {}\n", case.name, case.note));
    }
    text.plain("\n");
}

fn to_json(validation: &Validation) -> Json {
    let value = |value: Option<Value>| match value {
        Some(Value::Number(number)) => json!(number),
        Some(Value::Range(range)) => json!(range),
        Some(Value::Never) => json!("never"),
        None => Json::Null,
    };
    let point = |outcome: &Outcome| {
        let study = studies().iter().find(|study| study.name == outcome.study);
        let case = study.and_then(|study| study.cases.iter().find(|case| case.name == outcome.case));
        json!({
            "study": outcome.study,
            "case": outcome.case,
            "role": outcome.role.name(),
            "figure": outcome.label,
            "measured": value(outcome.measured),
            "predicted": value(outcome.predicted),
            "error": outcome.error(),
            "band": outcome.band,
            "repeats_a_fitted_point": outcome.is_repeat,
            "bound": outcome.bound(),
            "status": outcome.status.name(),
            "cause": if let Status::KnownMiss(cause) = outcome.status { Some(cause) } else { None },
            "note": case.map(|case| &case.note),
            "source": study.map(|study| &study.source),
        })
    };
    let criteria = validation.criteria().into_iter().map(|it| {
        json!({"figure": it.label, "points": it.points, "value": it.value, "at_most": it.at_most, "at_least": it.at_least, "holds": it.holds()})
    });
    json!({
        "format": 1,
        "passes": validation.passes(),
        "overall": criteria.collect::<Vec<_>>(),
        "points": validation.outcomes.iter().map(point).collect::<Vec<_>>(),
    })
}

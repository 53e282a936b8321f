//! What `pghorizon measure` saw, as a file.

use std::collections::BTreeMap;

use pghorizon_scenario::{Problem, Scenario, limits};
use serde::{Deserialize, Serialize};

/// A scenario, and what real servers did when it was run on them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Recording {
    pub format: u32,
    /// As `postgres --version` gives it.
    pub postgres: String,
    /// Of the machine that all the servers shared.
    pub cores: u32,
    /// The scenario's file.
    pub scenario: String,
    pub interval_s: f64,
    pub events: Vec<RecordedEvent>,
    /// `t_s`, and a run's series under the same paths.
    pub series: BTreeMap<String, Vec<f64>>,
}

/// As in the report of a run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RecordedEvent {
    pub t_s: f64,
    pub kind: String,
    pub subject: String,
}

impl Recording {
    /// The newest version that this build reads, and the one that it writes.
    pub const FORMAT: u32 = 1;

    /// Whether a text looks like a recording, valid or not.
    pub fn is_one(text: &str) -> bool {
        text.trim_start().starts_with('{') && text.contains("\"format\"")
    }

    pub fn parse(text: &str) -> Result<Self, Problem> {
        limits::PASTE_BYTES.check(text.len())?;
        let unsound =
            |error| Problem::new(format!("this is not a recording: {error}")).fix("`pghorizon measure -o` writes one");
        let value: serde_json::Value = serde_json::from_str(text).map_err(unsound)?;
        if let Some(format) = value["format"].as_u64().filter(|&format| format > Self::FORMAT.into()) {
            let message = format!(
                "this recording has format {format}, which is newer than format {}, the latest that this version reads",
                Self::FORMAT
            );
            return Err(Problem::new(message).fix("use a newer pghorizon"));
        }
        let recording: Self = serde_json::from_value(value).map_err(unsound)?;
        let t_s = recording.series.get("t_s").map_or(&[][..], Vec::as_slice);
        limits::OUTPUT_POINTS.check(t_s.len())?;
        let is_sound = |values: &[f64]| values.len() == t_s.len() && are_in_range(values);
        if let Some((path, _)) = recording.series.iter().find(|(_, values)| !is_sound(values)) {
            return Err(Problem::new(format!(
                "the series {path} must have one value, not negative, for each time in t_s"
            )));
        }
        let duration_s = recording.scenario()?.model().duration_s;
        if recording.cores == 0 || !Self::times_fit(t_s, recording.interval_s, duration_s) {
            return Err(Problem::new("the recording's cores, interval_s and t_s do not match its scenario"));
        }
        Ok(recording)
    }

    /// Whether these could be the times of readings taken every `interval_s` for `duration_s`.
    pub fn times_fit(t_s: &[f64], interval_s: f64, duration_s: f64) -> bool {
        are_in_range(t_s) && interval_s > 0.0 && (duration_s / interval_s - t_s.len() as f64).abs() < 1.0
    }

    pub fn scenario(&self) -> Result<Scenario, Problem> {
        Scenario::parse(&self.scenario)
            .map_err(|problems| Problem::new(format!("the recording's scenario is refused: {}", problems[0])))
    }

    /// Each series on a line of its own.
    pub fn to_json(&self) -> String {
        let text = serde_json::to_string_pretty(self).unwrap_or_default();
        let (head, series) = text.split_at(text.rfind("\n  \"series\"").unwrap_or_default());
        format!("{head}{}\n", series.replace(",\n      ", ", ").replace("\n      ", "").replace("\n    ]", "]"))
    }
}

fn are_in_range(values: &[f64]) -> bool {
    values.iter().all(|value| (0.0..1e19).contains(value))
}

//! Steps of SQL, each for one server, and the one script that holds them all.

use pghorizon_scenario::Scenario;
use pghorizon_scenario::units::{show_duration, show_size};
use serde::Serialize;

use crate::words::printable;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Plan {
    pub title: String,
    pub purpose: Purpose,
    pub warnings: Vec<String>,
    /// In the order to run them. Those that undo come last.
    pub steps: Vec<Step>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Purpose {
    NewServers,
    LiveChange,
    Upgrade,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Step {
    /// From 1.
    pub number: usize,
    /// The node or standby to run it on.
    pub server: String,
    pub stage: Stage,
    pub instruction: String,
    /// Whether its server must be restarted before the next step.
    pub needs_restart: bool,
    /// Whether the steps that undo refuse to run once this one has ended.
    pub is_point_of_no_return: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wait: Option<Wait>,
    /// A psql script.
    pub sql: String,
}

/// What the model expects of a step that waits.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Wait {
    pub duration_s: f64,
    /// The most that the publisher's slots keep meanwhile.
    pub retained_wal_bytes: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    Check,
    Slots,
    Settings,
    Schema,
    Publications,
    Subscriptions,
    Wait,
    HandOver,
    Verify,
    CleanUp,
    Rollback,
}

impl Stage {
    pub fn label(self) -> &'static str {
        match self {
            Self::Check => "Check",
            Self::Slots | Self::Settings | Self::Schema | Self::Publications | Self::Subscriptions => "Change",
            Self::Wait => "Wait",
            Self::HandOver => "Hand over",
            Self::Verify => "Verify",
            Self::CleanUp => "Clean up",
            Self::Rollback => "Undo",
        }
    }
}

impl Purpose {
    pub fn heading(self) -> &'static str {
        match self {
            Self::NewServers => "Set-up for new servers",
            Self::LiveChange => "Runbook for live servers",
            Self::Upgrade => "Runbook for an upgrade",
        }
    }

    pub fn how_to_run(self) -> &'static str {
        match self {
            Self::NewServers => "Run each step on the server that it names.",
            Self::LiveChange | Self::Upgrade => {
                "Run each step as a file of its own, with psql -X -f, on the server that it names and in the \
                 replicated database. Do not paste it at a psql prompt, where it would continue after an error. When a \
                 step finishes, the next may start. A step that stops with an error says why, and can be run again."
            }
        }
    }
}

impl Step {
    pub const NO_RETURN: &str =
        "This is the point of no return: once this step has finished, the runbook cannot be undone.";

    /// Such as `03-db1.sql`, or `back-11-db2.sql` for one that undoes.
    pub fn file_name(&self) -> String {
        let server: String = self.server.chars().take(60).map(|c| if c.is_alphanumeric() { c } else { '_' }).collect();
        format!("{}{:02}-{server}.sql", if self.stage == Stage::Rollback { "back-" } else { "" }, self.number)
    }

    /// Its instruction, how long it should take, and whether it can be undone.
    pub fn description(&self) -> String {
        let notes = self.expectation().into_iter().chain(self.is_point_of_no_return.then(|| Self::NO_RETURN.into()));
        notes.fold(self.instruction.clone(), |text, note| text + " " + &note)
    }

    /// How long it should take, in a sentence.
    pub fn expectation(&self) -> Option<String> {
        self.wait.map(|Wait { duration_s, retained_wal_bytes }| {
            let (duration, size) = (show_duration(duration_s.ceil()), show_size(retained_wal_bytes));
            format!(
                "The model predicts that it takes about {duration}, and that slots keep up to {size} of WAL meanwhile."
            )
        })
    }
}

impl Plan {
    pub const WAY_BACK: &str =
        "To undo the runbook before the point of no return, run all of these steps in order, however far you got.";

    pub fn empty(purpose: Purpose, scenario: &Scenario, warnings: impl IntoIterator<Item = String>) -> Self {
        let warnings = warnings.into_iter().map(|warning| printable(&warning)).collect();
        Self { title: printable(scenario.title()), purpose, warnings, steps: Vec::new() }
    }

    pub fn push(&mut self, server: &str, stage: Stage, instruction: &str, sql: String) -> &mut Step {
        self.steps.push_mut(Step {
            number: self.steps.len() + 1,
            server: server.to_owned(),
            stage,
            instruction: printable(instruction),
            needs_restart: false,
            is_point_of_no_return: false,
            wait: None,
            sql,
        })
    }

    /// One script of the steps that `keep` accepts, which keep their numbers.
    pub fn script(&self, keep: impl Fn(&Step) -> bool) -> String {
        let mut script = comment(&format!("{}: {}", self.purpose.heading(), self.title));
        script += &comment(self.purpose.how_to_run());
        for warning in &self.warnings {
            script += &format!("--\n{}", comment(&format!("Warning: {warning}")));
        }
        let mut has_gone_forward = false;
        for step in self.steps.iter().filter(|step| keep(step)) {
            if std::mem::replace(&mut has_gone_forward, step.stage != Stage::Rollback) && step.stage == Stage::Rollback
            {
                // Whoever runs the whole file must not go straight on to undo it.
                script += &format!("\n\\quit\n\n{}", comment(&format!("The way back. {}", Self::WAY_BACK)));
            }
            let heading = format!("Step {}, on {}. {}", step.number, printable(&step.server), step.description());
            script += &format!("\n{}{}", comment(&heading), step.sql);
        }
        script
    }
}

fn comment(text: &str) -> String {
    const WIDTH: usize = 116;
    let mut lines = vec!["--".to_owned()];
    for word in text.split_whitespace() {
        match lines.last_mut() {
            // No line may begin as a directive does.
            Some(line) if line.len() + word.len() < WIDTH || word.starts_with("pghorizon") => {
                *line += &format!(" {word}")
            }
            _ => lines.push(format!("-- {word}")),
        }
    }
    lines.join("\n") + "\n"
}

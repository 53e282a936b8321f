//! What can be done to a part during a run, as the values that [`Scenario::add_event`] takes.

use crate::units::spell_duration;
use crate::{Kind, Scenario, Section, Value, path, quote};

/// Enough to keep apply busy for longer than a chart's pixel.
const BIG_TRANSACTION_ROWS: u32 = 5_000_000;

impl Scenario {
    /// The values that an action such as `crash` starts with; `None` where it cannot be done to that part.
    pub fn action_values(&self, action: &str, section: Section, name: &str) -> Option<Vec<(String, String)>> {
        let fields = || Section::Event.fields().iter().filter(|field| field.group() == Some(action));
        let subject =
            fields().find(|field| matches!(field.kind, Kind::Reference(sections) if sections.contains(&section)))?;
        let amounts = fields().filter(|field| field.required && field.quantity().is_some()).map(|field| {
            let amount = match field.name() {
                // A tenth of the run shows on the charts and leaves time to recover.
                "for" => spell_duration((self.model().duration_s / 10.0).ceil()),
                _ => BIG_TRANSACTION_ROWS.to_string(),
            };
            (field.key.to_owned(), amount)
        });
        Some([(subject.key.to_owned(), quote(name))].into_iter().chain(amounts).collect())
    }

    /// Whether a part is running at a time, and the values that stop it if so and start it again if not.
    ///
    /// A workload is stopped by having no clients, and starts again with those that it began with.
    pub fn toggle_values(&self, section: Section, name: &str, t_s: f64) -> Option<(bool, Vec<(String, String)>)> {
        let key = match section {
            Section::Subscription => "enabled",
            Section::Standby => "connected",
            Section::Workload => "clients",
            _ => return None,
        };
        let path = path::join(&[section.key(), name, key]);
        let (is_running, value) = match self.get_at(&path, t_s)? {
            Value::Bool(is_on) => (is_on, (!is_on).to_string()),
            Value::Number(0.0) => (false, self.get(&path)?.number()?.max(1.0).to_string()),
            _ => (true, "0".to_owned()),
        };
        Some((is_running, vec![(format!("set.{path}"), value)]))
    }
}

//! The fields at the top of a file.

use super::row::{assumed, choice, profile, seconds, text};
use super::{Assumed, Field, Text, UnsetLimits, keys};

keys! {
    fn fields() -> Field;
    TITLE: Text = "title" => text("The scenario's name.").main();
    DESCRIPTION: Text = "description" => text("A sentence or two about the scenario.");
    DURATION: f64 = "duration" => seconds(1.0, "The length of time to simulate.").required().main();
    MACHINE: Text = "machine" =>
        profile("The machine profile of every host: its cores, and the cost of each operation.").main();
    LIMITS: UnsetLimits = "limits" =>
        choice("Whether worker and slot limits that are not set are raised as needed, or keep PostgreSQL's defaults.")
        .default("raise").main();
    ASSUMED: Vec<Assumed> = "assumed" => assumed(&["machine", "health"]);
}

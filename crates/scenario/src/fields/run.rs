//! The fields at the top of a file.

use super::row::{assumed, choice, profile, seconds, text};
use super::{Assumed, Field, Text, UnsetLimits, keys};

keys! {
    fn fields() -> Field;
    TITLE: Text = "title" => text("What the scenario is called.").main();
    DESCRIPTION: Text = "description" => text("A sentence or two about it.");
    DURATION: f64 = "duration" => seconds(1.0, "How long the run lasts.").required().main();
    MACHINE: Text = "machine" => profile("The profile of every host: what things cost on it.").main();
    LIMITS: UnsetLimits = "limits" =>
        choice("Whether unset worker, slot and sender limits grow as needed or keep PostgreSQL's defaults.")
        .default("raise").main();
    ASSUMED: Vec<Assumed> = "assumed" => assumed(&["machine", "health"]);
}

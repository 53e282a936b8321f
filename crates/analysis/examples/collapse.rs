//! Runs a scenario, says what happens and why, and tries what would help.
//!
//! ```text
//! cargo run -p pghorizon-analysis --example collapse [FILE]
//! ```

use pghorizon_analysis::{Report, Verdict, remedies};
use pghorizon_scenario::{Scenario, presets};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // A scenario is the text of a TOML file. `with` gives a changed copy, as `--set` does.
    let scenario = match std::env::args().nth(1) {
        Some(file) => Scenario::parse(&std::fs::read_to_string(file)?)?,
        None => presets::find("collapse").ok_or("no such preset")?.scenario().with("duration", "5min")?,
    };
    let report = Report::new(&scenario, None)?;

    // Figures have the paths that they have in the JSON. `report.values(path)` gives a series.
    for (output, figure) in report.summary().into_iter().filter(|(output, _)| output.path.ends_with(".mean_tps")) {
        println!("{output} = {}", output.unit.say(figure));
    }

    let verdict = Verdict::last(&report);
    println!("\n{}: {}", verdict.state.label(), verdict.headline);
    for cause in &verdict.causes {
        println!("  {:>12}  {}", cause.figure, cause.text);
    }
    for warning in &verdict.warnings {
        println!("  ! {}", warning.text);
    }
    for remedy in remedies(&report) {
        println!("\n{}\n  {}\n  {}", remedy.title, remedy.gain, remedy.price);
    }
    Ok(())
}

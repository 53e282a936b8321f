//! Fits the machine profiles and writes them into the scenario crate. `cargo xtask fit` runs it.

use std::path::Path;

use pghorizon_evidence::{fit_profiles, studies};
use pghorizon_scenario::machine::to_toml;

fn main() -> std::io::Result<()> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../scenario/profiles");
    for (name, machine) in fit_profiles(studies()) {
        let text = to_toml(&machine);
        println!("# {name}\n{text}");
        std::fs::write(folder.join(format!("{name}.toml")), text)?;
    }
    Ok(())
}

//! Fits the machine profiles and the studies' unknowns, and writes them into the source tree. `cargo xtask fit` runs it.

use std::fs;
use std::path::Path;

use pghorizon_evidence::{Fit, studies};
use pghorizon_scenario::machine::to_toml;

fn main() -> std::io::Result<()> {
    let fit = Fit::new(studies());
    let profiles = fit.profiles.iter().map(|(name, machine)| (format!("scenario/profiles/{name}"), to_toml(machine)));
    for (file, text) in profiles.chain([
        ("scenario/profiles/spreads".to_owned(), fit.spreads_toml()),
        ("evidence/data/unknowns".to_owned(), fit.unknowns_toml()),
    ]) {
        println!("crates/{file}.toml\n{text}");
        fs::write(Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../{file}.toml")), text)?;
    }
    Ok(())
}

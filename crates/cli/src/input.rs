//! Reading what the user names: files in any common encoding, presets, and `--set`.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use pghorizon_scenario::limits::{self, Limit};
use pghorizon_scenario::{Problem, Problems, Scenario, decode_text, link, path};

use crate::catalog;
use crate::rejection::Rejection;

/// The scenario that a command works on.
#[derive(clap::Args)]
pub struct ScenarioArgs {
    /// A scenario file, a preset's name, a share link, or - for standard input
    #[arg(value_name = "FILE|PRESET")]
    pub scenario: PathBuf,

    /// Override a value of the scenario, such as workload.orders.clients=7; may be repeated
    #[arg(long, value_name = "PATH=VALUE")]
    pub set: Vec<String>,
}

impl ScenarioArgs {
    /// The scenario with every `--set` applied. Its notes go to standard error.
    pub fn load(&self) -> Result<Scenario> {
        let file = scenario(&self.scenario)?;
        let changed = with_sets(&file, &self.set)?;
        for note in changed.notes() {
            // A --set may have moved the lines.
            let line = file.notes().iter().find(|old| old.path == note.path).and_then(|old| old.line);
            crate::output::note(&Problem { line, ..note.clone() }.to_string());
        }
        Ok(changed)
    }
}

/// The scenario in a file, a preset or a share link. A file of that name comes first.
pub fn scenario(source: &Path) -> Result<Scenario> {
    let name = source.to_string_lossy();
    if name != "-" && (!source.exists() || source.is_dir()) {
        if let Some(preset) = catalog::find(&name) {
            return Ok(preset);
        }
        if let Some(packed) = packed_in(&name) {
            return Ok(link::decode(packed).map_err(|problems| Rejection::new("link", "", problems))?);
        }
        if !source.is_dir() {
            bail!("there is no file or preset named `{name}`; {}", catalog::suggest(&name));
        }
    }
    let text = text_within(source, limits::FILE_BYTES)?;
    Ok(Scenario::parse(&text).map_err(|problems| Rejection::new(&label(source), &text, problems))?)
}

/// The text of a file, or of standard input for `-`, whatever its encoding and line ends.
pub fn text(source: &Path) -> Result<String> {
    text_within(source, limits::PASTE_BYTES)
}

/// As [`text`], under a limit of the caller's. No more than that is ever read.
pub fn text_within(source: &Path, limit: Limit) -> Result<String> {
    let context = || format!("cannot read {}", label(source));
    if source.is_dir() {
        bail!("{}: it is a folder", context());
    }
    let reader: Box<dyn Read> = match source.to_str() {
        Some("-") => Box::new(std::io::stdin()),
        _ => Box::new(File::open(source).with_context(context)?),
    };
    // UTF-16 with Windows line ends takes up to four bytes for one.
    let most = limit.max * 4 + 2;
    let mut bytes = Vec::new();
    reader.take(most as u64 + 1).read_to_end(&mut bytes).with_context(context)?;
    let text = if bytes.len() > most { Err(limit.passed()) } else { decode_text(&bytes) };
    text.and_then(|text| limit.check(text.len()).map(|()| text)).with_context(context)
}

/// What to call an input in a message.
pub fn label(source: &Path) -> String {
    if source == Path::new("-") { "standard input".to_owned() } else { source.display().to_string() }
}

fn with_sets(scenario: &Scenario, sets: &[String]) -> Result<Scenario, Rejection> {
    if sets.is_empty() {
        return Ok(scenario.clone());
    }
    let mut problems = Vec::new();
    let pairs = sets.iter().filter_map(|set| path::split_assignment(set).map_err(|it| problems.push(it)).ok());
    match scenario.with_all(pairs.collect::<Vec<_>>()) {
        Ok(changed) if problems.is_empty() => return Ok(changed),
        Ok(_) => {}
        Err(more) => problems.extend(more.0),
    }
    Err(Rejection::new("--set", "", Problems(problems)))
}

/// The packed scenario in a link to the page.
fn packed_in(url: &str) -> Option<&str> {
    let (_, fragment) = url.split_once('#')?;
    fragment.split(['?', '&']).find_map(|pair| pair.strip_prefix("scenario="))
}

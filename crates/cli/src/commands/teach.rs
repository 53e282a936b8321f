//! `pghorizon teach`

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow};
use pghorizon_analysis::{Progress, finish};
use pghorizon_course::{DRILLS, HOUR, Material, NAMES, built_in_text, check};
use pghorizon_scenario::{Problems, limits};

use crate::input;
use crate::output::{self, Destination, Text, style};
use crate::rejection::Rejection;

/// For trainers: check a lesson or drill file, or make a printable handout with answers
#[derive(clap::Args)]
#[command(after_help = "Examples:
  pghorizon teach list
  pghorizon teach print slow-checkout -o mine.toml
  pghorizon teach check mine.toml
  pghorizon teach handout --hour -o class.html
  pghorizon teach handout slots mine.toml --seed 7 -o class.html")]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// List the built-in lessons and drills
    List,
    /// Print a built-in lesson or drill, as a file to start from
    Print {
        /// The name of the lesson or drill
        name: String,
        #[command(flatten)]
        destination: Destination,
    },
    /// Run every step of a lesson, or a drill with 20 seeds, and report all problems. The exit status is 1 if there are any
    Check {
        /// Files, built-in names, or - for standard input
        #[arg(required = true)]
        files: Vec<PathBuf>,
    },
    /// Write one HTML file that prints well: the questions, and then the answers
    Handout {
        /// Files, built-in names, or - for standard input
        #[arg(required_unless_present = "hour")]
        files: Vec<PathBuf>,
        /// Begin with the lessons of the one-hour class
        #[arg(long)]
        hour: bool,
        /// The seed that chooses each drill's case, as in the drill's link
        #[arg(long, default_value_t = 1)]
        seed: u64,
        #[command(flatten)]
        destination: Destination,
    },
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        match self.command {
            Command::List => list()?.print()?,
            Command::Print { name, destination } => destination.write(built_in(&name)?)?,
            Command::Check { files } => {
                let sound = files.iter().map(|file| is_sound(file)).collect::<Result<Vec<_>>>()?;
                return Ok(output::verdict(!sound.contains(&false)));
            }
            Command::Handout { files, hour, seed, destination } => {
                let path = HOUR.iter().filter(|_| hour).map(|name| Ok(Material::parse(&built_in(name)?)?));
                let materials = path.chain(files.iter().map(|file| load(file))).collect::<Result<Vec<_>>>()?;
                let handout = finish(pghorizon_handout::handout(&materials, seed, Progress::default()));
                destination.write(handout.map_err(|why| anyhow!(why))?)?;
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn built_in(name: &str) -> Result<String> {
    let unknown =
        || format!("there is no file, lesson or drill named `{name}`; `pghorizon teach list` shows the names");
    built_in_text(name).map(str::to_owned).with_context(unknown)
}

/// A file of that name comes first.
fn text(source: &Path) -> Result<String> {
    match source == Path::new("-") || source.exists() {
        true => input::text_within(source, limits::LESSON_BYTES),
        false => built_in(&source.to_string_lossy()),
    }
}

/// A handout is made only of a sound file, since its answers would otherwise be wrong.
fn load(source: &Path) -> Result<Material> {
    let text = text(source)?;
    let problems = finish(check(&text, Progress::default()));
    let material = if problems.is_empty() { Material::parse(&text) } else { Err(Problems(problems)) };
    Ok(material.map_err(|problems| Rejection::new(&input::label(source), &text, problems))?)
}

fn is_sound(source: &Path) -> Result<bool> {
    let loaded = match load(source) {
        Ok(material) => Ok(material),
        Err(error) => Err(error.downcast::<Rejection>()?),
    };
    match &loaded {
        Ok(material) => Text::default()
            .styled(style::GOOD, "ok: ")
            .plain(&format!("{}: {}\n", input::label(source), material.assurance()))
            .print()?,
        Err(rejection) => rejection.report().print()?,
    }
    Ok(loaded.is_ok())
}

fn list() -> Result<Text> {
    let mut text = Text::default();
    for (heading, names) in [("Lessons (* is in the one-hour class)\n", NAMES), ("\nDrills\n", DRILLS)] {
        text.styled(style::BOLD, heading);
        for name in names {
            let mark = if HOUR.contains(name) { '*' } else { ' ' };
            text.plain(&format!("{mark} {name:20}{}\n", Material::parse(&built_in(name)?)?.title()));
        }
    }
    Ok(text)
}

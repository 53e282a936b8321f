//! An installation of PostgreSQL.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

const PROGRAMS: [&str; 6] = ["initdb", "postgres", "psql", "pg_isready", "pgbench", "pg_basebackup"];
const OLDEST: u32 = 18;

#[derive(Clone, Debug)]
pub struct Postgres {
    pub bin: PathBuf,
    /// Such as `PostgreSQL 18.6`.
    pub banner: String,
    pub version: u32,
    /// The user and group to run as. PostgreSQL refuses to run as root.
    pub(crate) owner: Option<(u32, u32)>,
}

impl Postgres {
    /// In `bin`, or else the folder in `PGHORIZON_PG_BIN`, on `PATH`, or where Debian puts it.
    pub fn find(bin: Option<&Path>) -> Result<Self> {
        let named = bin.map(Path::to_owned).or_else(|| std::env::var_os("PGHORIZON_PG_BIN").map(PathBuf::from));
        let bin = named
            .or_else(installed)
            .context("cannot find PostgreSQL; name its bin folder with --pg-bin or PGHORIZON_PG_BIN")?;
        let found = Self::at(&bin)?;
        ensure!(
            found.version >= OLDEST,
            "{} holds {}, and measure needs {OLDEST} or later; name another with --pg-bin",
            found.bin.display(),
            found.banner
        );
        Ok(found)
    }

    /// Of any version.
    pub fn at(bin: &Path) -> Result<Self> {
        for program in PROGRAMS {
            ensure!(
                bin.join(program).is_file(),
                "there is no {program} in {}; name PostgreSQL's bin folder",
                bin.display()
            );
        }
        let bin = bin.canonicalize()?;
        let answer =
            output(Command::new(bin.join("postgres")).arg("--version")).context("`postgres --version` failed")?;
        let release = answer.split_whitespace().nth(2).unwrap_or_default();
        let version =
            release.split(|c: char| !c.is_ascii_digit()).next().and_then(|major| major.parse().ok()).unwrap_or(0);
        Ok(Self { bin, banner: format!("PostgreSQL {release}"), version, owner: owner()? })
    }
}

fn installed() -> Option<PathBuf> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let debian = (OLDEST..30).rev().map(|version| PathBuf::from(format!("/usr/lib/postgresql/{version}/bin")));
    let initdb =
        std::env::split_paths(&path).chain(debian).find_map(|folder| folder.join("initdb").canonicalize().ok())?;
    initdb.parent().map(Path::to_owned)
}

fn owner() -> Result<Option<(u32, u32)>> {
    let id = |flag, user| output(Command::new("id").args([flag, user]))?.parse().ok();
    let unprivileged = || ["postgres", "nobody"].into_iter().find_map(|user| id("-u", user).zip(id("-g", user)));
    let is_root = rustix::process::geteuid().is_root();
    is_root
        .then(|| unprivileged().context("PostgreSQL cannot run as root, and there is no user postgres or nobody"))
        .transpose()
}

fn output(command: &mut Command) -> Option<String> {
    let output = command.output().ok().filter(|output| output.status.success())?;
    Some(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

//! Finding and running other programs.

use std::env;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

/// The top of the checkout.
pub fn root() -> PathBuf {
    // Read when run, since a copied `target` folder may hold a binary that was built elsewhere.
    let manifest = env::var_os("CARGO_MANIFEST_DIR").unwrap_or_else(|| env!("CARGO_MANIFEST_DIR").into());
    Path::new(&manifest).ancestors().nth(2).expect("xtask lies in crates/").to_owned()
}

/// Where cargo builds.
pub fn target() -> PathBuf {
    root().join(env::var_os("CARGO_TARGET_DIR").unwrap_or_else(|| "target".into()))
}

/// A command that runs at the top of the checkout.
pub fn command(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    command.current_dir(root());
    command
}

pub fn which(program: &str) -> Option<PathBuf> {
    let file = format!("{program}{}", env::consts::EXE_SUFFIX);
    env::split_paths(&env::var_os("PATH")?).map(|folder| folder.join(&file)).find(|path| path.is_file())
}

/// PATH, with `folders` searched first.
pub fn path_with(folders: impl IntoIterator<Item = PathBuf>) -> OsString {
    let inherited = env::var_os("PATH").unwrap_or_default();
    env::join_paths(folders.into_iter().chain(env::split_paths(&inherited))).unwrap_or(inherited.clone())
}

pub fn is_root() -> bool {
    command("id").arg("-u").read().is_ok_and(|id| id == "0")
}

pub trait Run {
    /// Shows the command, runs it and fails if it does.
    fn run(&mut self) -> Result<()>;

    /// What it prints, trimmed.
    fn read(&mut self) -> Result<String>;

    /// Whether it succeeds in time. It is ended if not.
    fn succeeds_within(&mut self, limit: Duration) -> bool;
}

impl Run for Command {
    fn run(&mut self) -> Result<()> {
        eprintln!("$ {}", shown(self));
        let status = self.status().with_context(|| format!("could not start `{}`", shown(self)))?;
        ensure!(status.success(), "`{}` failed", shown(self));
        Ok(())
    }

    fn read(&mut self) -> Result<String> {
        let output = self.output().with_context(|| format!("could not start `{}`", shown(self)))?;
        ensure!(output.status.success(), "`{}` failed: {}", shown(self), String::from_utf8_lossy(&output.stderr));
        Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
    }

    fn succeeds_within(&mut self, limit: Duration) -> bool {
        eprintln!("$ {}", shown(self));
        let Ok(mut child) = self.stdin(Stdio::null()).spawn() else { return false };
        let deadline = Instant::now() + limit;
        while Instant::now() < deadline {
            if let Ok(Some(status)) = child.try_wait() {
                return status.success();
            }
            std::thread::sleep(Duration::from_millis(200));
        }
        let _ = child.kill().and_then(|()| child.wait());
        false
    }
}

fn shown(command: &Command) -> String {
    let words: Vec<_> = [command.get_program()].into_iter().chain(command.get_args()).collect();
    words.join(OsStr::new(" ")).to_string_lossy().into_owned()
}

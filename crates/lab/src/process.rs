//! Child processes that cannot outlive their owner, and waits that a signal ends.

use std::fs::{self, File};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail};
use rustix::process::{Pid, Signal, kill_process_group};
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};

pub(crate) const TICK: Duration = Duration::from_millis(20);
/// How long a server may take to start or answer, on a machine that is very busy.
pub(crate) const PATIENCE: Duration = Duration::from_secs(120);

static SIGNAL: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);

/// The error of whatever was waiting when a signal came.
#[derive(Debug)]
pub struct Interrupted {
    pub signal: u8,
}

impl std::fmt::Display for Interrupted {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("interrupted")
    }
}

impl std::error::Error for Interrupted {}

/// From now on Ctrl-C and its like end waits with [`Interrupted`], instead of ending the program.
pub fn catch_signals() -> Result<()> {
    for signal in [SIGHUP, SIGINT, SIGQUIT, SIGTERM] {
        signal_hook::flag::register_usize(signal, Arc::clone(&SIGNAL), signal as usize)?;
    }
    Ok(())
}

pub(crate) fn check_signal() -> Result<()> {
    match SIGNAL.load(Ordering::Relaxed) {
        0 => Ok(()),
        signal => Err(Interrupted { signal: signal as u8 }.into()),
    }
}

pub(crate) fn sleep(time: Duration) -> Result<()> {
    let end = Instant::now() + time;
    while let Some(left) = end.checked_duration_since(Instant::now()) {
        check_signal()?;
        std::thread::sleep(left.min(TICK));
    }
    check_signal()
}

pub(crate) fn wait_until(what: &str, mut holds: impl FnMut() -> Result<bool>) -> Result<()> {
    let start = Instant::now();
    while !holds()? {
        if start.elapsed() > PATIENCE {
            bail!("gave up waiting for {what} after {} s", PATIENCE.as_secs());
        }
        sleep(2 * TICK)?;
    }
    Ok(())
}

/// A program in a process group of its own, which the terminal's Ctrl-C does not reach.
pub(crate) struct Process {
    pub child: Child,
    name: String,
    log: PathBuf,
    /// What makes it stop at once and take its own children with it.
    stop: Signal,
}

impl Process {
    /// Its standard error goes to `log`.
    pub(crate) fn spawn(command: &mut Command, log: PathBuf, stop: Signal) -> Result<Self> {
        check_signal()?;
        let name = Path::new(command.get_program()).display().to_string();
        let child = command.process_group(0).stderr(File::create(&log)?).spawn();
        Ok(Self { child: child.with_context(|| format!("cannot run {name}"))?, name, log, stop })
    }

    pub(crate) fn silent(command: &mut Command, log: PathBuf, stop: Signal) -> Result<Self> {
        Self::spawn(command.stdin(Stdio::null()).stdout(Stdio::null()), log, stop)
    }

    pub(crate) fn log(&self) -> String {
        String::from_utf8_lossy(&fs::read(&self.log).unwrap_or_default()).into_owned()
    }

    /// With the end of what it wrote.
    pub(crate) fn failure(&self) -> anyhow::Error {
        let log = self.log();
        let lines: Vec<&str> = log.lines().collect();
        anyhow!("{} failed:\n{}", self.name, lines[lines.len().saturating_sub(6)..].join("\n"))
    }

    pub(crate) fn check_running(&mut self) -> Result<()> {
        if self.child.try_wait()?.is_some() { Err(self.failure()) } else { Ok(()) }
    }

    pub(crate) fn finish(mut self) -> Result<()> {
        loop {
            match self.child.try_wait()?.as_ref().map(ExitStatus::success) {
                Some(true) => return Ok(()),
                Some(false) => return Err(self.failure()),
                None => sleep(TICK)?,
            }
        }
    }

    pub(crate) fn end(&mut self, signal: Signal) {
        // Once it has been waited for, its number may be another process's.
        if let Ok(None) = self.child.try_wait() {
            _ = kill_process_group(Pid::from_child(&self.child), signal);
            _ = self.child.wait();
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.end(self.stop);
    }
}

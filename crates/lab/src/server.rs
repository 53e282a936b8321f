//! Throwaway servers, and sessions on them.

use std::cell::Cell;
use std::fs::{self, Permissions};
use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::{PermissionsExt, chown};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};

use anyhow::{Context, Result, ensure};
use pghorizon_paste::export::{Setting, literal};
use rustix::process::Signal;
use tempfile::TempDir;

use crate::Postgres;
use crate::process::{Process, TICK, check_signal, wait_until};

/// What `sun_path` leaves for the folder, after a server's own name and its socket's.
const MAX_FOLDER_BYTES: usize = 75;
const END_OF_RESULT: &str = "pghorizon-end-of-result";

/// A private temporary folder. Servers borrow it, so they stop before it goes.
pub struct Workspace<'a> {
    postgres: &'a Postgres,
    folder: TempDir,
    names: Cell<usize>,
}

pub struct Server<'a> {
    workspace: &'a Workspace<'a>,
    /// Its data, and its socket.
    folder: PathBuf,
    process: Process,
}

/// psql, kept open.
pub struct Session {
    process: Process,
    lines: Receiver<String>,
}

impl<'a> Workspace<'a> {
    pub fn new(postgres: &'a Postgres) -> Result<Self> {
        let folder = tempfile::Builder::new().prefix("pghorizon-").permissions(Permissions::from_mode(0o700)).tempdir();
        let folder = folder.context("cannot make a temporary folder")?;
        let path = folder
            .path()
            .to_str()
            .filter(|path| path.len() <= MAX_FOLDER_BYTES && !path.contains([',', '\'', '"', '\\']));
        ensure!(
            path.is_some(),
            "the path {} is too long for a Unix socket, or has special characters; set TMPDIR to a short, plain path",
            folder.path().display()
        );
        if let Some((user, group)) = postgres.owner {
            chown(folder.path(), Some(user), Some(group))?;
        }
        Ok(Self { postgres, folder, names: Cell::new(0) })
    }

    /// A path in the folder that nothing has yet.
    pub(crate) fn fresh(&self, stem: &str) -> PathBuf {
        self.folder.path().join(format!("{stem}{}", self.names.replace(self.names.get() + 1)))
    }

    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(self.postgres.bin.join(program));
        let kept = ["PATH", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH"].map(|name| Some((name, std::env::var_os(name)?)));
        command.env_clear().envs(kept.into_iter().flatten()).current_dir(self.folder.path());
        command.envs([
            ("LC_ALL", "C"),
            ("PGUSER", "postgres"),
            ("PGDATABASE", "postgres"),
            ("PGCLIENTENCODING", "UTF8"),
        ]);
        if let Some((user, group)) = self.postgres.owner {
            command.uid(user).gid(group);
        }
        command
    }

    pub(crate) fn spawn(&self, command: &mut Command) -> Result<Process> {
        let spawned = Process::silent(command, self.fresh("log"), Signal::TERM);
        if self.postgres.owner.is_some() {
            spawned
                .context("when run as root, the postgres user must have access to PostgreSQL's binaries and to TMPDIR")
        } else {
            spawned
        }
    }

    /// A new primary.
    pub fn start(&'a self, settings: &[Setting]) -> Result<Server<'a>> {
        let folder = self.fresh("server");
        let options = ["--username=postgres", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync"];
        self.spawn(self.command("initdb").args(options).arg(&folder))?.finish()?;
        Server::start(self, folder, settings)
    }
}

impl<'a> Server<'a> {
    fn start(workspace: &'a Workspace, folder: PathBuf, settings: &[Setting]) -> Result<Self> {
        let lines = settings.iter().map(|(name, value)| format!("{name} = '{}'\n", value.replace('\'', "''")));
        fs::write(folder.join("postgresql.auto.conf"), lines.collect::<String>())?;
        Ok(Self { process: Self::launch(workspace, &folder)?, workspace, folder })
    }

    fn launch(workspace: &Workspace, folder: &Path) -> Result<Process> {
        let mut postgres = workspace.command("postgres");
        postgres.arg("-D").arg(folder).arg("-k").arg(folder).args(["-c", "listen_addresses="]);
        // An immediate shutdown, after which the postmaster still waits for its children.
        let mut process = Process::silent(&mut postgres, workspace.fresh("log"), Signal::QUIT)?;
        wait_until("a server to start", || {
            process.check_running()?;
            Ok(workspace.command("pg_isready").env("PGHOST", folder).output()?.status.success())
        })?;
        Ok(process)
    }

    pub fn restart(&mut self) -> Result<()> {
        self.process.end(Signal::INT);
        self.process = Self::launch(self.workspace, &self.folder)?;
        Ok(())
    }

    /// A new standby of this server. Its settings must say how it connects.
    pub(crate) fn start_standby(&self, settings: &[Setting]) -> Result<Self> {
        let folder = self.workspace.fresh("server");
        let options = ["--checkpoint=fast", "--no-sync", "--write-recovery-conf", "--pgdata"];
        self.workspace.spawn(self.client("pg_basebackup").args(options).arg(&folder))?.finish()?;
        fs::remove_file(folder.join(".s.PGSQL.5432.lock"))?;
        Self::start(self.workspace, folder, settings)
    }

    pub fn connection(&self) -> String {
        connection(&self.folder)
    }

    /// All that it has logged since it started.
    pub fn log(&self) -> String {
        self.process.log()
    }

    pub(crate) fn folder(&self) -> &Path {
        &self.folder
    }

    /// One of PostgreSQL's programs, set to connect to this server.
    pub fn client(&self, program: &str) -> Command {
        let mut command = self.workspace.command(program);
        command.env("PGHOST", &self.folder);
        command
    }

    pub fn session(&self) -> Result<Session> {
        let mut psql = self.client("psql");
        psql.args(["--no-psqlrc", "--quiet", "--no-align", "--tuples-only", "--set=ON_ERROR_STOP=1"]);
        psql.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process = Process::spawn(&mut psql, self.workspace.fresh("log"), Signal::KILL)?;
        let output = BufReader::new(process.child.stdout.take().context("psql has no output")?);
        let (sender, lines) = mpsc::channel();
        std::thread::spawn(move || output.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
        Ok(Session { process, lines })
    }
}

pub(crate) fn connection(socket_folder: &Path) -> String {
    format!("host='{}' user=postgres dbname=postgres", socket_folder.display())
}

impl Session {
    /// Runs statements, each with its semicolon, and returns the rows of them all. An error ends the session.
    pub fn run(&mut self, sql: &str) -> Result<Vec<String>> {
        self.send(&format!("{sql}\n\\echo {END_OF_RESULT}"))?;
        let mut rows = Vec::new();
        loop {
            check_signal()?;
            match self.lines.recv_timeout(TICK) {
                Ok(line) if line == END_OF_RESULT => return Ok(rows),
                Ok(line) => rows.push(line),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return Err(self.process.failure()),
            }
        }
    }

    /// Waits until an SQL condition is true.
    pub fn wait_for(&mut self, what: &str, condition: &str) -> Result<()> {
        wait_until(what, || Ok(self.run(&format!("SELECT {condition};"))? == ["t"]))
    }

    /// Changes settings of the running server.
    pub(crate) fn reload(&mut self, settings: &[Setting]) -> Result<()> {
        let sql: String =
            settings.iter().map(|(name, value)| format!("ALTER SYSTEM SET {name} = {};\n", literal(value))).collect();
        self.run(&(sql + "SELECT pg_reload_conf();")).map(drop)
    }

    /// Does not wait.
    pub(crate) fn send(&mut self, sql: &str) -> Result<()> {
        let input = self.process.child.stdin.as_mut().context("psql has no input")?;
        writeln!(input, "{sql}").map_err(|_| self.process.failure())
    }
}

//! The programs that tasks need. Each is taken from the machine, then from the cache, and is otherwise installed.

use std::env;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use crate::browsers::Browser;
use crate::install::{from_conda, from_release, from_source, has, prebuilt_target};
use crate::shell::{Run, command, is_root, path_with, root, target, which};

pub const WASM: &str = "wasm32-unknown-unknown";
/// The standard library for wasm must match rustc exactly, and conda-forge has both at this version.
const CONDA_RUST: &str = "1.96.0";
const TRUNK: &str = "0.21.14";
const BINARYEN: &str = "121";
/// Binaryen 116 as a crate, for a machine with no conda.
const WASM_OPT_CRATE: &str = "0.116.1";
const OLDEST_BINARYEN: u32 = 116;
const TEST_RUNNER: &str = "wasm-bindgen-test-runner";
const WASM_SPLIT: &str = "0.2.4";
/// The major version, and the variable that names its bin folder.
type PostgresBuild = (&'static str, &'static str);
const POSTGRES: PostgresBuild = ("18", "PGHORIZON_PG_BIN");
const OLD_POSTGRES: PostgresBuild = ("15", "PGHORIZON_OLD_PG_BIN");
/// The oldest Node.js that eslint and Playwright accept.
const NODE: (u32, u32) = (20, 19);
/// rustup waits for ever where its server cannot be reached.
const RUSTUP_LIMIT: Duration = Duration::from_secs(45);

#[derive(Clone, Copy, Debug)]
pub enum Tool {
    WasmTarget,
    Trunk,
    WasmBindgen,
    WasmTestRunner,
    WasmSplit,
    WasmOpt,
    Node,
    Chromium,
    Firefox,
    Postgres,
    OldPostgres,
    Actionlint,
}

impl Tool {
    fn advice(self) -> String {
        match self {
            Self::WasmTarget => format!("Rust's wasm target: rustup target add {WASM}"),
            Self::Trunk => format!("Trunk: cargo install trunk --version {TRUNK}"),
            Self::WasmBindgen | Self::WasmTestRunner => {
                "wasm-bindgen-cli, at the version of wasm-bindgen in web/Cargo.toml".to_owned()
            }
            Self::WasmSplit => format!("cargo install wasm_split_cli_support@{WASM_SPLIT} --features build-binary"),
            Self::WasmOpt => "Binaryen's wasm-opt, on PATH".to_owned(),
            Self::Node => format!("Node.js {}.{} or later, with npm", NODE.0, NODE.1),
            Self::Chromium => "Chromium or Chrome and its driver, on PATH or named by CHROME and CHROMEDRIVER \
                               (Debian: apt-get install chromium chromium-driver)"
                .to_owned(),
            Self::Firefox => "Firefox and geckodriver, on PATH or named by FIREFOX and GECKODRIVER".to_owned(),
            Self::Postgres | Self::OldPostgres => {
                let (version, variable) = if matches!(self, Self::Postgres) { POSTGRES } else { OLD_POSTGRES };
                format!("PostgreSQL {version}, with its bin folder named by {variable}")
            }
            Self::Actionlint => "actionlint, on PATH".to_owned(),
        }
    }
}

/// The tools that were found, as the environment of the commands that use them.
#[derive(Default)]
pub struct Tools {
    /// Searched before PATH.
    folders: Vec<PathBuf>,
    /// A second Rust, for wasm alone, where the machine's own cannot get the target.
    wasm_rust: Option<PathBuf>,
    variables: Vec<(&'static str, PathBuf)>,
}

impl Tools {
    /// Finds or installs all of `needed`, or says in one message what is left to install.
    pub fn provide(needed: &[Tool]) -> Result<Self> {
        let cache = cache()?;
        fs::create_dir_all(&cache).with_context(|| format!("could not create {}", cache.display()))?;
        let mut tools = Self::default();
        let mut missing = String::new();
        for &tool in needed {
            if let Err(error) = tools.add(tool, &cache) {
                missing += &format!("\n  - {}\n    ({error:#})", tool.advice());
            }
        }
        ensure!(missing.is_empty(), "please install these, then run the command again:{missing}");
        Ok(tools)
    }

    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        self.command_before(None, program)
    }

    /// A command whose `cargo` can build for wasm.
    pub fn wasm_command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = self.command_before(self.wasm_rust.as_ref(), program);
        // A folder of its own, so that the two compilers never wait for or undo each other's work.
        command.env("CARGO_TARGET_DIR", target().join("wasm")).env_remove("CARGO");
        command
    }

    fn command_before(&self, first: Option<&PathBuf>, program: impl AsRef<OsStr>) -> Command {
        let mut command = command(program);
        command.env("PATH", path_with(first.into_iter().chain(&self.folders).cloned()));
        command.envs(self.variables.iter().cloned());
        command
    }

    fn add(&mut self, tool: Tool, cache: &Path) -> Result<()> {
        // Two checkouts, or two threads, may want the same tool at once.
        let lock = File::create(cache.join(format!("{tool:?}.lock")))?;
        lock.lock()?;
        match tool {
            Tool::WasmTarget => self.wasm_rust = wasm_rust(cache)?,
            Tool::Trunk => self.folders.extend(trunk(cache)?),
            Tool::WasmBindgen => {
                self.folders
                    .extend(wasm_bindgen(cache, "wasm-bindgen", |_| vec!["--locked", "--path", "crates/bindgen"])?);
            }
            Tool::WasmTestRunner => self.folders.extend(wasm_bindgen(cache, TEST_RUNNER, |version| {
                vec!["wasm-bindgen-cli", "--version", version, "--no-default-features", "--bin", TEST_RUNNER]
            })?),
            Tool::WasmSplit => {
                let package = ["wasm_split_cli_support", "--version", WASM_SPLIT, "--features", "build-binary"];
                let prefix = cache.join(format!("wasm-split-{WASM_SPLIT}"));
                self.folders.push(from_source(&prefix, "wasm-split-cli", &package, 1)?);
            }
            Tool::WasmOpt => self.folders.extend(wasm_opt(cache)?),
            Tool::Node => {
                self.folders.extend(node(cache)?);
                self.command("node").arg("web/packages.js").read()?;
            }
            Tool::Chromium => self.variables.extend(Browser::Chromium.provide(cache)?),
            Tool::Firefox => self.variables.extend(Browser::Firefox.provide(cache)?),
            Tool::Postgres => self.variables.push((POSTGRES.1, postgres(cache, POSTGRES)?)),
            Tool::OldPostgres => self.variables.push((OLD_POSTGRES.1, postgres(cache, OLD_POSTGRES)?)),
            Tool::Actionlint if which("actionlint").is_some() => {}
            Tool::Actionlint => {
                self.folders.push(from_conda(&cache.join("actionlint-1"), "actionlint", &["actionlint=1"])?)
            }
        }
        Ok(())
    }

    pub fn variable(&self, name: &str) -> Option<&Path> {
        self.variables.iter().find(|(known, _)| *known == name).map(|(_, path)| path.as_path())
    }
}

fn cache() -> Result<PathBuf> {
    let folder = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let shared = || folder("XDG_CACHE_HOME").or_else(|| Some(env::home_dir()?.join(".cache")));
    folder("PGHORIZON_CACHE").or_else(|| Some(shared()?.join("pghorizon"))).context("set PGHORIZON_CACHE to a folder")
}

fn reports(program: impl AsRef<OsStr>, version: &str) -> bool {
    command(program).arg("--version").read().is_ok_and(|line| line.contains(version))
}

fn wasm_rust(cache: &Path) -> Result<Option<PathBuf>> {
    let libraries = command("rustc").args(["--print", "target-libdir", "--target", WASM]).read()?;
    let prefix = cache.join(format!("rust-{CONDA_RUST}"));
    let rustup_adds_it = || command("rustup").args(["target", "add", WASM]).succeeds_within(RUSTUP_LIMIT);
    if Path::new(&libraries).is_dir() || (!has(&prefix, "rustc") && rustup_adds_it()) {
        return Ok(None);
    }
    from_conda(&prefix, "rustc", &[&format!("rust={CONDA_RUST}"), &format!("rust-std-{WASM}={CONDA_RUST}")]).map(Some)
}

fn trunk(cache: &Path) -> Result<Option<PathBuf>> {
    if reports("trunk", " 0.21.") {
        return Ok(None);
    }
    let prefix = cache.join(format!("trunk-{TRUNK}"));
    let url =
        format!("https://github.com/trunk-rs/trunk/releases/download/v{TRUNK}/trunk-{}.tar.gz", prebuilt_target());
    from_conda(&prefix, "trunk", &[&format!("trunk={TRUNK}")])
        .or_else(|_| from_release(&prefix, "trunk", &url, 0))
        .or_else(|_| from_source(&prefix, "trunk", &["--locked", &format!("trunk@{TRUNK}")], 0))
        .map(Some)
}

fn wasm_opt(cache: &Path) -> Result<Option<PathBuf>> {
    let version = command("wasm-opt").arg("--version").read().unwrap_or_default();
    if version.split(' ').nth(2).and_then(|number| number.parse().ok()) >= Some(OLDEST_BINARYEN) {
        return Ok(None);
    }
    let prefix = cache.join(format!("binaryen-{BINARYEN}"));
    from_conda(&prefix, "wasm-opt", &[&format!("binaryen={BINARYEN}")])
        .or_else(|_| from_source(&prefix, "wasm-opt", &["wasm-opt", "--version", WASM_OPT_CRATE], 1))
        .map(Some)
}

/// One of wasm-bindgen's programs, which must be of the crate's version. `source` says how to build it, given that version.
fn wasm_bindgen(cache: &Path, program: &str, source: fn(&str) -> Vec<&str>) -> Result<Option<PathBuf>> {
    let manifest = fs::read_to_string(root().join("web/Cargo.toml"))?;
    let pinned = manifest.lines().find_map(|line| line.strip_prefix("wasm-bindgen = \"=")?.strip_suffix('"'));
    let version = pinned.context("web/Cargo.toml does not pin wasm-bindgen")?;
    if reports(program, version) {
        return Ok(None);
    }
    let prefix = cache.join(format!("{program}-{version}"));
    let archive = format!("{version}/wasm-bindgen-{version}-{}.tar.gz", prebuilt_target());
    from_release(
        &prefix,
        program,
        &format!("https://github.com/wasm-bindgen/wasm-bindgen/releases/download/{archive}"),
        1,
    )
    .or_else(|_| from_source(&prefix, program, &source(version), 0))
    .map(Some)
}

fn node(cache: &Path) -> Result<Option<PathBuf>> {
    let version = command("node").arg("--version").read().unwrap_or_default();
    let mut numbers = version.trim_start_matches('v').split('.').map(|number| number.parse().unwrap_or(0));
    if (numbers.next().unwrap_or(0), numbers.next().unwrap_or(0)) >= NODE {
        return Ok(None);
    }
    from_conda(&cache.join("node-22"), "node", &["nodejs=22"]).map(Some)
}

fn postgres(cache: &Path, (version, variable): PostgresBuild) -> Result<PathBuf> {
    if let Some(named) = env::var_os(variable) {
        return Ok(named.into());
    }
    let on_path = which("initdb").and_then(|initdb| Some(initdb.canonicalize().ok()?.parent()?.to_owned()));
    let mut installed = on_path.into_iter().chain([format!("/usr/lib/postgresql/{version}/bin").into()]);
    if let Some(folder) = installed.find(|folder| reports(folder.join("postgres"), &format!(") {version}."))) {
        return Ok(folder);
    }
    // Under root the servers run as another user, who cannot enter root's home.
    let cache = if is_root() { Path::new("/var/cache/pghorizon") } else { cache };
    from_conda(&cache.join(format!("postgresql-{version}")), "postgres", &[&format!("postgresql={version}")])
}

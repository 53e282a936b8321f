//! The programs that tasks need. Each is taken from the machine, then from the cache, and is otherwise installed.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{env, iter};

use anyhow::{Context, Result, bail, ensure};

use crate::shell::{Run, command, is_root, root, target, which};

pub const WASM: &str = "wasm32-unknown-unknown";
/// The standard library for wasm must match rustc exactly, and conda-forge has both at this version.
const CONDA_RUST: &str = "1.96.0";
const TRUNK: &str = "0.21.14";
const BINARYEN: &str = "121";
/// Binaryen 116 as a crate, for a machine with no conda.
const WASM_OPT_CRATE: &str = "0.116.1";
const OLDEST_BINARYEN: u32 = 116;
const WASM_SPLIT: &str = "0.2.4";
/// The major version, and the variable that names its bin folder.
type PostgresBuild = (&'static str, &'static str);
const POSTGRES: PostgresBuild = ("18", "PGHORIZON_PG_BIN");
const OLD_POSTGRES: PostgresBuild = ("15", "PGHORIZON_OLD_PG_BIN");
/// The oldest Node.js that eslint and Playwright accept.
const NODE: (u32, u32) = (20, 19);
/// rustup waits for ever where its server cannot be reached.
const RUSTUP_LIMIT: Duration = Duration::from_secs(45);

#[derive(Clone, Copy)]
pub enum Tool {
    WasmTarget,
    Trunk,
    WasmBindgen,
    WasmSplit,
    WasmOpt,
    Node,
    Chromium,
    Postgres,
    OldPostgres,
    Actionlint,
}

impl Tool {
    fn advice(self) -> String {
        match self {
            Self::WasmTarget => format!("Rust's wasm target: rustup target add {WASM}"),
            Self::Trunk => format!("Trunk: cargo install trunk --version {TRUNK}"),
            Self::WasmBindgen => "wasm-bindgen-cli, at the version of wasm-bindgen in web/Cargo.toml".to_owned(),
            Self::WasmSplit => format!("cargo install wasm_split_cli_support@{WASM_SPLIT} --features build-binary"),
            Self::WasmOpt => "Binaryen's wasm-opt, on PATH".to_owned(),
            Self::Node => format!("Node.js {}.{} or later, with npm", NODE.0, NODE.1),
            Self::Chromium => "Chromium or Chrome and its driver, on PATH or named by CHROME and CHROMEDRIVER \
                               (Debian: apt-get install chromium chromium-driver)"
                .to_owned(),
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
        // Two checkouts may be set up at once.
        let lock = File::create(cache.join("lock"))?;
        lock.lock()?;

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
        let inherited = env::var_os("PATH").unwrap_or_default();
        let folders = first.into_iter().chain(&self.folders).cloned().chain(env::split_paths(&inherited));
        let mut command = command(program);
        command.env("PATH", env::join_paths(folders).unwrap_or(inherited.clone())).envs(self.variables.iter().cloned());
        command
    }

    fn add(&mut self, tool: Tool, cache: &Path) -> Result<()> {
        match tool {
            Tool::WasmTarget => self.wasm_rust = wasm_rust(cache)?,
            Tool::Trunk => self.folders.extend(trunk(cache)?),
            Tool::WasmBindgen => self.folders.extend(wasm_bindgen(cache)?),
            Tool::WasmSplit => {
                let package = ["wasm_split_cli_support", "--features", "build-binary"];
                let prefix = cache.join(format!("wasm-split-{WASM_SPLIT}"));
                self.folders.push(cargo_install(&prefix, "wasm-split-cli", &package, WASM_SPLIT)?);
            }
            Tool::WasmOpt => self.folders.extend(wasm_opt(cache)?),
            Tool::Node => {
                self.folders.extend(node(cache)?);
                self.install_npm_packages()?;
            }
            Tool::Chromium => self.variables.extend(iter::zip(["CHROME", "CHROMEDRIVER"], chromium()?)),
            Tool::Postgres => self.variables.push((POSTGRES.1, postgres(cache, POSTGRES)?)),
            Tool::OldPostgres => self.variables.push((OLD_POSTGRES.1, postgres(cache, OLD_POSTGRES)?)),
            Tool::Actionlint if which("actionlint").is_some() => {}
            Tool::Actionlint => self.folders.push(conda(&cache.join("actionlint-1"), "actionlint", &["actionlint=1"])?),
        }
        Ok(())
    }

    fn install_npm_packages(&self) -> Result<()> {
        let wanted = fs::read(root().join("package-lock.json"))?;
        let stamp = root().join("node_modules/.installed-lock");
        if fs::read(&stamp).ok().as_ref() != Some(&wanted) {
            let npm = if cfg!(windows) { "npm.cmd" } else { "npm" };
            self.command(npm).args(["ci", "--prefer-offline", "--ignore-scripts", "--no-audit", "--no-fund"]).run()?;
            fs::write(stamp, wanted)?;
        }
        Ok(())
    }
}

fn cache() -> Result<PathBuf> {
    let folder = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let shared = || folder("XDG_CACHE_HOME").or_else(|| Some(env::home_dir()?.join(".cache")));
    folder("PGHORIZON_CACHE").or_else(|| Some(shared()?.join("pghorizon"))).context("set PGHORIZON_CACHE to a folder")
}

fn has(prefix: &Path, program: &str) -> bool {
    prefix.join("bin").join(program).with_extension(env::consts::EXE_EXTENSION).is_file()
}

fn reports(program: impl AsRef<OsStr>, version: &str) -> bool {
    command(program).arg("--version").read().is_ok_and(|line| line.contains(version))
}

/// The bin folder of a conda-forge environment that has `program`.
fn conda(prefix: &Path, program: &str, packages: &[&str]) -> Result<PathBuf> {
    if !has(prefix, program) {
        let manager = ["micromamba", "mamba", "conda"].into_iter().find_map(which);
        command(manager.context("with micromamba, mamba or conda on PATH it would be installed for you")?)
            .args(["create", "--yes", "--quiet", "--override-channels", "--channel", "conda-forge", "--prefix"])
            .arg(prefix)
            .args(packages)
            .run()?;
    }
    Ok(prefix.join("bin"))
}

/// The bin folder of a crate built from source.
fn cargo_install(prefix: &Path, program: &str, package: &[&str], version: &str) -> Result<PathBuf> {
    if !has(prefix, program) {
        command("cargo")
            .arg("install")
            .args(package)
            .args(["--version", version, "--root"])
            .arg(prefix)
            // Full optimisation would take minutes longer than it ever saves.
            .env("CARGO_PROFILE_RELEASE_OPT_LEVEL", "1")
            .env("CARGO_PROFILE_RELEASE_LTO", "off")
            .run()?;
    }
    Ok(prefix.join("bin"))
}

fn wasm_rust(cache: &Path) -> Result<Option<PathBuf>> {
    let libraries = command("rustc").args(["--print", "target-libdir", "--target", WASM]).read()?;
    let prefix = cache.join(format!("rust-{CONDA_RUST}"));
    let rustup_adds_it = || command("rustup").args(["target", "add", WASM]).succeeds_within(RUSTUP_LIMIT);
    if Path::new(&libraries).is_dir() || (!has(&prefix, "rustc") && rustup_adds_it()) {
        return Ok(None);
    }
    conda(&prefix, "rustc", &[&format!("rust={CONDA_RUST}"), &format!("rust-std-{WASM}={CONDA_RUST}")]).map(Some)
}

fn trunk(cache: &Path) -> Result<Option<PathBuf>> {
    if reports("trunk", " 0.21.") {
        return Ok(None);
    }
    let prefix = cache.join(format!("trunk-{TRUNK}"));
    conda(&prefix, "trunk", &[&format!("trunk={TRUNK}")])
        .or_else(|_| cargo_install(&prefix, "trunk", &["trunk"], TRUNK))
        .map(Some)
}

fn wasm_opt(cache: &Path) -> Result<Option<PathBuf>> {
    let version = command("wasm-opt").arg("--version").read().unwrap_or_default();
    if version.split(' ').nth(2).and_then(|number| number.parse().ok()) >= Some(OLDEST_BINARYEN) {
        return Ok(None);
    }
    let prefix = cache.join(format!("binaryen-{BINARYEN}"));
    conda(&prefix, "wasm-opt", &[&format!("binaryen={BINARYEN}")])
        .or_else(|_| cargo_install(&prefix, "wasm-opt", &["wasm-opt"], WASM_OPT_CRATE))
        .map(Some)
}

fn wasm_bindgen(cache: &Path) -> Result<Option<PathBuf>> {
    // The program and the crate must be of one version.
    let manifest = fs::read_to_string(root().join("web/Cargo.toml"))?;
    let pinned = manifest.lines().find_map(|line| line.strip_prefix("wasm-bindgen = \"=")?.strip_suffix('"'));
    let version = pinned.context("web/Cargo.toml does not pin wasm-bindgen")?;
    if reports("wasm-bindgen", version) && which("wasm-bindgen-test-runner").is_some() {
        return Ok(None);
    }
    cargo_install(&cache.join(format!("wasm-bindgen-{version}")), "wasm-bindgen", &["wasm-bindgen-cli"], version)
        .map(Some)
}

fn node(cache: &Path) -> Result<Option<PathBuf>> {
    let version = command("node").arg("--version").read().unwrap_or_default();
    let mut numbers = version.trim_start_matches('v').split('.').map(|number| number.parse().unwrap_or(0));
    if (numbers.next().unwrap_or(0), numbers.next().unwrap_or(0)) >= NODE {
        return Ok(None);
    }
    conda(&cache.join("node-22"), "node", &["nodejs=22"]).map(Some)
}

/// The browser and its driver.
fn chromium() -> Result<[PathBuf; 2]> {
    let find = || {
        let on_macos = PathBuf::from("/Applications/Google Chrome.app/Contents/MacOS/Google Chrome");
        let browser = env::var_os("CHROME")
            .map(PathBuf::from)
            .or_else(|| ["chromium", "chromium-browser", "google-chrome"].into_iter().find_map(which))
            .or_else(|| on_macos.is_file().then_some(on_macos))?;
        Some([browser, env::var_os("CHROMEDRIVER").map(PathBuf::from).or_else(|| which("chromedriver"))?])
    };
    if find().is_none() {
        if !is_root() || which("apt-get").is_none() {
            bail!("a browser is installed for you only by apt-get, as root");
        }
        command("apt-get").args(["update", "--quiet"]).run()?;
        command("apt-get")
            .args(["install", "--yes", "--quiet", "--no-install-recommends", "chromium", "chromium-driver"])
            .env("DEBIAN_FRONTEND", "noninteractive")
            .run()?;
    }
    find().context("they are not on PATH")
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
    conda(&cache.join(format!("postgresql-{version}")), "postgres", &[&format!("postgresql={version}")])
}

//! What each task runs.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};

use crate::browsers::Browser;
use crate::shell::{Run, command, root, target};
use crate::site::{Build, MODULE, PAGE, trunk};
use crate::tools::Tool::{
    self, Actionlint, Chromium, Firefox, Node, OldPostgres, Postgres, Trunk, WasmTarget, WasmTestRunner,
};
use crate::tools::{Tools, WASM};

const NATIVE_CRATES: [&str; 3] = ["--workspace", "--exclude", PAGE];
const DENY_WARNINGS: [&str; 4] = ["--all-targets", "--", "--deny", "warnings"];

pub fn site(build: Build) -> Result<()> {
    built(build, &[]).map(drop)
}

pub fn dist() -> Result<()> {
    site(Build::Release)?;
    command("cargo").args(["build", "--release", "--bin", "pghorizon"]).run()
}

pub fn lint() -> Result<()> {
    let tools = Tools::provide(&[WasmTarget, Node, Actionlint])?;
    command("cargo").args(["fmt", "--all", "--check"]).run()?;
    command("cargo").arg("clippy").args(NATIVE_CRATES).args(DENY_WARNINGS).run()?;
    page_cargo(&tools, "clippy").args(["--package", MODULE]).args(DENY_WARNINGS).run()?;
    page_cargo(&tools, "clippy").args(["--features", "split"]).args(DENY_WARNINGS).run()?;
    npm_program(&tools, "eslint/bin/eslint.js").args(["--max-warnings", "0"]).run()?;
    npm_program(&tools, "typescript/bin/tsc").run()?;
    let workflows = fs::read_dir(root().join(".github/workflows"))?.flatten().map(|entry| entry.path());
    tools.command("actionlint").args(workflows).run()
}

pub fn test() -> Result<()> {
    let more = vec![Trunk, WasmTestRunner, Chromium, Firefox, Postgres, OldPostgres];
    let tools = Tools::provide(&[Build::Release.tools(), more].concat())?;
    tools.command("cargo").arg("test").args(NATIVE_CRATES).run()?;
    wasm_tests(&tools, Browser::Chromium)?.run()?;
    Build::Release.run(&tools)?;
    // The native tests have built the program that the module is compared with.
    let program = target().join("debug/pghorizon");
    tools.command("node").args(["--test", "crates/esm/js/module.test.js"]).env("PGHORIZON_PROGRAM", program).run()?;
    playwright(&tools, &Build::Release.folder(), "page").run()?;
    firefox_tests(&tools)?;
    trunk_tests(&tools)
}

pub fn firefox() -> Result<()> {
    firefox_tests(&built(Build::Release, &[WasmTestRunner, Firefox])?)
}

pub fn fit() -> Result<()> {
    command("cargo").args(["run", "--package", "pghorizon-evidence", "--example", "fit"]).run()
}

pub fn bench_native() -> Result<()> {
    command("cargo").args(["bench", "--package", "pghorizon", "--bench", "speed"]).run()
}

pub fn bench_browser() -> Result<()> {
    let tools = built(Build::Release, &[WasmTestRunner, Chromium])?;
    playwright(&tools, &Build::Release.folder(), "bench").run()?;
    wasm_tests(&tools, Browser::Chromium)?
        .env("PGHORIZON_NATIVE_COLLAPSE_MS", native_yardstick("release", "collapse-ms")?)
        .args(["--profile", "web", "--", "--include-ignored", "--nocapture", "against_native"])
        .run()
}

pub fn browser(build: Build, arguments: &[&str]) -> Result<()> {
    playwright(&built(build, &[Chromium])?, &build.folder(), "page").args(arguments).run()
}

pub fn shots(build: Build, fragments: &[&str]) -> Result<()> {
    playwright(&built(build, &[Chromium])?, &build.folder(), "shots")
        .env("PGHORIZON_FRAGMENTS", fragments.join(" "))
        .run()
}

pub fn wasm(cargo_command: &str, arguments: &[&str]) -> Result<()> {
    let mut cargo = match cargo_command {
        "test" => wasm_tests(&Tools::provide(&[WasmTarget, WasmTestRunner, Chromium])?, Browser::Chromium)?,
        _ => page_cargo(&Tools::provide(&[WasmTarget])?, cargo_command),
    };
    cargo.args(arguments).run()
}

/// Builds the site, and gives its tools together with `more`.
fn built(build: Build, more: &[Tool]) -> Result<Tools> {
    let tools = Tools::provide(&[&build.tools(), more].concat())?;
    build.run(&tools)?;
    Ok(tools)
}

fn page_cargo(tools: &Tools, cargo_command: &str) -> Command {
    let mut cargo = tools.wasm_command("cargo");
    cargo.args([cargo_command, "--package", PAGE, "--target", WASM]);
    cargo
}

fn wasm_tests(tools: &Tools, browser: Browser) -> Result<Command> {
    let webdriver = target().join("webdriver.json");
    let program = tools.variable(browser.variables()[0]).context("the browser was not asked for")?;
    fs::write(&webdriver, browser.capabilities(program))?;

    let mut cargo = page_cargo(tools, "test");
    // The runner takes the first driver that the environment names.
    cargo.env_remove(browser.other().variables()[1]);
    cargo.args(["--test", "wasm"]).env("WASM_BINDGEN_TEST_WEBDRIVER_JSON", webdriver);
    cargo.env("WASM_BINDGEN_TEST_TIMEOUT", "300").env("PGHORIZON_NATIVE_DIGESTS", native_yardstick("dev", "digests")?);
    Ok(cargo)
}

/// Needs the release site.
fn firefox_tests(tools: &Tools) -> Result<()> {
    wasm_tests(tools, Browser::Firefox)?.run()?;
    playwright(tools, &Build::Release.folder(), "firefox").run()
}

/// Opens what `trunk build --release` makes, and what `cargo xtask serve` serves.
fn trunk_tests(tools: &Tools) -> Result<()> {
    let folder = target().join("trunk-release");
    trunk(tools, "build", &folder).arg("--release").run()?;
    playwright(tools, &folder, "trunk").run()
}

/// What `crates/esm/examples/yardstick.rs` prints natively.
fn native_yardstick(profile: &str, wanted: &str) -> Result<String> {
    command("cargo").args(["run", "--package", MODULE, "--example", "yardstick", "--profile", profile, wanted]).read()
}

fn playwright(tools: &Tools, site: &Path, project: &str) -> Command {
    let mut playwright = npm_program(tools, "@playwright/test/cli.js");
    playwright.args(["test", &format!("--project={project}")]).env("PGHORIZON_SITE", site);
    playwright
}

fn npm_program(tools: &Tools, script: &str) -> Command {
    let mut node = tools.command("node");
    node.arg(format!("node_modules/{script}"));
    node
}

//! What each task runs.

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

use anyhow::Result;

use crate::shell::{Run, command, is_root, root, target};
use crate::tools::Tool::{Actionlint, Chromium, Node, Postgres, Trunk, WasmBindgen, WasmTarget};
use crate::tools::{Tools, WASM};

const PAGE: &str = "pghorizon-web";
const NATIVE_CRATES: [&str; 3] = ["--workspace", "--exclude", PAGE];
const DENY_WARNINGS: [&str; 4] = ["--all-targets", "--", "--deny", "warnings"];

#[derive(Clone, Copy, PartialEq)]
pub enum Build {
    Quick,
    Release,
}

impl Build {
    fn site(self) -> PathBuf {
        match self {
            Self::Quick => target().join("site"),
            Self::Release => root().join("dist"),
        }
    }
}

pub fn serve(build: Build, port: &str) -> Result<()> {
    let tools = Tools::provide(&[WasmTarget, Trunk, WasmBindgen, Node])?;
    trunk(&tools, "serve", build).args(["--port", port]).run()
}

pub fn site(build: Build) -> Result<()> {
    build_site(&Tools::provide(&[WasmTarget, Trunk, WasmBindgen, Node])?, build)
}

pub fn dist() -> Result<()> {
    site(Build::Release)?;
    command("cargo").args(["build", "--release", "--bin", "pghorizon"]).run()
}

pub fn lint() -> Result<()> {
    let tools = Tools::provide(&[WasmTarget, Node, Actionlint])?;
    command("cargo").args(["fmt", "--all", "--check"]).run()?;
    command("cargo").arg("clippy").args(NATIVE_CRATES).args(DENY_WARNINGS).run()?;
    page_cargo(&tools, "clippy").args(DENY_WARNINGS).run()?;
    npm_program(&tools, "eslint/bin/eslint.js").args(["--max-warnings", "0"]).run()?;
    npm_program(&tools, "typescript/bin/tsc").run()?;
    let workflows = fs::read_dir(root().join(".github/workflows"))?.flatten().map(|entry| entry.path());
    tools.command("actionlint").args(workflows).run()
}

pub fn test() -> Result<()> {
    let tools = Tools::provide(&[WasmTarget, Trunk, WasmBindgen, Node, Chromium, Postgres])?;
    tools.command("cargo").arg("test").args(NATIVE_CRATES).run()?;
    build_site(&tools, Build::Release)?;
    wasm_tests(&tools)?.args(["--profile", "web"]).run()?;
    playwright(&tools, Build::Release, "page").run()
}

pub fn fit() -> Result<()> {
    command("cargo").args(["run", "--package", "pghorizon-evidence", "--example", "fit"]).run()
}

pub fn bench_native() -> Result<()> {
    command("cargo").args(["bench", "--package", "pghorizon-evidence"]).run()
}

pub fn bench_browser() -> Result<()> {
    site_in_browser(Build::Release, "bench")?.run()
}

pub fn browser(build: Build, arguments: &[&str]) -> Result<()> {
    site_in_browser(build, "page")?.args(arguments).run()
}

pub fn shots(build: Build, fragments: &[&str]) -> Result<()> {
    site_in_browser(build, "shots")?.env("PGHORIZON_FRAGMENTS", fragments.join(" ")).run()
}

pub fn wasm(cargo_command: &str, arguments: &[&str]) -> Result<()> {
    let mut cargo = match cargo_command {
        "test" => wasm_tests(&Tools::provide(&[WasmTarget, WasmBindgen, Chromium])?)?,
        _ => page_cargo(&Tools::provide(&[WasmTarget])?, cargo_command),
    };
    cargo.args(arguments).run()
}

fn build_site(tools: &Tools, build: Build) -> Result<()> {
    trunk(tools, "build", build).run()
}

fn trunk(tools: &Tools, action: &str, build: Build) -> Command {
    let mut trunk = tools.wasm_command("trunk");
    trunk.arg(action).arg("--dist").arg(build.site());
    if build == Build::Release {
        trunk.arg("--release");
    }
    // Trunk takes only `true` and `false` here, where the convention is any value.
    if env::var_os("NO_COLOR").is_some() {
        trunk.env("NO_COLOR", "true");
    }
    trunk
}

fn page_cargo(tools: &Tools, cargo_command: &str) -> Command {
    let mut cargo = tools.wasm_command("cargo");
    cargo.args([cargo_command, "--package", PAGE, "--target", WASM]);
    cargo
}

fn wasm_tests(tools: &Tools) -> Result<Command> {
    let mut flags = vec!["headless", "disable-gpu", "disable-background-networking", "disable-component-update"];
    // Chromium will not start its sandbox as root.
    flags.extend(is_root().then_some("no-sandbox"));
    let webdriver = target().join("webdriver.json");
    fs::write(&webdriver, format!(r#"{{"goog:chromeOptions": {{"args": {flags:?}}}}}"#))?;

    let mut cargo = page_cargo(tools, "test");
    cargo.args(["--test", "wasm"]).env("WASM_BINDGEN_TEST_WEBDRIVER_JSON", webdriver);
    cargo.env("WASM_BINDGEN_TEST_TIMEOUT", "300");
    Ok(cargo)
}

fn site_in_browser(build: Build, project: &str) -> Result<Command> {
    let tools = Tools::provide(&[WasmTarget, Trunk, WasmBindgen, Node, Chromium])?;
    build_site(&tools, build)?;
    Ok(playwright(&tools, build, project))
}

fn playwright(tools: &Tools, build: Build, project: &str) -> Command {
    let mut playwright = npm_program(tools, "@playwright/test/cli.js");
    playwright.args(["test", &format!("--project={project}")]).env("PGHORIZON_SITE", build.site());
    playwright
}

fn npm_program(tools: &Tools, script: &str) -> Command {
    let mut node = tools.command("node");
    node.arg(format!("node_modules/{script}"));
    node
}

//! What each task runs.

use std::fs;
use std::process::Command;

use anyhow::Result;

use crate::shell::{Run, command, is_root, root, target};
use crate::site::{Build, MODULE, PAGE, trunk};
use crate::tools::Tool::{self, Actionlint, Chromium, Node, OldPostgres, Postgres, WasmBindgen, WasmTarget};
use crate::tools::{Tools, WASM};

const NATIVE_CRATES: [&str; 3] = ["--workspace", "--exclude", PAGE];
const DENY_WARNINGS: [&str; 4] = ["--all-targets", "--", "--deny", "warnings"];

pub fn serve(build: Build, port: &str) -> Result<()> {
    let tools = Tools::provide(&Build::Quick.tools())?;
    trunk(&tools, "serve").args(["--port", port]).args((build == Build::Release).then_some("--release")).run()
}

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
    npm_program(&tools, "eslint/bin/eslint.js").args(["--max-warnings", "0"]).run()?;
    npm_program(&tools, "typescript/bin/tsc").run()?;
    let workflows = fs::read_dir(root().join(".github/workflows"))?.flatten().map(|entry| entry.path());
    tools.command("actionlint").args(workflows).run()
}

pub fn test() -> Result<()> {
    let tools = Tools::provide(&[Build::Release.tools(), vec![Chromium, Postgres, OldPostgres]].concat())?;
    tools.command("cargo").arg("test").args(NATIVE_CRATES).run()?;
    wasm_tests(&tools)?.run()?;
    Build::Release.run(&tools)?;
    // The native tests have built the program that the module is compared with.
    let program = target().join("debug/pghorizon");
    tools.command("node").args(["--test", "crates/esm/js/module.test.js"]).env("PGHORIZON_PROGRAM", program).run()?;
    playwright(&tools, Build::Release, "page").run()
}

pub fn fit() -> Result<()> {
    command("cargo").args(["run", "--package", "pghorizon-evidence", "--example", "fit"]).run()
}

pub fn bench_native() -> Result<()> {
    command("cargo").args(["bench", "--package", "pghorizon", "--bench", "speed"]).run()
}

pub fn bench_browser() -> Result<()> {
    let tools = built(Build::Release, &[Chromium])?;
    playwright(&tools, Build::Release, "bench").run()?;
    wasm_tests(&tools)?
        .env("PGHORIZON_NATIVE_COLLAPSE_MS", native_yardstick("release", "collapse-ms")?)
        .args(["--profile", "web", "--", "--include-ignored", "--nocapture", "against_native"])
        .run()
}

pub fn browser(build: Build, arguments: &[&str]) -> Result<()> {
    playwright(&built(build, &[Chromium])?, build, "page").args(arguments).run()
}

pub fn shots(build: Build, fragments: &[&str]) -> Result<()> {
    playwright(&built(build, &[Chromium])?, build, "shots").env("PGHORIZON_FRAGMENTS", fragments.join(" ")).run()
}

pub fn wasm(cargo_command: &str, arguments: &[&str]) -> Result<()> {
    let mut cargo = match cargo_command {
        "test" => wasm_tests(&Tools::provide(&[WasmTarget, WasmBindgen, Chromium])?)?,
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

fn wasm_tests(tools: &Tools) -> Result<Command> {
    let mut flags = vec!["headless", "disable-gpu", "disable-background-networking", "disable-component-update"];
    // Chromium will not start its sandbox as root.
    flags.extend(is_root().then_some("no-sandbox"));
    let webdriver = target().join("webdriver.json");
    fs::write(&webdriver, format!(r#"{{"goog:chromeOptions": {{"args": {flags:?}}}}}"#))?;

    let mut cargo = page_cargo(tools, "test");
    cargo.args(["--test", "wasm"]).env("WASM_BINDGEN_TEST_WEBDRIVER_JSON", webdriver);
    cargo.env("WASM_BINDGEN_TEST_TIMEOUT", "300").env("PGHORIZON_NATIVE_DIGESTS", native_yardstick("dev", "digests")?);
    Ok(cargo)
}

/// What `crates/esm/examples/yardstick.rs` prints natively.
fn native_yardstick(profile: &str, figure: &str) -> Result<String> {
    command("cargo").args(["run", "--package", MODULE, "--example", "yardstick", "--profile", profile, figure]).read()
}

fn playwright(tools: &Tools, build: Build, project: &str) -> Command {
    let mut playwright = npm_program(tools, "@playwright/test/cli.js");
    playwright.args(["test", &format!("--project={project}")]).env("PGHORIZON_SITE", build.folder());
    playwright
}

fn npm_program(tools: &Tools, script: &str) -> Command {
    let mut node = tools.command("node");
    node.arg(format!("node_modules/{script}"));
    node
}

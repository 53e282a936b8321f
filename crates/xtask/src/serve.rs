//! `cargo xtask serve`, a newcomer's first command. It builds no more than it must, and says how far it has come.

use std::net::TcpListener;
use std::thread;

use anyhow::{Context, Result};

use crate::shell::Run;
use crate::site::{Build, trunk};
use crate::tools::{Tool, Tools, WASM};

pub fn serve(is_release: bool, port: &str) -> Result<()> {
    // Trunk would find this out only after the build.
    TcpListener::bind(format!("127.0.0.1:{port}"))
        .with_context(|| format!("cannot serve on port {port}; choose another with --port"))?;

    let minutes = if is_release { 4 } else { 3 };
    eprintln!("Step 1 of 2: getting the tools and compiling the page.");
    eprintln!("The first time, this takes about {minutes} minutes on two cores. Later it takes seconds.");
    let tools = thread::scope(|scope| {
        // Whatever fails here is reported later: a missing tool by the next line, and a compiler's error by Trunk.
        scope.spawn(|| compile_page(is_release));
        Tools::provide(&Build::Quick.tools())
    })?;

    eprintln!("Step 2 of 2: bundling the page, which takes up to half a minute.");
    eprintln!("When Trunk says that its server is listening, open http://127.0.0.1:{port}/. Ctrl+C stops it.");
    trunk(&tools, "serve", &Build::Quick.folder()).args(["--port", port]).args(is_release.then_some("--release")).run()
}

/// The build that Trunk begins with, so that it need not wait for Trunk and wasm-bindgen to be installed.
fn compile_page(is_release: bool) -> Result<()> {
    let mut cargo = Tools::provide(&[Tool::WasmTarget])?.wasm_command("cargo");
    cargo.args(["build", "--manifest-path", "web/Cargo.toml", "--target", WASM]);
    cargo.args(["--profile", if is_release { "web" } else { "dev" }]).run()
}

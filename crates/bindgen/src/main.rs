//! A `wasm-bindgen` command with just the options that Trunk and `cargo xtask` pass.
//!
//! The real command is a thin layer over the same library, but its crate also holds a test runner, whose HTTP server
//! and client take most of the time that it needs to build.

use anyhow::{Context, Result, bail};
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<()> {
    let (mut bindgen, mut out_dir) = (Bindgen::new(), None);
    bindgen.typescript(true).omit_default_module_path(false);
    for argument in std::env::args().skip(1) {
        match argument.split_once('=').unwrap_or((&argument, "")) {
            ("--version", "") => {
                println!("wasm-bindgen {}", env!("CARGO_PKG_VERSION"));
                return Ok(());
            }
            ("--out-dir", folder) => {
                out_dir = Some(folder.to_owned());
                continue;
            }
            ("--out-name", name) => bindgen.out_name(name),
            ("--target", "web") => bindgen.web(true)?,
            ("--keep-lld-exports", "") => bindgen.keep_lld_exports(true),
            ("--no-demangle", "") => bindgen.demangle(false),
            ("--no-typescript", "") => bindgen.typescript(false),
            ("--omit-default-module-path", "") => bindgen.omit_default_module_path(true),
            _ if argument.starts_with("--") => bail!("{argument} needs the full wasm-bindgen-cli on PATH"),
            _ => bindgen.input_path(&argument),
        };
    }
    bindgen.generate(out_dir.context("--out-dir=FOLDER is missing")?)
}

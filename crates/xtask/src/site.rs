//! Building the site. Trunk makes a page of one wasm file to work on; a release is cut into files that load on demand.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};

use crate::shell::{Run, root, target};
use crate::tools::Tool::{self, Node, Trunk, WasmBindgen, WasmOpt, WasmSplit, WasmTarget};
use crate::tools::{Tools, WASM};

pub const PAGE: &str = "pghorizon-web";
pub const MODULE: &str = "pghorizon-esm";

const BINDGEN_FLAGS: [&str; 3] = ["--target=web", "--omit-default-module-path", "--no-typescript"];
/// What rustc may use, and every browser since 2021 has.
const FEATURES: [&str; 4] =
    ["--enable-bulk-memory", "--enable-nontrapping-float-to-int", "--enable-reference-types", "--enable-multivalue"];

#[derive(Clone, Copy, PartialEq)]
pub enum Build {
    Quick,
    Release,
}

impl Build {
    pub fn folder(self) -> PathBuf {
        match self {
            Self::Quick => target().join("site"),
            Self::Release => root().join("dist"),
        }
    }

    pub fn tools(self) -> Vec<Tool> {
        match self {
            Self::Quick => vec![Trunk, Node, WasmBindgen, WasmTarget],
            Self::Release => vec![WasmTarget, WasmBindgen, Node, WasmSplit, WasmOpt],
        }
    }

    pub fn run(self, tools: &Tools) -> Result<()> {
        match self {
            Self::Quick => trunk(tools, "build", &self.folder()).run(),
            Self::Release => release(tools),
        }
    }
}

pub fn trunk(tools: &Tools, action: &str, folder: &Path) -> Command {
    let mut trunk = tools.wasm_command("trunk");
    trunk.arg(action).arg("--dist").arg(folder);
    // Trunk takes only `true` and `false` here, where the convention is any value.
    if env::var_os("NO_COLOR").is_some() {
        trunk.env("NO_COLOR", "true");
    }
    trunk
}

/// Made aside and then moved, so that a failed build leaves the last one whole.
fn release(tools: &Tools) -> Result<()> {
    let (work, dist) = (target().join("release-site"), Build::Release.folder());
    let site = work.join("site");
    let _ = fs::remove_dir_all(&work);
    page(tools, &work.join("pieces"), &site)?;
    module(tools, &work.join("module"), &site)?;
    let _ = fs::remove_dir_all(&dist);
    fs::create_dir(&dist)?;
    // `target` may be on another disk, where renaming fails.
    files(&site, "")?.iter().try_for_each(|file| copy_into(file, &dist))
}

fn page(tools: &Tools, pieces: &Path, site: &Path) -> Result<()> {
    // The splitter finds what each function reaches from the linker's relocations.
    let whole = compile(tools, PAGE, &["--features", "split", "--", "-Clink-arg=--emit-relocs"])?;
    tools.command("wasm-split-cli").args([&whole, pieces]).args(["--out-name", PAGE]).env("RUST_LOG", "error").run()?;
    let first = pieces.join(format!("{PAGE}.wasm"));
    bindgen(tools, &first, site).args(["--keep-lld-exports", "--no-demangle"]).run()?;
    fs::remove_file(first)?;
    files(pieces, "")?.iter().try_for_each(|piece| copy_into(piece, site))?;
    shrink(tools, site)?;
    tools.command("node").arg("web/bundle.js").arg(site).run()
}

/// `pghorizon.mjs` and its types.
fn module(tools: &Tools, bindings: &Path, site: &Path) -> Result<()> {
    let wasm = compile(tools, MODULE, &[])?;
    bindgen(tools, &wasm, bindings).run()?;
    shrink(tools, bindings)?;
    tools.command("node").arg("crates/esm/js/bundle.js").args([bindings, site]).run()
}

fn compile(tools: &Tools, package: &str, more: &[&str]) -> Result<PathBuf> {
    let mut cargo = tools.wasm_command("cargo");
    cargo.args(["rustc", "--lib", "--package", package, "--target", WASM, "--profile", "web"]).args(more).run()?;
    Ok(target().join(format!("wasm/{WASM}/web/{}.wasm", package.replace('-', "_"))))
}

fn bindgen(tools: &Tools, wasm: &Path, folder: &Path) -> Command {
    let mut bindgen = tools.command("wasm-bindgen");
    bindgen.args(BINDGEN_FLAGS).arg(format!("--out-dir={}", folder.display())).arg(wasm);
    bindgen
}

fn shrink(tools: &Tools, folder: &Path) -> Result<()> {
    eprintln!("$ wasm-opt -Oz {}", folder.join("*.wasm").display());
    for file in files(folder, ".wasm")? {
        let mut optimiser = tools.command("wasm-opt");
        // The lowest addresses are the far end of the stack, which nothing reaches. Control flow that is built anew
        // comes out smaller, and a second -Oz finds what the first laid bare.
        optimiser.args(FEATURES).args(["--low-memory-unused", "-Oz", "--flatten", "--rereloop", "-Oz", "-Oz"]);
        // By name, the copies of a generic function lie together, where gzip sees that they are alike.
        optimiser.arg("--reorder-functions-by-name");
        optimiser.args(["--strip-debug", "--strip-producers", "--output"]).args([&file, &file]);
        // Read rather than shown, since it warns of every name section that it is about to strip.
        optimiser.read()?;
    }
    Ok(())
}

fn files(folder: &Path, ending: &str) -> Result<Vec<PathBuf>> {
    let paths = fs::read_dir(folder)?.flatten().map(|entry| entry.path());
    Ok(paths.filter(|path| path.to_string_lossy().ends_with(ending)).collect())
}

fn copy_into(file: &Path, folder: &Path) -> Result<()> {
    fs::copy(file, folder.join(file.file_name().context("a file has a name")?))?;
    Ok(())
}

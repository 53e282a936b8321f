//! The places that a tool can come from. All but apt install under a prefix, and return its bin folder.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use crate::shell::{Run, command, is_root, path_with, which};

pub fn has(prefix: &Path, program: &str) -> bool {
    prefix.join("bin").join(program).with_extension(env::consts::EXE_EXTENSION).is_file()
}

pub fn from_conda(prefix: &Path, program: &str, packages: &[&str]) -> Result<PathBuf> {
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

/// The target triple that Rust tools put in the names of their prebuilt binaries.
pub fn prebuilt_target() -> String {
    let system = match env::consts::OS {
        "linux" => "unknown-linux-musl",
        "macos" => "apple-darwin",
        "windows" => "pc-windows-msvc",
        other => other,
    };
    format!("{}-{system}", env::consts::ARCH)
}

/// From the `.tar.gz` that its makers publish at `url`, in which the programs lie `depth` folders down.
pub fn from_release(prefix: &Path, program: &str, url: &str, depth: usize) -> Result<PathBuf> {
    if !has(prefix, program) {
        // Unpacked aside, so that a download that is cut short or will not run here is never taken for the tool.
        let (archive, unpacked) = (prefix.join("download.tar.gz"), prefix.join("unpacked"));
        fs::create_dir_all(&unpacked)?;
        let mut download = command("curl");
        download.args(["--fail", "--silent", "--show-error", "--location", "--connect-timeout", "5"]);
        download.args(["--max-time", "120", "--output"]).arg(&archive).arg(url).read()?;
        let mut unpack = command("tar");
        unpack.arg("-xzf").arg(&archive).arg(format!("--strip-components={depth}")).arg("-C").arg(&unpacked).read()?;
        command(unpacked.join(program)).arg("--version").read()?;
        fs::remove_file(archive)?;
        fs::rename(unpacked, prefix.join("bin"))?;
        eprintln!("Downloaded {program} from {url}");
    }
    Ok(prefix.join("bin"))
}

/// `arguments` are those of `cargo install`. Full optimisation would take minutes longer than it ever saves, so
/// `opt_level` is 0, or 1 for a tool that has much to compute.
pub fn from_source(prefix: &Path, program: &str, arguments: &[&str], opt_level: u8) -> Result<PathBuf> {
    if !has(prefix, program) {
        eprintln!("No prebuilt {program} could be downloaded, so it is built from source. This happens only once.");
        command("cargo")
            .args(["install", "--quiet"])
            .args(arguments)
            .arg("--root")
            .arg(prefix)
            .env("CARGO_PROFILE_RELEASE_OPT_LEVEL", opt_level.to_string())
            .env("CARGO_PROFILE_RELEASE_LTO", "off")
            // Otherwise cargo advises adding this folder to PATH.
            .env("PATH", path_with([prefix.join("bin")]))
            .run()?;
    }
    Ok(prefix.join("bin"))
}

pub fn from_apt(package: &str) -> Result<()> {
    ensure!(is_root() && which("apt-get").is_some(), "it is installed for you only by apt-get, as root");
    command("apt-get").args(["update", "--quiet"]).run()?;
    command("apt-get")
        .args(["install", "--yes", "--quiet", "--no-install-recommends", package])
        .env("DEBIAN_FRONTEND", "noninteractive")
        .run()
}

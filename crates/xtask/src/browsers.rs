//! The browsers that tests run in, each with its WebDriver server.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::install::{from_apt, from_conda, from_source};
use crate::shell::{is_root, which};

const GECKODRIVER: &str = "0.37.1";

#[derive(Clone, Copy)]
pub enum Browser {
    Chromium,
    Firefox,
}

impl Browser {
    /// The environment variables that name the browser and its driver.
    pub fn variables(self) -> [&'static str; 2] {
        match self {
            Self::Chromium => ["CHROME", "CHROMEDRIVER"],
            Self::Firefox => ["FIREFOX", "GECKODRIVER"],
        }
    }

    pub fn other(self) -> Self {
        match self {
            Self::Chromium => Self::Firefox,
            Self::Firefox => Self::Chromium,
        }
    }

    /// Finds or installs the browser and its driver, and returns the values of [`Self::variables`].
    pub fn provide(self, cache: &Path) -> Result<[(&'static str, PathBuf); 2]> {
        let [browser, driver] = self.variables();
        Ok(match self {
            Self::Chromium => {
                let on_macos = "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome";
                let names = ["chromium", "chromium-browser", "google-chrome", on_macos];
                [
                    from_machine(browser, &names, "chromium")?,
                    from_machine(driver, &["chromedriver"], "chromium-driver")?,
                ]
            }
            Self::Firefox => {
                let names = ["firefox-esr", "firefox", "/Applications/Firefox.app/Contents/MacOS/firefox"];
                let geckodriver = find(driver, &["geckodriver"]).map_or_else(|| install_geckodriver(cache), Ok)?;
                [from_machine(browser, &names, "firefox-esr")?, (driver, geckodriver)]
            }
        })
    }

    /// How WebDriver is to start the browser at `program` with no window, as JSON.
    pub fn capabilities(self, program: &Path) -> String {
        let (key, mut flags) = match self {
            Self::Chromium => (
                "goog:chromeOptions",
                vec!["headless", "disable-gpu", "disable-background-networking", "disable-component-update"],
            ),
            Self::Firefox => ("moz:firefoxOptions", vec!["-headless"]),
        };
        // Chromium will not start its sandbox as root.
        flags.extend((matches!(self, Self::Chromium) && is_root()).then_some("no-sandbox"));
        format!(r#"{{"{key}": {{"binary": {program:?}, "args": {flags:?}}}}}"#)
    }
}

/// The program that `variable` names, or else the first of `names`: each is on PATH or is a full path.
fn find(variable: &str, names: &[&str]) -> Option<PathBuf> {
    env::var_os(variable).map(PathBuf::from).or_else(|| names.iter().find_map(|name| which(name)))
}

/// The same, after installing Debian's `package` if need be.
fn from_machine(variable: &'static str, names: &[&str], package: &str) -> Result<(&'static str, PathBuf)> {
    if find(variable, names).is_none() {
        from_apt(package)?;
    }
    Ok((variable, find(variable, names).with_context(|| format!("{} is not on PATH", names[0]))?))
}

fn install_geckodriver(cache: &Path) -> Result<PathBuf> {
    let prefix = cache.join(format!("geckodriver-{GECKODRIVER}"));
    let folder = from_conda(&prefix, "geckodriver", &[&format!("geckodriver={GECKODRIVER}")])
        .or_else(|_| from_source(&prefix, "geckodriver", &["geckodriver", "--version", GECKODRIVER], 0))?;
    Ok(folder.join("geckodriver"))
}

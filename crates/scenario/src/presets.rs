//! The scenarios that come with the product.

use crate::Scenario;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Preset {
    pub name: &'static str,
    /// The scenario file.
    pub text: &'static str,
}

impl Preset {
    pub fn scenario(&self) -> Scenario {
        Scenario::parse(self.text).expect("a test reads every preset")
    }
}

macro_rules! presets {
    ($($name:literal),* $(,)?) => {
        &[$(Preset { name: $name, text: include_str!(concat!("../presets/", $name, ".toml")) }),*]
    };
}

/// In the order of the menu.
pub fn all() -> &'static [Preset] {
    presets!["baseline", "collapse", "parallel-4", "split-15", "limit-60s"]
}

pub fn find(name: &str) -> Option<&'static Preset> {
    all().iter().find(|preset| preset.name == name)
}

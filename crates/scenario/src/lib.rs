//! Scenario files, presets and share links.

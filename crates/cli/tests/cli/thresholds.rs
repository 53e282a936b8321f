//! The thresholds and kinds that the manual states in prose are those of the code. Most are private constants, so these
//! tests read the sources.

use std::path::Path;

use crate::docs::{ROOT, read};

/// A page, the crate that it describes there, and its words beside the end of the declaration that they restate.
type Claims = (&'static str, &'static str, &'static [(&'static str, &'static str)]);

const CLAIMS: &[Claims] = &[
    (
        "outputs.md",
        "analysis",
        &[
            ("over two minutes old", "HARMLESS_AGE_S: f64 = 120.0"),
            ("at least 10% of its throughput", "NOTICEABLE_LOSS: f64 = 0.1"),
            ("20% of apply's working time", "COLLAPSED_SHARE: f64 = 0.2"),
            ("for up to a year", "FURTHEST_S: f64 = 365.0 * 86_400.0"),
            ("twice the length of the run", "WATCHED_LENGTHS: f64 = 2.0"),
            ("10% faster or slower", "LIKELY_ERROR: f64 = 0.1"),
            ("1.5 times more or less costly", "VERSION_COST_ERROR: f64 = 1.5"),
            ("in question by 5%", "LEAST_GAIN: f64 = 0.05"),
            ("at most 1,500 readings", "DEFAULT_READINGS: f64 = 1_500.0"),
        ],
    ),
    (
        "model.md",
        "analysis",
        &[
            ("run 20 more times", "DRAWS: usize = 20"),
            ("| 3%, in place of", "MEASURED_SPREAD: f64 = 0.03"),
            ("| 40% |", "ASSUMED_SPREAD: f64 = 0.4"),
            ("over 33 runs", "STOP_PHASES: u32 = 32"),
            ("in the first week", "FURTHEST_EXACT_S: f64 = 7.0 * 86_400.0"),
        ],
    ),
    (
        "planning.md",
        "analysis",
        &[
            ("20% slower and 20% faster", "PLANNING_ERROR: f64 = 0.2"),
            ("with 8 different timings", "PHASES_S: [f64; 8]"),
            ("confirms only at 10% less", "PARTLY: f64 = 0.9"),
        ],
    ),
    (
        "planning.md",
        "planner",
        &[
            ("| 0 to 32 |", "MOST_WORKERS: u32 = 32"),
            ("| 1 to 32 |", "MOST_PARTS: u32 = 32"),
            ("1 s to a day", "LONGEST_OUTAGE_S: f64 = 86_400.0"),
            ("a factor of 1.4 apart", "RUNG_RATIO: f64 = 1.4"),
            ("2, 5, 10 and 20% less", "JUST_BELOW: [f64; 4] = [0.98, 0.95, 0.9, 0.8]"),
            ("within 15%", "ROUGH_EDGE_RATIO: f64 = 1.15"),
            ("in 32 steps", "DEFAULT_STEPS: usize = 32"),
        ],
    ),
    (
        "diagnosing.md",
        "paste",
        &[
            ("75% of its WAL limit", "NEARLY: f64 = 0.75"),
            ("not moved for 45 s", "PINNED_S: f64 = 45.0"),
            ("trails by 1 GB", "PINNED_BYTES: f64 = 1024.0 * MB"),
            ("Lag reaches 60 s", "BEHIND_S: f64 = 60.0"),
            ("1 GB is a problem", "BEHIND_BYTES: f64 = 1024.0 * MB"),
            ("64 MB is unknown", "PERHAPS_BEHIND_BYTES: f64 = 64.0 * MB"),
            ("open for 60 s", "OLD_WRITER_S: f64 = 60.0"),
            ("held for 2 min", "OLD_SNAPSHOT_S: f64 = 120.0"),
            ("a million xids old", "OLD_XIDS: f64 = 1e6"),
            ("10,000 xids is unknown", "DOUBTFUL_XIDS: f64 = 1e4"),
            ("below 70%", "SLOWED: f64 = 0.7"),
        ],
    ),
    (
        "calibrating.md",
        "calibrate",
        &[
            ("20% higher and lower", "PROBE: f64 = 0.2"),
            ("a 5% error", "TOLERANCE: f64 = 0.05"),
            ("a factor of 1.65", "MAX_SPREAD: f64 = 0.5"),
            ("by over 25%", "POOR_FIT: f64 = 0.25"),
        ],
    ),
    (
        "runbooks.md",
        "runbook",
        &[
            ("80% of the free disk", "DISK_SHARE: f64 = 0.8"),
            ("allows 1 to 15 s", "CUT_OVER_S: [f64; 2] = [1.0, 15.0]"),
            ("up to 8 MB", "WHOLE_TABLE_BYTES: f64 = 8.0 * MB"),
            ("last 1,000 keys", "SAMPLE_ROWS: u32 = 1_000"),
        ],
    ),
];

/// All of the source files in and below a folder.
fn sources(path: &Path) -> String {
    match path.read_dir() {
        Ok(entries) => entries.map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) => std::fs::read_to_string(path).unwrap(),
    }
}

#[test]
fn each_threshold_is_that_of_the_code() {
    let mut stale = Vec::new();
    for (page, name, claims) in CLAIMS {
        let text = read(&format!("docs/{page}")).replace('\n', " ");
        let code = sources(&Path::new(ROOT).join(format!("crates/{name}/src")));
        for (words, declaration) in *claims {
            let is_declared = [";", " ="].iter().any(|end| code.contains(&format!("const {declaration}{end}")));
            if !is_declared || !text.contains(words) {
                stale.push(format!("docs/{page} should say \"{words}\" for `{declaration}` in {name}"));
            }
        }
    }
    assert!(stale.is_empty(), "change the page, the code and this list together: {stale:#?}");
}

#[test]
fn every_state_and_kind_is_named() {
    for (page, folder, name) in [
        ("outputs.md", "analysis/src/verdict", "State"),
        ("outputs.md", "analysis/src/verdict", "WarningKind"),
        ("outputs.md", "sim/src/output", "Kind"),
        ("diagnosing.md", "paste/src/diagnose", "Kind"),
    ] {
        let (text, code) = (read(&format!("docs/{page}")), sources(&Path::new(ROOT).join("crates").join(folder)));
        let body = code.split_once(&format!("pub enum {name} {{")).unwrap().1.split_once("\n}").unwrap().0;
        let named: Vec<_> = text.split('`').map(|word| word.replace('_', "")).collect();
        for line in body.lines().map(str::trim).filter(|line| line.starts_with(char::is_uppercase)) {
            let variant: String = line.chars().take_while(char::is_ascii_alphanumeric).collect();
            assert!(named.contains(&variant.to_lowercase()), "docs/{page} lacks {name}::{variant}");
        }
    }
}

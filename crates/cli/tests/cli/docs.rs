//! The manual agrees with the code. `UPDATE_DOCS=1 cargo test -p pghorizon docs` rewrites its generated tables.

use std::path::Path;
use std::sync::Mutex;

use pghorizon_analysis::Output;
use pghorizon_course::{DRILLS, Material, NAMES, built_in_text};
use pghorizon_evidence::{Criterion, Status, Validation};
use pghorizon_scenario::{machine, presets};
use pghorizon_sim::Machine;
use pghorizon_sim::output::{NodeReading, Reading, Sampling, StandbyReading, SubscriptionReading, WorkloadReading};

use crate::support::pghorizon;

pub const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

/// Held while a file is read or rewritten, since tests run at once and several may rewrite one page.
static FILES: Mutex<()> = Mutex::new(());

/// A text file, by its path from the root of the repository.
pub fn read(path: &str) -> String {
    let _guard = FILES.lock();
    read_unguarded(path)
}

fn read_unguarded(path: &str) -> String {
    let text = std::fs::read_to_string(format!("{ROOT}/{path}")).unwrap_or_else(|error| panic!("{path}: {error}"));
    text.replace("\r\n", "\n")
}

/// The paths of the README and of every page of the manual.
pub fn pages() -> Vec<String> {
    let names = std::fs::read_dir(format!("{ROOT}/docs")).unwrap().map(|entry| entry.unwrap().file_name());
    let paths = names.map(|name| format!("docs/{}", name.display())).filter(|path| path.ends_with(".md"));
    paths.chain(["README.md".to_owned()]).collect()
}

/// Checks that `docs/PAGE` has `text` between the lines `<!-- MARKER -->` and `<!-- end -->`. With `UPDATE_DOCS` set, it
/// writes the text there instead.
#[track_caller]
pub fn assert_generated(page: &str, marker: &str, text: &str) {
    let _guard = FILES.lock();
    let mut contents = read_unguarded(&format!("docs/{page}"));
    let opening = format!("<!-- {marker} -->\n");
    let start = contents.find(&opening).unwrap_or_else(|| panic!("docs/{page} lacks {opening}")) + opening.len();
    let end = start + contents[start..].find("<!-- end -->").expect("a generated block ends with <!-- end -->");
    let text = format!("{}\n", text.trim_end());
    if contents[start..end] != text {
        assert!(
            std::env::var_os("UPDATE_DOCS").is_some(),
            "`{marker}` in docs/{page} is out of date; run this test with UPDATE_DOCS=1 to write:\n{text}"
        );
        contents.replace_range(start..end, &text);
        std::fs::write(format!("{ROOT}/docs/{page}"), contents).unwrap();
    }
}

fn table<const N: usize>(heads: [&str; N], rows: impl IntoIterator<Item = [String; N]>) -> String {
    let rows: String = rows.into_iter().map(|cells| format!("| {} |\n", cells.join(" | "))).collect();
    format!("| {} |\n|{}\n{rows}", heads.join(" | "), "---|".repeat(N))
}

#[test]
fn it_lists_every_command() {
    let page_of = |command: &str| match command {
        "run" => "#run",
        "presets" => "#presets",
        "completions" | "man" => "#installing",
        "why" => "outputs.md",
        "summary" => "planning.md#the-one-page-summary",
        "sweep" => "planning.md#sweep",
        "solve" => "planning.md#solve",
        "validate" => "evidence.md",
        "import" => "diagnosing.md",
        "export" => "runbooks.md",
        "upgrade" => "runbooks.md#an-upgrade",
        "calibrate" => "calibrating.md#calibrate",
        "measure" => "calibrating.md#measure",
        "rows" => "conflicts.md",
        "teach" => "teaching.md",
        "schema" => "paths.md",
        _ => panic!("say which page describes `{command}`"),
    };
    let help = pghorizon(&["--help"]).ok();
    let listed = help.split_once("Commands:\n").unwrap().1.split_once("\n\n").unwrap().0;
    // A description that wraps continues on a line with a deeper indent.
    let listed = listed.replace("\n   ", " ");
    let rows = listed.lines().filter_map(|line| {
        let words: Vec<_> = line.split_whitespace().collect();
        (words[0] != "help").then(|| [format!("[`{}`]({})", words[0], page_of(words[0])), words[1..].join(" ")])
    });
    assert_generated("cli.md", "commands", &table(["Command", "Purpose"], rows));
}

#[test]
fn it_lists_everything_that_is_built_in() {
    let row = |name: &str, title: &str| [format!("`{name}`"), title.to_owned()];
    let all = presets::all().iter().chain(presets::questions());
    let rows = all.map(|preset| row(preset.name, preset.scenario().title()));
    assert_generated("cli.md", "presets", &table(["Preset", "Scenario"], rows));

    let material = |name: &&str| row(name, Material::parse(built_in_text(name).unwrap()).unwrap().title());
    assert_generated("teaching.md", "lessons", &table(["Lesson", "Title"], NAMES.iter().map(material)));
    assert_generated("teaching.md", "drills", &table(["Drill", "Title"], DRILLS.iter().map(material)));

    let rows = pghorizon_rows::demos::all().map(|demo| row(demo.name, &demo.history().title));
    assert_generated("conflicts.md", "demonstrations", &table(["Name", "Title"], rows));
}

#[test]
fn it_lists_every_output() {
    fn series<R: Reading>(section: &str) -> impl Iterator<Item = [String; 2]> {
        R::METRICS.iter().map(move |metric| {
            let over = if metric.sampling == Sampling::Mean { " Over the interval." } else { "" };
            [format!("`{section}.NAME.{}`", metric.name), format!("{}{over}", metric.meaning)]
        })
    }
    let rows = series::<WorkloadReading>("workload")
        .chain(series::<SubscriptionReading>("subscription"))
        .chain(series::<NodeReading>("node"))
        .chain(series::<StandbyReading>("standby"));
    assert_generated("outputs.md", "series", &table(["Path", "Meaning"], rows));

    let scenario = presets::find("collapse").unwrap().scenario().with("standby.replica", "{ of = 'pub' }").unwrap();
    let rows = Output::all(scenario.model()).into_iter().filter_map(|output| {
        let [section, name, key] = output.path.split('.').collect::<Vec<_>>()[..] else { return None };
        // The second workload and the second node would repeat the rows of the first.
        (!["local", "sub"].contains(&name)).then(|| [format!("`{section}.NAME.{key}`"), output.meaning.to_string()])
    });
    assert_generated("outputs.md", "summary", &table(["Path", "Meaning"], rows));
}

#[test]
fn it_gives_the_results_of_validate() {
    let validation = Validation::run();
    let row =
        |it: Criterion| [it.label.clone(), it.points.to_string(), it.show(it.value), it.bound().unwrap_or_default()];
    let rows = validation.criteria().into_iter().map(row);
    assert_generated("evidence.md", "results", &table(["Group", "Points", "Result", "Bound"], rows));

    let misses = validation.outcomes.iter().filter(|it| matches!(it.status, Status::KnownMiss(_)));
    let rows = misses.map(|miss| {
        let [case, role, label, measured, predicted, ..] = miss.cells();
        [format!("`{}/{case}`", miss.study), role, label, measured, predicted]
    });
    assert_generated("evidence.md", "misses", &table(["Case", "Role", "Point", "Measured", "Predicted"], rows));
}

#[test]
fn it_gives_the_constants_of_both_profiles() {
    let [large, small] = machine::NAMES[..] else { panic!("the table needs a column for each profile") };
    let rows = Machine::CONSTANTS.iter().map(|constant| {
        let value = |profile| (constant.get)(&machine::named(profile).unwrap()).to_string();
        [format!("`{}`", constant.name), value(large), value(small)]
    });
    assert_generated("evidence.md", "constants", &table(["Constant", large, small], rows));
}

/// A page without its code blocks and code spans, in which brackets and `#` mean something else.
fn prose(page: &str, keeps_spans: bool) -> String {
    let text: String = read(page).split("```").step_by(2).collect();
    text.split('`').step_by(if keeps_spans { 1 } else { 2 }).collect()
}

/// The anchors that GitHub gives a page's headings.
fn anchors(page: &str) -> Vec<String> {
    let anchor = |heading: &str| {
        let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        words.chars().filter(|&it| it.is_alphanumeric() || it == '-' || it == '_').collect()
    };
    prose(page, true).lines().filter(|line| line.starts_with('#')).map(anchor).collect()
}

#[test]
fn every_link_resolves_and_the_readme_links_to_every_page() {
    let mut broken = Vec::new();
    for page in pages() {
        let text = prose(&page, false);
        let links = text.split("](").skip(1).map(|rest| rest.split_once(')').unwrap().0);
        for link in links.filter(|link| !link.contains("://")) {
            let (file, anchor) = link.split_once('#').map_or((link, None), |(file, anchor)| (file, Some(anchor)));
            let target =
                if file.is_empty() { page.clone().into() } else { Path::new(&page).parent().unwrap().join(file) };
            let has_anchor = |anchor: &str| anchors(target.to_str().unwrap()).iter().any(|it| it == anchor);
            if !Path::new(ROOT).join(&target).exists() || !anchor.is_none_or(has_anchor) {
                broken.push(format!("{page} links to {link}"));
            }
        }
        if page != "README.md" && !read("README.md").contains(&format!("]({page}")) {
            broken.push(format!("README.md has no link to {page}"));
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

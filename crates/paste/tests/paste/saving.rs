//! The same text reads the same however it was saved or pasted.

use pghorizon_paste::Reading;
use pghorizon_paste::export::Plan;

use crate::{SAMPLES, imported, preset, read, sample};

pub fn samples() -> impl Iterator<Item = (String, String)> {
    files("samples")
}

/// The pastes in a folder beside the samples, in the order of their names.
pub fn files(folder: &str) -> impl Iterator<Item = (String, String)> {
    let entries = std::fs::read_dir(format!("{SAMPLES}/../{folder}")).unwrap();
    let mut names: Vec<String> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.retain(|name| !["README.md", ".json", ".toml"].iter().any(|end| name.ends_with(end)));
    names.sort();
    names.into_iter().map(move |name| (name.clone(), sample(&format!("../{folder}/{name}"))))
}

fn figures(text: &str) -> Reading {
    let mut reading = read(text);
    reading.remarks.clear();
    reading
}

#[test]
fn wrapping_changes_nothing() {
    for (name, text) in samples().chain(files("pasted")).chain(files("collected").take(3)) {
        let each_line = |before: &str, after: &str| text.lines().map(|line| format!("{before}{line}{after}")).collect();
        let forms: [String; 9] = [
            each_line("", "\r\n"),
            each_line("", "\r"),
            each_line("    ", "  \n\n"),
            each_line("> \t", "\n"),
            format!("\u{feff}{}", text.trim_end()),
            text.replace(' ', "\u{a0}"),
            format!("```sql\n{text}```"),
            format!("Voici ce que j'ai :\n\n~~~\n{text}\n~~~\nSet it up, it's 結果, merci; bye\n"),
            format!("Show me what's wrong\n{text}"),
        ];
        for form in forms {
            assert_eq!(figures(&form), figures(&text), "{name} as {form}");
        }
    }
}

#[test]
fn separators_change_nothing() {
    let text = sample("slots.csv");
    let quoted = text.lines().map(|line| format!("\"{}\"\n", line.replace(',', "\",\""))).collect();
    for form in
        [text.replace(',', ";"), text.replace(',', "\t"), text.replace(',', "|"), text.replace(',', ", "), quoted]
    {
        assert_eq!(read(&form), read(&text), "{form}");
    }
}

#[test]
fn no_cut_makes_it_panic() {
    for (_, text) in samples().chain(files("pasted")) {
        for at in (0..text.len()).step_by(13) {
            read(&text[..at]);
            read(&text[at..]);
        }
    }
}

/// Splices pieces of the samples together. `PASTE_SPLICES` asks for more than the few that are quick.
#[test]
fn no_splice_makes_an_import_panic() {
    let collapse = preset("collapse");
    let mut texts: Vec<String> =
        samples().chain(files("pasted")).chain(files("collected")).map(|(_, text)| text).collect();
    texts
        .push(Plan::new(&collapse.with("subscription.feed.split", "2").unwrap(), &Default::default()).script(|_| true));
    texts.extend(["db1", "db2"].map(|name| sample(&format!("../../../../docs/planning/{name}.txt"))));
    let odd = ["", "0", "-1", "1e18", "99999999999", "NaN", "''", "\"\"", "é", "(", ";", "\n", "null", "other", "_1"];
    let mut seed = 1_u64;
    let mut below = |count: usize| {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (seed >> 33) as usize % count
    };
    for _ in 0..std::env::var("PASTE_SPLICES").map_or(60, |count| count.parse().unwrap()) {
        let text = [(); 3].map(|()| texts[below(texts.len())].as_str()).concat();
        let mut words: Vec<&str> = text.split_inclusive(|c: char| !c.is_alphanumeric()).collect();
        for _ in 0..below(30) {
            let (to, from) = (below(words.len()), below(words.len()));
            let word = if below(2) == 0 { odd[below(odd.len())] } else { words[from] };
            let end = words[to].trim_start_matches(char::is_alphanumeric);
            words.splice(to..=to, [word, end]);
        }
        let import = imported(&words.concat(), (below(2) == 0).then_some(&collapse));
        import.scenario.iter().for_each(|scenario| drop(Plan::new(scenario, &Default::default())));
    }
}

//! The same text reads the same however it was saved or pasted.

use pghorizon_paste::Reading;

use crate::{SAMPLES, read, sample};

pub fn samples() -> impl Iterator<Item = (String, String)> {
    let names = std::fs::read_dir(SAMPLES).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    names.filter(|name| !name.ends_with(".md") && !name.ends_with(".json")).map(|name| (name.clone(), sample(&name)))
}

fn figures(text: &str) -> Reading {
    Reading { remarks: Vec::new(), ..read(text) }
}

#[test]
fn wrapping_changes_nothing() {
    for (name, text) in samples() {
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
    for (_, text) in samples() {
        for at in (0..text.len()).step_by(13) {
            read(&text[..at]);
            read(&text[at..]);
        }
    }
}

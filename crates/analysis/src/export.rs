//! A report as JSON, as CSV and as a digest.

use std::io::{self, Write};

use serde::{Serialize, Serializer};

use crate::ranges::as_map;
use crate::{Event, Figure, Ranges, Report, Verdict};

/// The version of the JSON.
const FORMAT: u32 = 1;

#[derive(Serialize)]
struct Json<'a> {
    format: u32,
    title: &'a str,
    duration_s: f64,
    interval_s: f64,
    digest: String,
    verdict: Verdict,
    #[serde(serialize_with = "as_map")]
    summary: Vec<(String, Figure)>,
    events: Vec<Event>,
    #[serde(serialize_with = "series_map")]
    series: &'a Report,
    #[serde(skip_serializing_if = "Option::is_none")]
    ranges: Option<&'a Ranges>,
}

impl Report {
    /// The verdict at the end, the summary, the events and all series.
    pub fn to_json(&self) -> String {
        written(|text| self.write_json(text))
    }

    /// [`Self::to_json`] in many small writes, each of whole characters, so that it is never all in memory.
    pub fn write_json(&self, out: impl Write) -> io::Result<()> {
        self.write_json_with(None, out)
    }

    /// The same, with the run's error bands under `ranges`.
    pub fn write_json_with(&self, ranges: Option<&Ranges>, out: impl Write) -> io::Result<()> {
        let json = Json {
            format: FORMAT,
            title: self.scenario.title(),
            duration_s: self.model().duration_s,
            interval_s: self.interval_s,
            digest: self.digest(),
            verdict: Verdict::last(self),
            summary: self.summary().into_iter().map(|(output, figure)| (output.path, figure)).collect(),
            events: self.events(),
            series: self,
            ranges,
        };
        Ok(serde_json::to_writer(out, &json)?)
    }

    /// A row for each reading and a column for each series.
    pub fn to_csv(&self) -> String {
        written(|text| self.write_csv(text))
    }

    /// [`Self::to_csv`], written as [`Self::write_json`] is.
    pub fn write_csv(&self, mut out: impl Write) -> io::Result<()> {
        let series = self.series();
        write!(out, "t_s")?;
        for column in &series {
            write!(out, ",{}", csv_cell(&column.path))?;
        }
        for (index, t_s) in self.run.t_s.iter().enumerate() {
            write!(out, "\n{t_s}")?;
            for column in &series {
                write!(out, ",{}", column.at(index))?;
            }
        }
        writeln!(out)
    }

    /// Sixteen hex digits that change with any bit of any reading or event (FNV-1a).
    pub fn digest(&self) -> String {
        let mut hash: u64 = 0xcbf2_9ce4_8422_2325;
        let mut add = |bytes: &[u8]| {
            hash = bytes.iter().fold(hash, |hash, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3));
        };
        for series in self.series() {
            add(series.path.as_bytes());
            (0..self.run.t_s.len()).for_each(|index| add(&series.at(index).to_le_bytes()));
        }
        for event in self.events() {
            add(&event.t_s.to_le_bytes());
            add(event.text.as_bytes());
        }
        format!("{hash:016x}")
    }
}

/// What a writer of text writes, as one string.
#[doc(hidden)]
pub fn written(write: impl FnOnce(&mut Vec<u8>) -> io::Result<()>) -> String {
    let mut text = Vec::new();
    write(&mut text).expect("memory takes every write, and every key is a string");
    String::from_utf8(text).expect("only text is written")
}

/// One series at a time, so that they are never all copied at once.
fn series_map<S: Serializer>(report: &&Report, serializer: S) -> Result<S::Ok, S::Error> {
    let series = report.series().into_iter().map(|series| (series.path.clone(), series.values()));
    serializer.collect_map(std::iter::once(("t_s".to_owned(), report.run.t_s.clone())).chain(series))
}

/// Text as one CSV cell that a spreadsheet will not take for a formula, even one that splits cells at `;` or tabs.
pub fn csv_cell(text: &str) -> String {
    let mut cell = String::new();
    let mut may_start_cell = true;
    for character in text.chars() {
        if may_start_cell && matches!(character, '=' | '+' | '-' | '@') {
            cell.push('\'');
        }
        cell.push(character);
        may_start_cell = match character {
            ',' | ';' | '\t' | '\r' | '\n' => true,
            ' ' | '"' => may_start_cell,
            _ => false,
        };
    }
    if cell.contains([',', ';', '"', '\t', '\r', '\n']) { format!("\"{}\"", cell.replace('"', "\"\"")) } else { cell }
}

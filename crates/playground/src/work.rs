//! A user's work as text, for the browser's storage and for links.

use pghorizon_scenario::{Problem, Problems, Scenario, link, may_hold_password, quote};
use toml_edit::{DocumentMut, Item, Table};

use crate::{MOST_PINS, Part, Pin};

const LEFT_OUT: &str = "# A line that may hold a password was not kept.";

/// A scenario, and all that goes with it from one visit to the next.
#[derive(Clone, Debug, PartialEq)]
pub struct Work {
    /// The last one that had no error.
    pub scenario: Scenario,
    /// The measured case, `STUDY/CASE`, whose marks are drawn over it.
    pub case: Option<String>,
    /// The runs that it is compared with.
    pub pins: Vec<Pin>,
    /// Typed text that is not a scenario yet.
    pub unfinished: Option<String>,
    /// The selected part.
    pub selection: Option<Part>,
}

impl Work {
    /// A scenario by itself.
    pub fn new(scenario: Scenario) -> Self {
        Self { scenario, case: None, pins: Vec::new(), unfinished: None, selection: None }
    }

    /// As TOML.
    pub fn to_text(&self) -> String {
        let unfinished = self.unfinished.as_ref().map(|text| {
            text.split('\n')
                .map(|line| if may_hold_password(line) { LEFT_OUT } else { line })
                .collect::<Vec<_>>()
                .join("\n")
        });
        let values = [
            ("scenario", Some(self.scenario.text().to_owned())),
            ("marks", self.case.clone()),
            ("unfinished", unfinished),
            ("select", self.selection.as_ref().map(Part::path)),
        ];
        let lines = values.into_iter().filter_map(|(key, value)| Some(format!("{key} = {}\n", quote(&value?))));
        lines.chain(self.pins.iter().map(pin_text)).collect()
    }

    /// The reverse of [`Self::to_text`].
    pub fn parse(text: &str) -> Result<Self, Problems> {
        let document: DocumentMut = text.parse().map_err(|_| damaged())?;
        Ok(Self {
            scenario: scenario(&document)?,
            case: string(&document, "marks"),
            pins: pins(&document)?,
            unfinished: string(&document, "unfinished"),
            selection: string(&document, "select").and_then(|path| Part::parse(&path)),
        })
    }
}

impl Pin {
    /// For a link.
    pub fn pack(pins: &[Self]) -> String {
        link::pack(&pins.iter().map(pin_text).collect::<String>())
    }

    /// The reverse of [`Self::pack`].
    pub fn unpack(packed: &str) -> Result<Vec<Self>, Problems> {
        pins(link::unpack(packed)?.parse::<DocumentMut>().map_err(|_| damaged())?.as_table())
    }
}

fn pin_text(pin: &Pin) -> String {
    let [name, cost, scenario] = [&pin.name, &pin.cost, pin.scenario.text()].map(quote);
    format!("[[pin]]\nname = {name}\ncost = {cost}\nscenario = {scenario}\n")
}

fn pins(table: &Table) -> Result<Vec<Pin>, Problems> {
    let tables: Vec<&Table> = table.get("pin").and_then(Item::as_array_of_tables).into_iter().flatten().collect();
    if tables.len() > MOST_PINS {
        return Err(Problem::new(format!("the limit is {MOST_PINS} pinned runs")).into());
    }
    let pin = |table| {
        let [name, cost] = ["name", "cost"].map(|key| string(table, key).unwrap_or_default());
        Ok(Pin { name, cost, scenario: scenario(table)? })
    };
    tables.into_iter().map(pin).collect()
}

fn scenario(table: &Table) -> Result<Scenario, Problems> {
    Scenario::parse(&string(table, "scenario").ok_or_else(damaged)?)
}

fn string(table: &Table, key: &str) -> Option<String> {
    Some(table.get(key)?.as_str()?.to_owned())
}

fn damaged() -> Problem {
    Problem::new("it is damaged")
}

//! Machine profiles: the ones that come with the product, and the `[machine]` table that holds any other.

use std::sync::LazyLock;

use pghorizon_sim::Machine;

use crate::draft::Part;
use crate::fields::{PROFILES, profile};
use crate::problem::Log;
use crate::{FORMAT, Problem, Problems, read, syntax, tidy_text};

/// The profiles that come with the product. The first is the default.
pub const NAMES: &[&str] = PROFILES;
const FILES: [&str; 2] = [include_str!("../profiles/xeon-88.toml"), include_str!("../profiles/small-vm.toml")];

pub fn named(name: &str) -> Option<Machine> {
    static MACHINES: LazyLock<[Machine; 2]> = LazyLock::new(|| {
        FILES.map(|file| overlay(Machine::default(), &table_of(file).expect("a test reads every profile")))
    });
    NAMES.iter().position(|known| *known == name).map(|index| MACHINES[index].clone())
}

/// A profile file, which is also a scenario's `[machine]` table.
pub fn to_toml(machine: &Machine) -> String {
    let line = |constant: &pghorizon_sim::Constant| format!("{} = {:?}\n", constant.name, (constant.get)(machine));
    format!("[machine]\nformat = {FORMAT}\n{}", Machine::CONSTANTS.iter().map(line).collect::<String>())
}

/// Reads a profile file. Constants that it leaves out are those of its `base`.
pub fn parse(text: &str) -> Result<Machine, Problems> {
    table_of(&tidy_text(text)).map(|table| build(&table))
}

pub(crate) fn build(table: &Part) -> Machine {
    overlay(named(table.text(profile::BASE)).unwrap_or_default(), table)
}

fn overlay(mut machine: Machine, table: &Part) -> Machine {
    for constant in Machine::CONSTANTS {
        if let Some(value) = table.get(profile::key(constant)) {
            (constant.set)(&mut machine, value);
        }
    }
    machine
}

fn table_of(text: &str) -> Result<Part, Problems> {
    let mut log = Log::default();
    let Some(document) = syntax::parse(text, &mut log) else { return Err(log.into_problems()) };
    let Some(table) = read::profile(&document, &mut log) else {
        return Err(Problem::new("there is no [machine] table").fix("`pghorizon calibrate` writes one").into());
    };
    if log.problems.is_empty() { Ok(table) } else { Err(log.into_problems()) }
}

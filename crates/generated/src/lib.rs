//! Seeded scenarios of the kind that people build: up to three nodes and a standby, with a few faults.

#![warn(missing_docs)]

mod dice;
mod parts;

use pghorizon_scenario::Scenario;

use self::dice::Dice;

const DURATIONS_S: [u32; 9] = [120, 300, 600, 600, 1_200, 3_600, 3_600, 14_400, 86_400];

/// One generated scenario, as the blocks of its file.
#[derive(Clone, Debug)]
pub struct Generated {
    top: String,
    /// Each is a heading and its lines.
    blocks: Vec<String>,
}

impl Generated {
    /// The same seed always gives the same scenario. Its first subscription, if it has any, is `feed`.
    pub fn new(seed: u64) -> Self {
        let mut dice = Dice::new(seed);
        let duration_s = dice.pick(&DURATIONS_S);
        let machine = dice.line(0.2, |_| "machine = 'small-vm'".into());
        let limits = dice.line(0.1, |_| "limits = 'default'".into());
        Self {
            top: format!("format = 1\nduration = {duration_s}\n{machine}{limits}"),
            blocks: parts::all(dice, duration_s),
        }
    }

    /// The same with its parts and events in the opposite order.
    pub fn reversed(mut self) -> Self {
        self.blocks.reverse();
        self
    }

    /// Reads it as a user's file would be.
    pub fn scenario(&self) -> Scenario {
        let text = self.blocks.iter().fold(self.top.clone(), |text, block| text + "\n" + block);
        Scenario::parse(&text).unwrap_or_else(|problems| panic!("{problems}\nin the generated scenario\n{text}"))
    }
}

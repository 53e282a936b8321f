//! The colours of `web/styles/tokens.css`.

use pghorizon_analysis::{State, Verdict};
use serde::{Serialize, Serializer};

const SERVERS: [&str; 12] = [
    "tone-node-0",
    "tone-node-1",
    "tone-node-2",
    "tone-node-3",
    "tone-node-4",
    "tone-node-5",
    "tone-node-6",
    "tone-node-7",
    "tone-node-8",
    "tone-node-9",
    "tone-node-10",
    "tone-node-11",
];

/// A colour, by its meaning.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tone {
    /// The colour of a server: the model's nodes in order, then its standbys.
    Server(usize),
    /// All is well.
    Good,
    /// It needs a look.
    Warn,
    /// It is broken.
    Bad,
    /// That of text.
    Ink,
    /// That of an aside.
    Muted,
}

impl Tone {
    /// Good, in need of a look, or broken.
    pub fn of(verdict: &Verdict) -> Self {
        Self::of_state(verdict.state, verdict.foresees_trouble() || verdict.is_unknown())
    }

    /// The same for one subscription.
    pub fn of_state(state: State, is_in_doubt: bool) -> Self {
        match state {
            State::Steady | State::KeepsUp if is_in_doubt => Self::Warn,
            State::Steady | State::KeepsUp => Self::Good,
            State::HorizonHeld | State::Copying | State::CatchesUp | State::Slowed => Self::Warn,
            State::Stalled | State::NeverCatchesUp | State::Collapsed | State::DiskFull => Self::Bad,
        }
    }

    /// The class that sets `--tone`.
    pub fn class(self) -> &'static str {
        match self {
            Self::Server(index) => SERVERS[index % SERVERS.len()],
            Self::Good => "tone-good",
            Self::Warn => "tone-warn",
            Self::Bad => "tone-bad",
            Self::Ink => "tone-ink",
            Self::Muted => "tone-muted",
        }
    }
}

impl Serialize for Tone {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.class().trim_start_matches("tone-"))
    }
}

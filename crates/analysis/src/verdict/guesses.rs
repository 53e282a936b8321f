//! What the inputs that a scenario marks as assumed do to its verdict. No all-clear rests on one.

use pghorizon_scenario::doubt::Assumption;
use serde::{Serialize, Serializer};

use super::{Cause, Feed, State, Verdict};
use crate::Scope;
use crate::moment::Moment;
use crate::words::{assumed_input, list};

pub(super) const UNKNOWN: &str = "Unknown";
/// Of the cause that holds what would be said if the guesses were right.
pub(super) const TOPIC: &str = "Assumed";
const TO_SETTLE: &str = "Two samples of the collecting query from each server would settle it";

/// The assumed inputs that bear on some parts of a scenario.
pub(super) struct Guesses {
    /// Such as `the load of orders`.
    inputs: Vec<String>,
    /// Whether the state is an all-clear, and rests on them.
    pub leave_unknown: bool,
}

impl Guesses {
    pub(super) fn on(state: State, assumed: &[Assumption], now: Moment, scope: &Scope) -> Self {
        let model = now.model;
        let (mut inputs, mut decisive) = (Vec::new(), Vec::new());
        for assumption in assumed {
            let (matters, is_decisive) = match *assumption {
                Assumption::Health => (true, true),
                // A load that is seen to be kept up with needs no model. How soon a backlog drains does.
                Assumption::Machine => (true, state == State::CatchesUp),
                Assumption::Storage(at) => (scope.touches(model, at), true),
                Assumption::Rate(at) | Assumption::MeasuredTps(at) => (scope.touches(model, now.node_of(at)), true),
                Assumption::ApplyTps(at) | Assumption::Backlog(at) => (scope.subscriptions.contains(&at), true),
                Assumption::CopyRate(at) => (scope.subscriptions.contains(&at), false),
            };
            let input = assumed_input(*assumption, model);
            if matters && !inputs.contains(&input) {
                decisive.extend(is_decisive.then(|| input.clone()));
                inputs.push(input);
            }
        }
        let is_all_clear = matches!(state, State::Steady | State::KeepsUp | State::CatchesUp);
        let leave_unknown = is_all_clear && !decisive.is_empty();
        Self { inputs: if leave_unknown { decisive } else { inputs }, leave_unknown }
    }

    /// What to say in place of some sentences about the same parts.
    pub(super) fn qualify(&self, text: String) -> String {
        let verb = if self.inputs.len() == 1 { "is" } else { "are" };
        let guessed = || format!("{} {verb} assumed", list(&self.inputs));
        match (self.inputs.is_empty(), self.leave_unknown) {
            (true, _) => text,
            (_, true) => format!("Whether all is well is unknown, since {}. {TO_SETTLE}.", guessed()),
            (_, false) => format!("{text} {}.", guessed().replacen('t', "T", 1)),
        }
    }
}

pub(super) fn or_unknown<S: Serializer>(state: &Option<State>, serializer: S) -> Result<S::Ok, S::Error> {
    match state {
        Some(state) => state.serialize(serializer),
        None => serializer.serialize_str("unknown"),
    }
}

impl Feed {
    /// As [`Verdict::is_unknown`].
    pub fn is_unknown(&self) -> bool {
        self.known_state.is_none()
    }
}

impl Verdict {
    /// Whether it would be an all-clear but rests on an assumed input. Its `state` is then that of the guess.
    pub fn is_unknown(&self) -> bool {
        self.causes.iter().any(|cause| cause.topic == TOPIC)
    }

    pub(super) fn allow_for(&mut self, assumed: &[Assumption], now: Moment, scope: &Scope) {
        for feed in &mut self.subscriptions {
            let guesses = Guesses::on(feed.state, assumed, now, &Scope::of_subscription(now.model, feed.index));
            feed.known_state = (!guesses.leave_unknown).then_some(feed.state);
            feed.headline = guesses.qualify(std::mem::take(&mut feed.headline));
        }
        let guesses = Guesses::on(self.state, assumed, now, scope);
        if guesses.leave_unknown {
            let text = format!("If the guesses are right: {}", self.headline);
            self.causes.insert(0, Cause { topic: TOPIC, figure: self.state.label().into(), text });
        }
        self.headline = guesses.qualify(std::mem::take(&mut self.headline));
    }
}

//! How the inputs that a scenario marks as assumed qualify its verdict. A healthy verdict that depends on one is
//! reported as unknown.

use pghorizon_scenario::doubt::Assumption;

use super::{Cause, State, Verdict};
use crate::Scope;
use crate::moment::Moment;
use crate::words::{assumed_input, list};

/// The topic of the cause that gives the verdict as it would be if the assumed values were right.
pub(super) const TOPIC: &str = "Assumed";
const TO_SETTLE: &str = "To find out, run the collecting query twice on each server and import the results";

/// The assumed inputs that affect the verdict on a scope.
pub(super) struct AssumedInputs {
    /// Such as `the load of workload orders`.
    inputs: Vec<String>,
    /// Whether the state is healthy, and depends on them.
    pub leave_unknown: bool,
}

impl AssumedInputs {
    pub(super) fn on(state: State, assumed: &[Assumption], now: Moment, scope: &Scope) -> Self {
        let model = now.model;
        let (mut inputs, mut decisive) = (Vec::new(), Vec::new());
        for assumption in assumed {
            let (matters, is_decisive) = match *assumption {
                Assumption::Health => (true, true),
                // Real servers show that apply keeps up, whatever the machine. How soon a backlog drains depends on it.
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

    /// Adds the assumptions to `text`, or replaces it where they leave the verdict unknown.
    pub(super) fn qualify(&self, text: String) -> String {
        let verb = if self.inputs.len() == 1 { "is" } else { "are" };
        let assumed = || format!("{} {verb} assumed", list(&self.inputs));
        match (self.inputs.is_empty(), self.leave_unknown) {
            (true, _) => text,
            (_, true) => format!("It is not known whether all is well, because {}. {TO_SETTLE}.", assumed()),
            (_, false) => format!("{text} {}.", assumed().replacen('t', "T", 1)),
        }
    }
}

impl Verdict {
    /// Whether it would be healthy but depends on an assumed input. Its `state` is then what the assumed values give.
    pub fn is_unknown(&self) -> bool {
        self.causes.iter().any(|cause| cause.topic == TOPIC)
    }

    pub(super) fn allow_for(&mut self, assumed: &[Assumption], now: Moment, scope: &Scope) {
        for feed in &mut self.subscriptions {
            let inputs = AssumedInputs::on(feed.state, assumed, now, &Scope::of_subscription(now.model, feed.index));
            feed.known_state = (!inputs.leave_unknown).then_some(feed.state);
            feed.headline = inputs.qualify(std::mem::take(&mut feed.headline));
        }
        let inputs = AssumedInputs::on(self.state, assumed, now, scope);
        if inputs.leave_unknown {
            let text = format!("If the assumed values are right: {}", self.headline);
            self.causes.insert(0, Cause { topic: TOPIC, figure: self.state.label().into(), text });
        }
        self.headline = inputs.qualify(std::mem::take(&mut self.headline));
    }
}

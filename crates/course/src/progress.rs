//! What a reader has done, as text for the browser to keep.

use std::fmt;

use crate::Lesson;

/// One line for each step that is done: the lesson's name, the step's number, and the choice if it was a question.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Progress(Vec<(String, usize, usize)>);

impl Progress {
    /// Lines that make no sense are passed over, so that damage costs those steps alone.
    pub fn parse(text: &str) -> Self {
        let line = |line: &str| {
            let mut words = line.split(' ');
            Some((words.next()?.to_owned(), words.next()?.parse().ok()?, words.next()?.parse().ok()?))
        };
        Self(text.lines().filter_map(line).collect())
    }

    /// The name under which a lesson from a file is remembered (FNV-1a of its text).
    pub fn name_of_own(text: &str) -> String {
        let hash = text.bytes().fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
        format!("own-{hash:08x}")
    }

    /// If the step with this index is done: the choice that was made, or 0.
    pub fn of(&self, name: &str, step: usize) -> Option<usize> {
        self.0.iter().find(|done| done.0 == name && done.1 == step + 1).map(|done| done.2)
    }

    pub fn mark(&mut self, name: &str, step: usize, choice: usize) {
        self.forget(name, step);
        self.0.push((name.into(), step + 1, choice));
    }

    pub fn forget(&mut self, name: &str, step: usize) {
        self.0.retain(|done| done.0 != name || done.1 != step + 1);
    }

    /// Adds the steps of another that this one has not done.
    pub fn merge(&mut self, other: &Self) {
        let missing: Vec<_> = other
            .0
            .iter()
            .filter(|done| self.0.iter().all(|own| (&own.0, own.1) != (&done.0, done.1)))
            .cloned()
            .collect();
        self.0.extend(missing);
    }

    /// The index of the first step that is still to do.
    pub fn next_step(&self, name: &str, lesson: &Lesson) -> Option<usize> {
        (0..lesson.steps.len()).find(|&step| self.of(name, step).is_none())
    }
}

impl fmt::Display for Progress {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.iter().try_for_each(|(name, step, choice)| writeln!(f, "{name} {step} {choice}"))
    }
}

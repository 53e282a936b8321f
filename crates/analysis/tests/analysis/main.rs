//! Reports, verdicts and remedies, through the public interface.

mod answers;
mod production;
mod properties;
mod questions;
mod ranges;
mod remedies;
mod report;
mod servers;
mod support;
mod verdict;
mod wording;

//! Reports, verdicts and remedies, through the public interface.

mod answers;
mod docs;
mod properties;
mod questions;
mod remedies;
mod report;
mod servers;
mod support;
mod verdict;

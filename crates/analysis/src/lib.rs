//! The results of a run: its values, a verdict in words, remedies, and what the servers would show.
//!
//! ```
//! use pghorizon_analysis::{Report, State, Verdict};
//! use pghorizon_scenario::Scenario;
//!
//! let scenario = Scenario::parse(
//!     r#"
//!     format = 1
//!     duration = "10min"
//!     node = { pub = {}, sub = {} }
//!     workload.orders = { node = "pub", clients = 4, rate = 500 }
//!     subscription.feed = { from = "pub", to = "sub", workloads = ["orders"], copy_data = false }
//!     "#,
//! )?;
//! let report = Report::new(&scenario, None)?;
//! assert_eq!(report.values("workload.orders.tps")?.len(), 600);
//! assert_eq!(Verdict::last(&report).state, State::KeepsUp);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![warn(unreachable_pub)]

mod check;
mod compare;
#[doc(hidden)]
pub mod ensemble;
mod events;
mod export;
mod job;
mod log;
mod moment;
mod path;
mod ranges;
mod remedy;
mod report;
mod scope;
mod series;
mod summary;
mod verdict;
mod views;
pub mod words;

pub use check::{Check, Checked, Sign, parse_condition};
#[doc(hidden)]
pub use compare::why_incomparable;
pub use compare::{changes, compare, compare_in_slices};
pub use ensemble::Peak;
pub use events::Event;
pub use export::{csv_cell, written};
pub use job::{Job, Progress, finish};
#[doc(hidden)]
pub use log::log_tail;
pub use log::{LogLine, server_log};
#[doc(hidden)]
pub use moment::Moment;
pub use path::UnknownOutput;
pub use pghorizon_sim::TooLarge;
#[doc(hidden)]
pub use ranges::Extremes;
pub use ranges::{Band, Ranges};
pub use remedy::{Advice, Remedy, RemedyKind, remedies, remedies_job};
pub use report::{Report, Trial, default_interval_s};
#[doc(hidden)]
pub use scope::Scope;
pub use series::Series;
#[doc(hidden)]
pub use summary::Measure;
pub use summary::{Figure, Output, Unit};
pub use verdict::{Bottleneck, Cause, Feed, Holder, Horizon, Slowdown, State, Verdict, Warning, WarningKind};
#[doc(hidden)]
pub use verdict::{Brief, LagUnit};
#[doc(hidden)]
pub use views::Query;
pub use views::View;

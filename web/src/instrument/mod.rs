//! What runs and shows a scenario, whichever view it is in.

mod clock;
mod curves;
mod diagram;
mod job;
mod part;
mod run_chart;
mod servers;
mod syncs;
mod time_bar;

pub use clock::{Clock, SPEEDS, Transport, use_clock, use_clock_from};
pub use curves::{Measured, Quantity};
pub use diagram::{Diagram, Gesture};
pub use job::{AT_ONCE_MS, Running, Work, use_job, use_report};
pub use part::Part;
pub use run_chart::RunChart;
pub use servers::server_tone;
pub use syncs::SyncTimeline;
pub use time_bar::{Handling, Marker, TimeBar};

//! What runs and shows a scenario, whichever view it is in.

mod clock;
mod diagram;
mod job;
mod picture;
mod run_chart;
mod saving;
mod syncs;
mod time_bar;

pub use clock::{Clock, SPEEDS, Transport, use_clock, use_clock_from};
pub use diagram::{Diagram, Gesture};
pub use job::{AT_ONCE_MS, Running, Work, use_job, use_report};
pub use picture::InsidePicture;
pub use run_chart::{Pinned, RunChart, with_view};
pub use saving::use_saving;
pub use syncs::SyncTimeline;
pub use time_bar::{Handling, Marker, TimeBar};

//! The components that every view is made of. They know nothing of scenarios.

mod button;
mod chart;
mod chart_table;
mod dialog;
mod field;
mod hooks;
mod icon;
mod notice;
mod plot;
mod tone;
mod unit;

pub use button::{Button, FileButton, Segments};
pub use chart::Chart;
pub use dialog::Dialog;
pub use field::{Select, Slider, Switch, TextField};
pub use hooks::{Shared, use_id, use_listener};
pub use icon::Icon;
pub use notice::{Notices, notify};
pub use plot::{Flag, Line, Mark, Marks, Plot, Stroke};
pub use tone::Tone;
pub use unit::Unit;

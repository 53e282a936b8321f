//! The components that every view is made of. They know nothing of scenarios.

mod button;
mod chart;
mod dialog;
mod field;
mod files;
mod hooks;
mod icon;
mod notice;
mod share;

pub use button::{Button, FileButton, Segments};
pub use chart::{Chart, sketch};
pub use dialog::Dialog;
pub use field::{Select, Slider, Switch, TextField};
pub use files::{copy, read_file};
pub use hooks::{Shared, use_id, use_is_in_view, use_listener, use_remembered};
pub use icon::Icon;
pub use notice::{Notices, notify, offer};
pub use pghorizon_playground::chart::{Flag, Line, Mark, Plot, Stroke, Tone, Unit};
pub use share::{ShareButton, ShareDialog};

/// Text whose long names wrap after an underscore rather than in the middle of a word.
pub fn wrapping(text: &str) -> yew::Html {
    yew::html! { for word in text.split_inclusive('_') { {word}<wbr /> } }
}

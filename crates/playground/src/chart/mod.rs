//! What the charts of a run show, and which of them come first.

mod curves;
mod measured;
mod picture;
mod plot;
mod quantity;
mod sketch;
mod subject;
mod syncs;
mod unit;
mod view;

pub use self::measured::Measured;
pub use self::picture::Picture;
pub use self::plot::{Flag, Line, Mark, Marks, Plot, Stroke};
pub use self::quantity::Quantity;
pub use self::sketch::Sketch;
pub use self::subject::Topic;
pub use self::syncs::{STAGES, Syncs};
pub use self::unit::Unit;
pub use self::view::View;
pub use crate::tone::Tone;

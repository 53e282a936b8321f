//! The model's behaviour, a module for each.

mod apply;
mod properties;
mod random;
mod retention;
mod standbys;
mod storage;
mod stories;
mod sync;
mod timelines;

//! The model's behaviour, a module for each.

mod apply;
mod faults;
mod pages;
mod properties;
mod random;
mod retention;
mod slots;
mod standbys;
mod storage;
mod stories;
mod sync;
mod synchronous;
mod timelines;

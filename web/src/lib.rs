//! The pghorizon page.

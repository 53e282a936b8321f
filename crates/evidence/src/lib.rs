//! Measurements of real servers, and the model fitted and checked against them.

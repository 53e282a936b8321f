//! Sweeps and solvers over scenarios.

//! What is asked of runs: reports, verdicts, remedies, evidence and fitting.

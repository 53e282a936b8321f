//! Row versions and conflicts, one transaction at a time.

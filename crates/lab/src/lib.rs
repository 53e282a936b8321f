//! Runs a scenario on throwaway PostgreSQL servers.

SELECT format('ALTER DATABASE %I RESET default_transaction_read_only', current_database()) \gexec
-- End the sessions that began as read-only, since they would stay read-only.
SELECT count(pg_terminate_backend(pid)) AS ended_sessions FROM pg_stat_activity
WHERE datname = current_database() AND backend_type = 'client backend' AND pid <> pg_backend_pid();

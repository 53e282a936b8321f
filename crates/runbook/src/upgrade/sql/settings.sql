{own_settings}
SELECT 'ALTER SYSTEM SET wal_level = logical' WHERE current_setting('wal_level') <> 'logical' \gexec
SELECT pg_reload_conf() AS reloaded, current_setting('wal_level') <> 'logical' AS needs_restart;

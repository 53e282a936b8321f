SET client_min_messages = warning;
DROP PUBLICATION IF EXISTS pghorizon_upgrade;
DROP SCHEMA IF EXISTS pghorizon_upgrade CASCADE;
SELECT 'ALTER SYSTEM RESET max_slot_wal_keep_size' FROM pg_settings WHERE name = 'max_slot_wal_keep_size' AND setting = '{limit_mb}' \gexec
SELECT pg_reload_conf() AS reloaded;

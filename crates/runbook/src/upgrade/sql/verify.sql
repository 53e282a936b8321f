SELECT EXISTS (TABLE copies) AS is_due \gset
\if :is_due
DO $$ BEGIN
  PERFORM pg_temp.stop(format('Table %s is not copied yet. Wait for it and run this step again, or undo the runbook.', srrelid::regclass)) FROM copies WHERE NOT is_ready;
  PERFORM pg_temp.stop(format('Index %s is not built yet. Run the step that builds it, or undo the runbook.', name)) FROM pghorizon_upgrade.later WHERE to_regclass(name) IS NULL;
END $$;
{take_over}
-- From here on, this server's changes are kept for the old one.
SELECT 'CREATE PUBLICATION pghorizon_back FOR ALL TABLES' WHERE NOT EXISTS (SELECT FROM pg_publication WHERE pubname = 'pghorizon_back') \gexec
SET lock_timeout = 0;
SELECT 'SELECT slot_name AS created_slot FROM pg_create_logical_replication_slot(''pghorizon_back'', ''pgoutput'')'
WHERE NOT EXISTS (SELECT FROM pg_replication_slots WHERE slot_name = 'pghorizon_back') \gexec
DROP SUBSCRIPTION pghorizon_upgrade;
\endif
SELECT pg_temp.stop('Nothing has been copied. Run the steps before this one first.') WHERE NOT EXISTS (SELECT FROM pg_replication_slots WHERE slot_name = 'pghorizon_back') \gexec
DROP TABLE IF EXISTS pghorizon_upgrade.later;

SELECT to_regnamespace('pghorizon_upgrade') IS NOT NULL AS has_begun \gset
\if :has_begun
SELECT pg_temp.stop('The old server still replicates from this one. Run the steps before this one first.') FROM pg_replication_slots
WHERE slot_name = 'pghorizon_back' AND (active OR EXISTS (SELECT FROM pghorizon_upgrade.facts WHERE kind = 'opened')) \gexec
DO $$ BEGIN PERFORM pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE slot_name = 'pghorizon_back'; END $$;
\endif
SET client_min_messages = warning;
DROP PUBLICATION IF EXISTS pghorizon_back;

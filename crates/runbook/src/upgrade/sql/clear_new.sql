SELECT pg_temp.stop('The old server still replicates from this one. Run the step before this one first.')
FROM pg_replication_slots WHERE slot_name = 'pghorizon_back' \gexec
SELECT pg_temp.stop('The upgrade is under way. Run the steps before this one first.') FROM pg_subscription WHERE subname = 'pghorizon_upgrade' \gexec
SET client_min_messages = warning;
DROP PUBLICATION IF EXISTS pghorizon_back;
DROP SCHEMA IF EXISTS pghorizon_upgrade CASCADE;

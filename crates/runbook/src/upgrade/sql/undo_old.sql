SELECT to_regnamespace('pghorizon_upgrade') IS NOT NULL AS has_begun, EXISTS (TABLE back) AS follows \gset
\if :follows
{fingerprint}
{take_over}
DROP SUBSCRIPTION pghorizon_back;
\endif
\if :has_begun
SELECT pg_temp.stop('The upgrade cannot be undone: the new server has accepted writes that this one did not get.')
FROM pghorizon_upgrade.facts HAVING bool_or(kind = 'opened') AND NOT bool_or(version = {other} AND kind = 'stopped') \gexec
CALL pg_temp.wait($$ SELECT 'a walsender still runs: ' || pg_terminate_backend(active_pid) FROM pg_replication_slots WHERE slot_name = 'pghorizon_upgrade' AND active $$,
                  'Run the step before this one first.');
DO $$ BEGIN PERFORM pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE slot_name = 'pghorizon_upgrade'; END $$;
SELECT {is_read_only} AS is_stopped \gset
\if :is_stopped
{open_writes}
\endif
\endif
{clear_old}

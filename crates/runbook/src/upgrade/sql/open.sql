SELECT pg_temp.stop('The upgrade is being undone, so this server must not accept writes.') FROM pghorizon_upgrade.facts WHERE version = {own} AND kind = 'stopped' \gexec
SELECT {is_read_only} AS is_due \gset
\if :is_due
CALL pg_temp.wait($$
  SELECT 'the old server is not replicating from this one' WHERE NOT EXISTS (SELECT FROM pg_replication_slots WHERE slot_name = 'pghorizon_back' AND active)
$$, 'Run the step before this one first; if it has run, see the old server''s log.');
INSERT INTO pghorizon_upgrade.facts VALUES ({own}, 'opened', '', NULL, now()) ON CONFLICT DO NOTHING;
{open_writes}
\endif

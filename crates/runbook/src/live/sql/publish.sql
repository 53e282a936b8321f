SELECT NOT EXISTS (TABLE new_publications) AS is_due \gset
\if :is_due
BEGIN;
{create_publications}
{create_mark}
DO $$ BEGIN
  PERFORM pg_temp.stop(format('The new publications differ from the old in table %I.%I. Collect and import again.', schemaname, tablename))
  FROM pg_publication_tables WHERE pubname = ANY ({old_publications} || {new_publications}) GROUP BY schemaname, tablename
  HAVING bool_or(pubname = ANY ({old_publications})) <> bool_or(pubname IN (SELECT pubname FROM new_publications));
END $$;
COMMIT;
\endif
DO $$ BEGIN
  PERFORM pg_temp.stop('A new slot has been dropped since the wait, and one created now would miss changes. Undo the runbook, and start again.')
  FROM pg_publication WHERE pubname = {go_name} AND (SELECT count(*) FROM new_slots) < {parts};
END $$;
-- Each slot waits for the transactions that are open now, and blocks nobody.
SET lock_timeout = 0;
SELECT format('SELECT slot_name AS created_slot FROM pg_create_logical_replication_slot(%L, ''pgoutput''{slot_options})', name)
FROM unnest({new_slots}) name WHERE name NOT IN (SELECT slot_name FROM new_slots) \gexec

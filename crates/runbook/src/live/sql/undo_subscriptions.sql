DO $$ BEGIN
  PERFORM pg_temp.stop('The point of no return has been passed. Finish the runbook; then collect and import again, and plan the reverse change.')
  WHERE EXISTS (SELECT FROM new_subscriptions WHERE stamp = {done}) OR (SELECT count(*) FROM old_subscriptions) < cardinality({old_subscriptions});
END $$;
SELECT to_regnamespace('{mark}') IS NOT NULL AS has_mark \gset
\if :has_mark
{disable_old}
{await_workers}
\endif
BEGIN;
SELECT format('ALTER SUBSCRIPTION %I DROP PUBLICATION {mark} WITH (refresh = false)', subname)
FROM old_subscriptions WHERE '{mark}' = ANY (subpublications) \gexec
{drop_mark_table}
-- The next step drops their slots.
SELECT format('ALTER SUBSCRIPTION %I SET (slot_name = NONE)', subname), format('DROP SUBSCRIPTION %I', subname)
FROM new_subscriptions WHERE stamp = {stamp} \gexec
{enable_old}
COMMIT;

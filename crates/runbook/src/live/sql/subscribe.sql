SELECT NOT EXISTS (TABLE new_subscriptions) AS is_due, pg_temp.connection() AS connection \gset
\if :is_due
-- An error must not print the statement, which may hold a password.
\set VERBOSITY terse
BEGIN;
{create_subscriptions}
DO $$ BEGIN
{same_tables}
  PERFORM pg_temp.stop(format('Subscription %I has no table. Run step %s first.', subname, {publish_step}))
  FROM new_subscriptions WHERE cardinality(tables) = 0;
END $$;
COMMIT;
\set VERBOSITY default
\endif
\unset connection

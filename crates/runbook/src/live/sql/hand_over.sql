CREATE OR REPLACE TEMP VIEW positions AS
  SELECT subname, coalesce(pg_replication_origin_progress('pg_' || oid, true), '0/0') AS applied,
         EXISTS (SELECT FROM pg_prepared_xacts WHERE starts_with(gid, 'pg_gid_' || oid || '_')) AS has_prepared
  FROM old_subscriptions;
DO $$ DECLARE behind text[]; name text; BEGIN
  IF EXISTS (SELECT FROM new_subscriptions WHERE stamp = {done}) THEN RETURN; END IF;
{may_hand_over}
  FOR attempt IN 1..10 LOOP
    {stop_old}
    {await_workers}
    behind := ARRAY(SELECT subname FROM positions WHERE has_prepared OR applied < (SELECT max(applied) FROM positions));
    EXIT WHEN cardinality(behind) = 0;
    FOREACH name IN ARRAY behind LOOP EXECUTE format('ALTER SUBSCRIPTION %I ENABLE', name); END LOOP;
    COMMIT;
    PERFORM pg_sleep(attempt);
  END LOOP;
  PERFORM pg_temp.stop('The old subscriptions did not all stop at the same position, or one has a prepared transaction. Run this step again, or undo the runbook.')
  WHERE cardinality(behind) > 0;
  -- The rest is one transaction.
{same_tables}
  PERFORM pg_replication_origin_advance('pg_' || oid, applied)
  FROM new_subscriptions, (SELECT max(applied) FROM positions) old (applied) WHERE applied > '0/0';
  {start_new}
END $$;

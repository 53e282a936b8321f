CREATE OR REPLACE TEMP VIEW streaming AS
  SELECT name, pid FROM unnest({running}) name JOIN subscriptions s ON subname = name
  LEFT JOIN pg_stat_subscription w ON subid = s.oid AND relid IS NULL AND received_lsn IS NOT NULL
    AND pid IN (SELECT pid FROM pg_stat_activity WHERE backend_start < clock_timestamp() - interval '2s' OR backend_start IS NULL);
DO $$ BEGIN
  PERFORM pg_temp.stop(format('Subscription %I is not enabled. Run the steps before this one; if they have run, see the log.', name))
  FROM unnest({running}) name WHERE name NOT IN (SELECT subname FROM subscriptions WHERE subenabled);
END $$;
CALL pg_temp.wait($$
  SELECT format('no worker of %I has stayed up for 2 s', name) FROM streaming GROUP BY name HAVING count(pid) = 0 ORDER BY name
$$, 'This server''s log says why. Fix that, and run this step again.');

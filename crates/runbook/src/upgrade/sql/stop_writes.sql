SELECT format('ALTER DATABASE %I SET default_transaction_read_only = on', current_database()) \gexec
SELECT clock_timestamp() + '0.1s' AS stopped_at, pg_sleep(0.2) AS slept \gset
CALL pg_temp.wait(format($$
  SELECT count(pg_terminate_backend(pid)) || ' sessions could still write' FROM pg_stat_activity
  WHERE datname = current_database() AND backend_type = 'client backend' AND pid <> pg_backend_pid() AND backend_start < %L HAVING count(*) > 0
$$, :'stopped_at'), 'Writes are stopped. Run this step again, or undo the runbook.');
DO $$ DECLARE it record; keys jsonb; BEGIN
  PERFORM pg_temp.stop(format('Transaction %L is prepared. Writes are stopped: commit it or roll it back, and run this step again, or undo the runbook.', gid))
  FROM pg_prepared_xacts WHERE database = current_database();
  DELETE FROM pghorizon_upgrade.facts WHERE version = {own} AND kind <> 'opened';
  FOR it IN TABLE tables LOOP
    keys := CASE WHEN NOT it.is_small THEN '[]' END;
    IF NOT it.is_small AND it.key IS NOT NULL THEN
      EXECUTE format('SELECT coalesce(jsonb_agg(k.*), ''[]'') FROM (SELECT %s FROM ONLY %s ORDER BY %s LIMIT {sample_rows}) k', it.key, it.name, it.latest) INTO keys;
    END IF;
    INSERT INTO pghorizon_upgrade.facts VALUES ({own}, 'table', it.name, keys, pg_temp.fingerprint(it.name, keys));
  END LOOP;
  FOR it IN SELECT oid::regclass::text AS name FROM pg_class WHERE relkind = 'S' AND relpersistence <> 't' LOOP
    EXECUTE format('INSERT INTO pghorizon_upgrade.facts SELECT {own}, ''sequence'', %L, to_jsonb(is_called), last_value FROM %s', it.name, it.name);
  END LOOP;
  INSERT INTO pghorizon_upgrade.facts VALUES ({own}, 'stopped', '', NULL, now());
END $$;

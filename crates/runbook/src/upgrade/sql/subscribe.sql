SELECT NOT EXISTS (SELECT FROM pg_subscription JOIN pg_database d ON d.oid = subdbid WHERE subname = 'pghorizon_upgrade' AND datname = current_database()) AS is_due \gset
\if :is_due
DO $$ DECLARE name regclass; has_rows bool; BEGIN
  PERFORM pg_temp.stop('The schema is missing. Run the step before this one first.') WHERE to_regclass('pghorizon_upgrade.facts') IS NULL;
  FOR name IN SELECT oid FROM pg_class WHERE relkind = 'r' AND relpersistence = 'p' AND oid >= 16384 AND oid <> 'pghorizon_upgrade.later'::regclass LOOP
    EXECUTE format('SELECT EXISTS (SELECT FROM ONLY %s)', name) INTO has_rows;
    PERFORM pg_temp.stop(format('Table %s has rows, which the copy would duplicate. Start again in a new database.', name)) WHERE has_rows;
  END LOOP;
END $$;
CREATE SUBSCRIPTION pghorizon_upgrade CONNECTION {old_connection} PUBLICATION pghorizon_upgrade WITH (streaming = {streaming});
\endif

DO $$ BEGIN
  PERFORM pg_temp.stop('wal_level is not logical. Run the step that sets it, and restart this server.') WHERE current_setting('wal_level') <> 'logical';
  PERFORM pg_temp.stop(format('%s must be at least %s. Raise it, and restart this server.', name, used + {streams}))
  FROM pg_settings JOIN (VALUES {used}) pool (name, used) USING (name)
  WHERE setting::int < used + {streams} AND to_regclass('pghorizon_upgrade.facts') IS NULL;
END $$;

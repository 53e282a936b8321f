DO $$ BEGIN
  PERFORM pg_temp.stop(format('%s has changed to %s since it was collected. Collect and import again.', name, setting))
  FROM pg_settings JOIN (VALUES
    {settings}) expected (name, collected, planned) USING (name)
  WHERE setting NOT IN (coalesce(collected, boot_val), planned) AND vartype <> 'real'
    AND source NOT IN ('user', 'database user', 'client', 'session');
END $$;

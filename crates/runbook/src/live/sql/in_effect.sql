DO $$ BEGIN
  PERFORM pg_temp.stop(format('%s is %s, and must be %s. Run the step that sets it, and restart this server.', name, setting, needed))
  FROM pg_settings JOIN (VALUES {needs}) plan (name, needed) USING (name)
  WHERE CASE vartype WHEN 'integer' THEN lpad(setting, 9, '0') < lpad(needed, 9, '0') ELSE setting NOT IN (needed, 'logical') END;
END $$;

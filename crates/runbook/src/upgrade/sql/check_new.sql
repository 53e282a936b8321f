DO $$ BEGIN
  PERFORM pg_temp.stop('Run the upgrade as a superuser.') WHERE current_setting('is_superuser') = 'off';
  PERFORM pg_temp.stop(format('This database already has table %s. The upgrade needs an empty database.', oid::regclass))
  FROM pg_class WHERE relkind IN ('r', 'p') AND relpersistence <> 't' AND oid >= 16384 AND to_regnamespace('pghorizon_upgrade') IS NULL
    AND oid NOT IN (SELECT objid FROM pg_depend WHERE classid = 'pg_class'::regclass AND deptype = 'e');
END $$;

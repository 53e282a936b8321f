DO $$ BEGIN
  IF to_regnamespace('pghorizon_upgrade') IS NULL THEN
    -- At the cut-over the servers exchange facts through this table, whose rows arrive after all earlier changes.
    CREATE SCHEMA pghorizon_upgrade;
    CREATE TABLE pghorizon_upgrade.facts (version int, kind text, name text, keys jsonb, value text, PRIMARY KEY (version, kind, name));
    CREATE PUBLICATION pghorizon_upgrade FOR ALL TABLES;
  END IF;
END $$;

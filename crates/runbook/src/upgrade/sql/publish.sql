DO $$ BEGIN
  IF to_regnamespace('pghorizon_upgrade') IS NULL THEN
    -- What one server must tell the other at the cut-over travels in this table, behind all the changes before it.
    CREATE SCHEMA pghorizon_upgrade;
    CREATE TABLE pghorizon_upgrade.facts (version int, kind text, name text, keys jsonb, value text, PRIMARY KEY (version, kind, name));
    CREATE PUBLICATION pghorizon_upgrade FOR ALL TABLES;
  END IF;
END $$;

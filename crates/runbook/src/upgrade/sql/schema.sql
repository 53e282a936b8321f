SELECT to_regnamespace('pghorizon_upgrade') IS NULL AS is_due, {old_connection} AS old \gset
\if :is_due
\set dumped `pg_dump --dbname=:'old' --schema-only --no-publications --no-subscriptions --file=pghorizon-schema.sql && echo yes`
SELECT pg_temp.stop('pg_dump failed. The one on PATH must be of version {to}, and reach the old server.') WHERE :'dumped' <> 'yes' \gexec
BEGIN;
\include pghorizon-schema.sql
SET search_path = pg_catalog; SET client_min_messages = notice;
DO $$ DECLARE it record; BEGIN
  PERFORM pg_temp.stop('The old server has no publication yet. Run the step before this one first.') WHERE to_regclass('pghorizon_upgrade.facts') IS NULL;
  -- An extension fills its own tables, and the copy will bring the old server's rows.
  FOR it IN SELECT oid::regclass AS name FROM pg_class WHERE relkind = 'r' AND relpersistence = 'p' AND oid >= 16384 AND pg_relation_size(oid) > 0 LOOP
    EXECUTE format('TRUNCATE %s CASCADE', it.name);
  END LOOP;
  CREATE TABLE pghorizon_upgrade.later (name text, definition text);
  FOR it IN SELECT oid::regclass AS name, pg_get_indexdef(oid) AS definition FROM pg_index JOIN pg_class ON oid = indexrelid
            WHERE {builds_indexes_after} AND oid >= 16384 AND relkind = 'i' AND reltablespace = 0 AND obj_description(oid, 'pg_class') IS NULL
              AND NOT (indisunique OR indisexclusion OR indisclustered OR relispartition)
              AND oid NOT IN (SELECT objid FROM pg_depend WHERE classid = 'pg_class'::regclass AND deptype = 'e') LOOP
    INSERT INTO pghorizon_upgrade.later VALUES (it.name::text, it.definition);
    EXECUTE format('DROP INDEX %s', it.name);
  END LOOP;
  EXECUTE format('ALTER DATABASE %I SET default_transaction_read_only = on', current_database());
END $$;
COMMIT;
\endif

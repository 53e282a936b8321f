-- The connection string, and any password in it, goes from the old subscription to the new without being written here.
CREATE OR REPLACE FUNCTION pg_temp.connection() RETURNS text LANGUAGE plpgsql AS $$ BEGIN
  IF has_column_privilege('pg_subscription', 'subconninfo', 'SELECT') THEN
    RETURN (SELECT subconninfo FROM pg_subscription WHERE oid = (SELECT min(oid) FROM old_subscriptions));
  END IF;
  PERFORM pg_temp.stop('Only a superuser may read the connection string. Run this as one, or export again with the publisher''s connection and add its password to the steps by hand.')
  WHERE {connection} IS NULL;
  RETURN {connection};
END $$;
-- Asks the publisher what some publications hold, by a subscription that has no slot and is rolled back.
CREATE OR REPLACE FUNCTION pg_temp.tables_of(publications text[]) RETURNS regclass[] SET client_min_messages = error LANGUAGE plpgsql AS $$
DECLARE found_tables regclass[];
BEGIN
  EXECUTE format('CREATE SUBSCRIPTION pghorizon_probe CONNECTION %L PUBLICATION %s
                  WITH (create_slot = false, enabled = false, slot_name = NONE, copy_data = false)',
                 pg_temp.connection(), (SELECT string_agg(quote_ident(name), ', ') FROM unnest(publications) name));
  SELECT tables INTO found_tables FROM subscriptions WHERE subname = 'pghorizon_probe';
  RAISE SQLSTATE 'PH001';
EXCEPTION WHEN SQLSTATE 'PH001' THEN RETURN found_tables;
END $$;

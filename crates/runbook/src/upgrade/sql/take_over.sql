CALL pg_temp.wait($$
  SELECT 'the other server''s last write has not arrived' WHERE NOT EXISTS (SELECT FROM pghorizon_upgrade.facts WHERE version = {other} AND kind = 'stopped')
$$, 'Run the step before this one first; if it has run, see this server''s log.');
DO $$ BEGIN
  PERFORM pg_temp.stop(format('%s %s is not on this server. Create it here, and run this step again.', initcap(kind), name))
  FROM pghorizon_upgrade.facts WHERE version = {other} AND kind IN ('table', 'sequence') AND to_regclass(name) IS NULL;
  PERFORM pg_temp.stop('These tables differ between the servers: ' || string_agg(name, ', ') || '. Neither server accepts writes. {if_they_differ}')
  FROM (SELECT * FROM pghorizon_upgrade.facts WHERE version = {other} AND kind = 'table' OFFSET 0) facts
  WHERE value IS DISTINCT FROM pg_temp.fingerprint(name, keys);
  PERFORM setval(name, value::int8, keys::bool) FROM pghorizon_upgrade.facts WHERE version = {other} AND kind = 'sequence';
END $$;

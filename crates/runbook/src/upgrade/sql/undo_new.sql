SET client_min_messages = warning;
DROP SUBSCRIPTION IF EXISTS pghorizon_upgrade;
SELECT EXISTS (SELECT FROM pg_replication_slots WHERE slot_name = 'pghorizon_back' AND wal_status <> 'lost') AS has_way_back \gset
\if :has_way_back
{fingerprint}
{stop_writes}
\else
SELECT pg_temp.stop('This server accepts writes that the old one no longer gets, so the upgrade cannot be undone.')
FROM pg_class WHERE relkind = 'r' AND relpersistence = 'p' AND oid >= 16384 AND NOT {is_read_only}
  AND oid NOT IN (SELECT objid FROM pg_depend WHERE classid = 'pg_class'::regclass AND deptype = 'e') \gexec
\endif

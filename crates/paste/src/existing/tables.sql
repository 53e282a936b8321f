WITH described AS (
  SELECT c.oid, relnamespace, relkind, relpersistence, relreplident, jsonb_build_array(nspname, relname) AS name,
         (SELECT inhparent FROM pg_inherits WHERE inhrelid = c.oid AND relispartition) AS parent,
         -- A row filter takes only built-in types and collations, whose OIDs are below 16384.
         (SELECT jsonb_object_agg(attname, CASE WHEN greatest(atttypid, attcollation) < 16384 AND attgenerated = ''
                                                THEN typname ELSE 'other' END)
          FROM pg_index JOIN pg_attribute ON attrelid = indrelid AND attnum = ANY (indkey[0 : indnkeyatts - 1])
               JOIN pg_type t ON t.oid = atttypid
          WHERE indexrelid = identity.index) AS key,
         (SELECT jsonb_object_agg(i.relname, ARRAY(
                   SELECT attname FROM pg_attribute WHERE attrelid = c.oid AND NOT indisexclusion
                     AND attnum = ANY (indkey[0 : indnkeyatts - 1]) ORDER BY attname))
          FROM pg_index JOIN pg_class i ON i.oid = indexrelid
          WHERE indrelid = c.oid AND (indisunique OR indisexclusion) AND NOT i.relispartition
            AND indexrelid IS DISTINCT FROM identity.index) AS others
  FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace,
  LATERAL (SELECT min(indexrelid) AS index FROM pg_index WHERE indrelid = c.oid AND indisvalid AND indimmediate
             AND CASE relreplident WHEN 'i' THEN indisreplident WHEN 'n' THEN false ELSE indisprimary END) identity
  WHERE relkind IN ('r', 'p') AND relpersistence <> 't' AND c.oid >= 16384
), alike AS (
  -- Partitions that are just like their parent come and go without changing anything.
  SELECT t.oid, t.parent FROM described t JOIN described p ON p.oid = t.parent
  WHERE (t.relkind, t.relnamespace, t.relreplident) = ('r', p.relnamespace, p.relreplident)
    AND t.key IS NOT DISTINCT FROM p.key AND t.others IS NULL AND t.oid NOT IN (SELECT prrelid FROM pg_publication_rel)
)
SELECT jsonb_strip_nulls(jsonb_build_object('table', jsonb_build_object(
  'name', t.name, 'parent', p.name, 'key', t.key, 'unique', t.others, 'identity_full', nullif(t.relreplident = 'f', false),
  'partitioned', nullif(t.relkind = 'p', false), 'has_like_partitions', nullif(t.oid IN (SELECT parent FROM alike), false),
  'unlogged', nullif(t.relpersistence = 'u', false),
  'foreign_keys', (SELECT jsonb_agg(conname ORDER BY conname) FROM pg_constraint
                   WHERE conrelid = t.oid AND contype = 'f' AND conparentid = 0),
  'has_sequence', (SELECT bool_or(true) FROM pg_depend JOIN pg_sequence ON seqrelid = objid
                   WHERE refclassid = 'pg_class'::regclass AND refobjid = t.oid AND classid = refclassid),
  'columns', (SELECT to_hex(bit_xor(hashtext(attname || ' ' || atttypid))) FROM pg_attribute
              WHERE attrelid = t.oid AND attnum > 0 AND NOT attisdropped))))
FROM described t LEFT JOIN described p ON p.oid = t.parent WHERE t.oid NOT IN (SELECT oid FROM alike)

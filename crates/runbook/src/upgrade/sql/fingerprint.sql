CREATE OR REPLACE TEMP VIEW tables AS
  SELECT oid::regclass::text AS name, pg_table_size(oid) <= {whole_bytes} AS is_small, key.* FROM pg_class c, LATERAL (
    SELECT string_agg(quote_ident(attname), ', ' ORDER BY place) AS key, string_agg(format('%I DESC', attname), ', ' ORDER BY place) AS latest,
           string_agg(format('%I %s', attname, format_type(atttypid, atttypmod)), ', ') AS typed
    FROM pg_index, unnest(indkey[0 : indnkeyatts - 1]) WITH ORDINALITY k (number, place), pg_attribute
    WHERE indrelid = c.oid AND CASE relreplident WHEN 'i' THEN indisreplident ELSE indisprimary END AND attrelid = c.oid AND attnum = number) key
  WHERE relkind = 'r' AND relpersistence = 'p' AND oid >= 16384 AND relnamespace <> 'pghorizon_upgrade'::regnamespace;
-- The count and a hash of a table's rows with these keys, or of all its rows.
CREATE OR REPLACE FUNCTION pg_temp.fingerprint(table_name text, keys jsonb) RETURNS text LANGUAGE plpgsql
SET TimeZone = 'UTC' SET IntervalStyle = postgres SET DateStyle = ISO SET extra_float_digits = 1 SET bytea_output = hex SET lc_monetary = 'C' AS $$
DECLARE result text;
BEGIN
  EXECUTE (SELECT format('SELECT count(*) || '' rows, '' || coalesce(sum(hashtextextended(to_jsonb(t.*)::text, 0)), 0) FROM ONLY %s t %s', name,
                         CASE WHEN keys = '[]' THEN 'WHERE false'
                              WHEN keys IS NOT NULL THEN format('WHERE (%s) IN (SELECT %1$s FROM jsonb_to_recordset(%L) k (%s))', key, keys, typed) END)
           FROM tables WHERE name = table_name) INTO result;
  RETURN result;
END $$;

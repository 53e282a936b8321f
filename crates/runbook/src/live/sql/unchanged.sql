-- The definitions must be as they were collected. New tables that nothing publishes do not matter.
DO $$ BEGIN
  PERFORM pg_temp.stop('This server has changed since it was collected: ' || string_agg(DISTINCT CASE kind
           WHEN 'table' THEN format('table %I.%I', it->'name'->>0, it->'name'->>1)
           WHEN 'published' THEN format('table %I.%I in publication %I', it->'table'->>0, it->'table'->>1, it->>'publication')
           ELSE format('%s %I', kind, it->>'name') END, ', ') || '. Collect and import it again.')
  FROM (WITH locked (relid) AS (SELECT 0::oid) {definitions}) present (definition)
  FULL JOIN unnest(ARRAY[
    {recorded}]::jsonb[]) recorded (definition) USING (definition),
  jsonb_each(definition) part (kind, it)
  WHERE (present.definition IS NULL OR recorded.definition IS NULL) AND kind = ANY ({kinds})
    AND coalesce(it->>'publication', CASE kind WHEN 'table' THEN it->'name'->>0 END, it->>'name') <> ALL ({own_names})
    AND (kind <> 'table' OR recorded.definition IS NOT NULL OR it ?| ARRAY['parent', 'partitioned']
         OR it->'name' IN (SELECT jsonb_build_array(schemaname, tablename) FROM pg_publication_tables));
END $$;

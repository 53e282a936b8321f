SELECT jsonb_strip_nulls(definition)
-- These stand in for the columns that older servers lack.
FROM (SELECT NULL::bool AS puballsequences, NULL AS pubgencols, NULL::bool AS prexcept, NULL::pg_node_tree AS prqual,
             NULL::int2vector AS prattrs, NULL AS subtwophasestate, NULL AS subdisableonerr, NULL::pg_lsn AS subskiplsn,
             NULL AS subpasswordrequired, NULL AS subrunasowner, NULL AS suborigin, NULL AS subfailover,
             NULL AS subretaindeadtuples, NULL AS submaxretention, NULL AS subwalrcvtimeout, 0::oid AS subserver) older,
LATERAL (
  SELECT jsonb_build_object('publication', jsonb_build_object(
    'name', pubname, 'owner', pg_get_userbyid(pubowner), 'all_tables', nullif(puballtables, false),
    'publish', concat_ws(', ', CASE WHEN pubinsert THEN 'insert' END, CASE WHEN pubupdate THEN 'update' END,
                               CASE WHEN pubdelete THEN 'delete' END, CASE WHEN pubtruncate THEN 'truncate' END),
    'via_root', nullif(pubviaroot, false), 'all_sequences', nullif(puballsequences, false),
    'generated_columns', nullif(pubgencols::text = 's', false),
    'schemas', (SELECT jsonb_agg(nspname ORDER BY nspname)
                FROM pg_depend a JOIN pg_depend b USING (classid, objid) JOIN pg_namespace n ON n.oid = b.refobjid
                WHERE (a.refclassid, a.refobjid, b.refclassid) = (p.tableoid, p.oid, n.tableoid)))) AS definition
  FROM pg_publication p
  UNION ALL
  SELECT jsonb_build_object('published', jsonb_build_object(
    'publication', pubname, 'table', jsonb_build_array(nspname, relname), 'except', nullif(prexcept, false),
    'columns', (SELECT jsonb_agg(attname ORDER BY attnum) FROM pg_attribute
                WHERE attrelid = prrelid AND attnum = ANY (prattrs::int2[])),
    'filter', CASE WHEN prqual IS NOT NULL AND prrelid IN (SELECT relid FROM locked) THEN ''
                   ELSE pg_get_expr(prqual, prrelid) END))
  FROM pg_publication_rel JOIN pg_publication p ON p.oid = prpubid
       JOIN pg_class c ON c.oid = prrelid JOIN pg_namespace n ON n.oid = relnamespace
  UNION ALL
  SELECT jsonb_build_object('subscription', jsonb_build_object(
    'name', subname, 'owner', pg_get_userbyid(subowner), 'slot', subslotname, 'publications', subpublications,
    'disabled', nullif(NOT subenabled, false), 'skips', nullif(subskiplsn <> '0/0', false),
    'has_foreign_server', nullif(subserver <> 0, false),
    'is_copying', (SELECT bool_or(true) FROM pg_subscription_rel WHERE srsubid = u.oid AND srsubstate <> 'r'),
    'part_of', substring(obj_description(u.oid, 'pg_subscription') FROM '^pghorizon: (.*)'),
    'options', jsonb_build_object(
      'binary', subbinary::text, 'synchronous_commit', subsynccommit, 'origin', suborigin,
      'streaming', CASE left(substream::text, 1) WHEN 'p' THEN 'parallel' WHEN 't' THEN 'on' ELSE 'off' END,
      'two_phase', (subtwophasestate <> 'd')::text, 'disable_on_error', subdisableonerr::text,
      'password_required', subpasswordrequired::text, 'run_as_owner', subrunasowner::text, 'failover', subfailover::text,
      'retain_dead_tuples', subretaindeadtuples::text, 'max_retention_duration', submaxretention::text,
      'wal_receiver_timeout', subwalrcvtimeout)))
  FROM pg_subscription u WHERE subdbid = (SELECT oid FROM pg_database WHERE datname = current_database())
) defined

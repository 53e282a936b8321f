-- Run this twice, a minute or more apart, on each server, in the replicated database. PostgreSQL 14 or later.
-- It only reads, and it collects no connection string, query text or row data. Any user may run it. A member of
-- pg_monitor also sees the state of other users' sessions and of walsenders.
WITH locked AS (
  -- Asking for the size or the row filter of these tables would wait for their locks.
  SELECT coalesce(i.indrelid, t.oid, l.relation) AS relid
  FROM pg_locks l LEFT JOIN pg_index i ON i.indexrelid = l.relation LEFT JOIN pg_class t ON t.reltoastrelid = l.relation
  WHERE l.mode = 'AccessExclusiveLock' AND l.relation IS NOT NULL
), newer (relation, query) AS (
  -- Not every version has these. ts_stat, below, runs such a query only where its relation exists.
  VALUES ('pg_stat_subscription_stats',
          'SELECT s.* FROM pg_stat_subscription_stats s JOIN pg_subscription u ON u.oid = s.subid
           JOIN pg_database d ON d.oid = u.subdbid WHERE d.datname = current_database()'),
         ('pg_stat_checkpointer',
          'SELECT num_timed AS checkpoints_timed, num_requested AS checkpoints_req FROM pg_stat_checkpointer'),
         ('pg_publication_namespace',
          'SELECT pubname, nspname AS published_schema FROM pg_publication_namespace
           JOIN pg_publication p ON p.oid = pnpubid JOIN pg_namespace n ON n.oid = pnnspid')
)
SELECT (SELECT system_identifier FROM pg_control_system()) || ':' || extract(epoch FROM pg_postmaster_start_time())
         AS server,
       round(extract(epoch FROM statement_timestamp()), 3) AS sampled_at,
       fields
FROM (SELECT CASE WHEN pg_is_in_recovery() THEN pg_last_wal_replay_lsn() ELSE pg_current_wal_lsn() END AS lsn,
             (SELECT oid FROM pg_database WHERE datname = current_database()) AS database_oid,
             current_setting('block_size')::int8 AS page_bytes,
             -- These stand in for the columns that older servers lack.
             NULL AS suborigin, NULL AS subretaindeadtuples, NULL AS submaxretention, NULL AS subretentionactive,
             NULL AS subtwophasestate, NULL AS subdisableonerr, NULL AS subskiplsn, NULL AS subpasswordrequired,
             NULL AS subrunasowner, NULL AS subfailover, NULL AS subwalrcvtimeout, NULL AS prexcept,
             NULL::pg_node_tree AS prqual, NULL::int2vector AS prattrs) common,
LATERAL (
  SELECT jsonb_build_object(
    'cluster_name', current_setting('cluster_name'), 'server_version_num', current_setting('server_version_num'),
    'in_recovery', pg_is_in_recovery(), 'primary_slot_name', current_setting('primary_slot_name'),
    'current_lsn', lsn, 'next_xid', pg_snapshot_xmax(pg_current_snapshot()),
    'datname', current_database(), 'sees_all', pg_has_role('pg_read_all_stats', 'USAGE')) AS fields
  UNION ALL
  SELECT jsonb_build_object('name', name, 'setting', setting) FROM pg_settings
  WHERE source NOT IN ('default', 'user', 'database user', 'client', 'session') AND name IN (
    {settings})
  UNION ALL
  SELECT jsonb_strip_nulls(jsonb_build_object(
    'wal_fpi', wal_fpi, 'blks_read', blks_read, 'blks_hit', blks_hit,
    'checkpoints_timed', to_jsonb(b) -> 'checkpoints_timed', 'checkpoints_req', to_jsonb(b) -> 'checkpoints_req'))
  FROM pg_stat_wal, pg_stat_bgwriter b, pg_stat_database WHERE datid = database_oid
  UNION ALL
  (SELECT jsonb_build_object('datname', datname, 'frozen_xid_age', age(datfrozenxid))
   FROM pg_database ORDER BY age(datfrozenxid) DESC LIMIT 1)
  UNION ALL
  SELECT to_jsonb(s) - '{datoid,two_phase,two_phase_at,slotsync_skip_reason}'::text[] || jsonb_build_object('current_lsn', lsn)
  FROM pg_replication_slots s
  UNION ALL
  SELECT jsonb_build_object(
    'pid', pid, 'application_name', application_name, 'state', state, 'sync_state', sync_state, 'backend_xmin', backend_xmin,
    'sent_lsn', sent_lsn, 'write_lsn', write_lsn, 'flush_lsn', flush_lsn, 'replay_lsn', replay_lsn,
    'replay_lag_s', extract(epoch FROM replay_lag), 'current_lsn', lsn)
  FROM pg_stat_replication
  UNION ALL
  SELECT jsonb_build_object(
    'pid', pid, 'datname', datname, 'application_name', application_name, 'backend_type', backend_type, 'state', state,
    'xact_age_s', round(extract(epoch FROM statement_timestamp() - xact_start), 3),
    'backend_xid', backend_xid, 'backend_xmin', backend_xmin,
    'is_vacuum', pid IN (SELECT pid FROM pg_stat_progress_vacuum))
  FROM pg_stat_activity
  WHERE pid <> pg_backend_pid() AND pid NOT IN (SELECT pid FROM pg_stat_replication)
    AND (coalesce(backend_xid, backend_xmin) IS NOT NULL OR state LIKE 'idle in transaction%')
  UNION ALL
  SELECT jsonb_build_object(
    'gid', gid, 'transaction', transaction, 'database', database,
    'xact_age_s', round(extract(epoch FROM statement_timestamp() - prepared), 3))
  FROM pg_prepared_xacts
  UNION ALL
  SELECT jsonb_build_object(
    'schemaname', s.schemaname, 'relname', s.relname, 'relkind', c.relkind, 'n_live_tup', n_live_tup, 'n_dead_tup', n_dead_tup,
    'n_tup_ins', n_tup_ins, 'n_tup_upd', n_tup_upd, 'n_tup_hot_upd', n_tup_hot_upd, 'n_tup_del', n_tup_del,
    'idx_scan', idx_scan, 'relreplident', c.relreplident, 'reltuples', nullif(c.reltuples, -1),
    'row_bytes', (SELECT sum(avg_width) FROM pg_stats WHERE schemaname = s.schemaname AND tablename = s.relname),
    'heap_bytes', CASE WHEN is_locked THEN c.relpages * page_bytes ELSE pg_relation_size(c.oid) END,
    'toast_bytes', CASE WHEN is_locked THEN (SELECT relpages * page_bytes FROM pg_class WHERE oid = c.reltoastrelid)
                        ELSE pg_relation_size(c.reltoastrelid) END,
    'index_bytes', CASE WHEN NOT is_locked THEN pg_indexes_size(c.oid) END,
    'indexes', (SELECT count(*) FROM pg_index WHERE indrelid = c.oid),
    'key_columns', key.names, 'key_types', key.types,
    'partition_of', (SELECT jsonb_agg(n.nspname || '.' || p.relname ORDER BY a.depth)
                     FROM pg_partition_ancestors(c.oid) WITH ORDINALITY a (oid, depth)
                     JOIN pg_class p ON p.oid = a.oid JOIN pg_namespace n ON n.oid = p.relnamespace WHERE a.depth > 1))
  FROM pg_stat_user_tables s JOIN pg_class c ON c.oid = s.relid,
  LATERAL (SELECT c.oid IN (SELECT relid FROM locked) AS is_locked) guard,
  LATERAL (SELECT jsonb_agg(attname ORDER BY k.place) AS names, jsonb_agg(format_type(atttypid, NULL) ORDER BY k.place) AS types
           FROM pg_index i, unnest(indkey::int2[]) WITH ORDINALITY k (number, place), pg_attribute
           WHERE indrelid = c.oid AND CASE WHEN c.relreplident = 'i' THEN indisreplident ELSE indisprimary END
             AND k.place <= indnkeyatts AND attrelid = c.oid AND attnum = k.number) key
  WHERE c.relpersistence <> 't'
  UNION ALL
  SELECT to_jsonb(p) - '{oid,pubowner}'::text[] FROM pg_publication p
  UNION ALL
  SELECT jsonb_build_object(
    'pubname', pubname, 'schemaname', nspname, 'tablename', relname, 'prexcept', prexcept,
    'rowfilter', CASE WHEN prrelid NOT IN (SELECT relid FROM locked) THEN pg_get_expr(prqual, prrelid) END,
    'is_filtered', prqual IS NOT NULL,
    'attnames', (SELECT jsonb_agg(attname ORDER BY attnum) FROM pg_attribute
                 WHERE attrelid = prrelid AND attnum = ANY (prattrs::int2[])))
  FROM pg_publication_rel JOIN pg_publication p ON p.oid = prpubid
       JOIN pg_class c ON c.oid = prrelid JOIN pg_namespace n ON n.oid = relnamespace
  UNION ALL
  SELECT jsonb_build_object(
    'subid', u.oid, 'subname', subname, 'subpublications', subpublications, 'subslotname', subslotname,
    'subenabled', subenabled, 'substream', substream, 'suborigin', suborigin, 'subsynccommit', subsynccommit,
    'subretaindeadtuples', subretaindeadtuples, 'submaxretention', submaxretention, 'subretentionactive', subretentionactive,
    'subdisableonerr', subdisableonerr, 'subbinary', subbinary, 'subtwophasestate', subtwophasestate,
    'subskiplsn', subskiplsn, 'subpasswordrequired', subpasswordrequired, 'subrunasowner', subrunasowner,
    'subfailover', subfailover, 'subwalrcvtimeout', subwalrcvtimeout)
  FROM pg_subscription u WHERE subdbid = database_oid
  UNION ALL
  SELECT jsonb_build_object(
    'subname', w.subname, 'pid', w.pid, 'leader_pid', to_jsonb(w) -> 'leader_pid', 'relid', w.relid::regclass,
    'worker_type', to_jsonb(w) -> 'worker_type', 'received_lsn', received_lsn,
    'blocked_by', CASE WHEN l.pid IS NOT NULL THEN pg_blocking_pids(w.pid) END,
    'lock_wait_s', round(extract(epoch FROM statement_timestamp() - l.waitstart), 3), 'locked_table', l.relation::regclass)
  FROM pg_stat_subscription w JOIN pg_subscription u ON u.oid = w.subid LEFT JOIN pg_locks l ON l.pid = w.pid AND NOT l.granted
  WHERE subdbid = database_oid
  UNION ALL
  SELECT jsonb_build_object('subname', subname, 'srrelid', srrelid::regclass, 'srsubstate', srsubstate)
  FROM pg_subscription_rel JOIN pg_subscription u ON u.oid = srsubid WHERE srsubstate <> 'r'
  UNION ALL
  -- The export changes what these rows define, and checks first that they still hold.
  SELECT jsonb_build_object('defines', definition) FROM (
    SELECT jsonb_build_object('server', jsonb_build_object(
      'system', (SELECT system_identifier::text FROM pg_control_system()), 'cluster_name', current_setting('cluster_name'),
      'database', current_database(), 'version', current_setting('server_version_num')::int / 10000,
      'slots', ARRAY(SELECT slot_name FROM pg_replication_slots ORDER BY 1),
      'walsenders', (SELECT count(*) FROM pg_stat_replication), 'origins', (SELECT count(*) FROM pg_replication_origin),
      'subscriptions', (SELECT count(subname) FROM pg_subscription WHERE subenabled)))
    UNION ALL
    {definitions}) defined (definition)
  UNION ALL
  SELECT word::jsonb FROM newer, ts_stat(CASE WHEN to_regclass('pg_catalog.' || relation) IS NOT NULL THEN
    'SELECT array_to_tsvector(ARRAY[to_jsonb(r)::text]) FROM (' || query || ') r' END)
) collected;

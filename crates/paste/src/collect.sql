-- Run this twice, a minute or more apart, on each server, in the replicated database.
-- It only reads, and it leaves out connection strings. PostgreSQL 15 or later.
SELECT (SELECT system_identifier FROM pg_control_system()) || ':' || extract(epoch FROM pg_postmaster_start_time())
         AS server,
       round(extract(epoch FROM statement_timestamp()), 3) AS sampled_at,
       fields
FROM (SELECT CASE WHEN pg_is_in_recovery() THEN pg_last_wal_replay_lsn() ELSE pg_current_wal_lsn() END AS lsn,
             -- These stand in for the columns that older servers lack.
             NULL AS suborigin, NULL AS subretaindeadtuples, NULL AS submaxretention) common,
LATERAL (
  SELECT jsonb_build_object(
    'cluster_name', current_setting('cluster_name'), 'server_version_num', current_setting('server_version_num'),
    'in_recovery', pg_is_in_recovery(), 'primary_slot_name', current_setting('primary_slot_name'),
    'current_lsn', lsn, 'next_xid', pg_snapshot_xmax(pg_current_snapshot())) AS fields
  UNION ALL
  SELECT jsonb_build_object('name', name, 'setting', setting) FROM pg_settings
  WHERE source <> 'default' AND name IN (
    {settings})
  UNION ALL
  SELECT jsonb_build_object(
    'slot_name', slot_name, 'slot_type', slot_type, 'active', active, 'xmin', xmin, 'catalog_xmin', catalog_xmin,
    'restart_lsn', restart_lsn, 'confirmed_flush_lsn', confirmed_flush_lsn, 'wal_status', wal_status, 'current_lsn', lsn)
  FROM pg_replication_slots
  UNION ALL
  SELECT jsonb_build_object(
    'schemaname', schemaname, 'relname', s.relname, 'n_live_tup', n_live_tup, 'n_dead_tup', n_dead_tup,
    'n_tup_ins', n_tup_ins, 'n_tup_upd', n_tup_upd, 'n_tup_del', n_tup_del, 'idx_scan', idx_scan,
    'relreplident', relreplident,
    'row_bytes', (SELECT sum(avg_width) FROM pg_stats WHERE schemaname = s.schemaname AND tablename = s.relname),
    'key_column', (SELECT min(attname::text) FROM pg_index JOIN pg_attribute ON attrelid = indrelid AND attnum = indkey[0]
                   WHERE indrelid = relid AND indisprimary))
  FROM pg_stat_user_tables s JOIN pg_class c ON c.oid = relid
  UNION ALL
  SELECT jsonb_build_object('pubname', pubname, 'schemaname', schemaname, 'tablename', tablename, 'rowfilter', rowfilter)
  FROM pg_publication_tables
  UNION ALL
  SELECT jsonb_build_object(
    'subname', subname, 'subpublications', subpublications, 'subslotname', subslotname, 'subenabled', subenabled,
    'substream', substream, 'suborigin', suborigin, 'subretaindeadtuples', subretaindeadtuples,
    'submaxretention', submaxretention)
  FROM pg_subscription WHERE subdbid = (SELECT oid FROM pg_database WHERE datname = current_database())
) collected;

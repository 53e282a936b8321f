SELECT pg_temp.stop('Nothing is being copied. Run the step before this one first.') WHERE NOT EXISTS (TABLE copies) \gexec
SELECT max(errors) AS errors FROM copies \gset
CALL pg_temp.wait(format($$
  SELECT CASE WHEN max(errors) > %s THEN pg_temp.stop('A worker has failed. This server''s log says why. Fix that, and run this step again.')::text
         ELSE format('%%s tables are not ready, with %%s bytes copied of those under way and their workers near %%s', count(*),
                     (SELECT coalesce(sum(bytes_processed), 0) FROM pg_stat_progress_copy),
                     (SELECT '0/0'::pg_lsn + sum(remote_lsn - '0/0') / count(*) FROM pg_replication_origin_status WHERE remote_lsn > '0/0')) END
  FROM copies WHERE NOT is_ready HAVING count(*) > 0
$$, :errors), 'A long transaction on the old server can block a copy. Run this step again, or undo the runbook.');

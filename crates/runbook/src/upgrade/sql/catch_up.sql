CALL pg_temp.wait($$
  SELECT CASE WHEN count(*) FILTER (WHERE wal_status <> 'lost') = 0 THEN pg_temp.stop('The slot is missing or lost. Undo the runbook, and start again.')::text
              WHEN bool_or(pg_current_wal_flush_lsn() - confirmed_flush_lsn > {near_bytes} OR NOT active)
              THEN format('the new server is at %s', min(confirmed_flush_lsn)) END
  FROM pg_replication_slots WHERE slot_name = 'pghorizon_upgrade'
$$, 'The new server''s log says why. Fix that, and run this step again.');

DO $$ BEGIN
  PERFORM pg_temp.stop(format('The new slots are missing. Run step %s first.', {publish_step}))
  WHERE (SELECT count(confirmed_flush_lsn) FROM new_slots) < {parts};
END $$;
CALL pg_temp.wait($$
  SELECT CASE WHEN EXISTS (SELECT FROM new_slots WHERE wal_status = 'lost')
              THEN pg_temp.stop('A new slot is lost. Undo the runbook, raise max_slot_wal_keep_size, and start again.')::text
              ELSE format('%s bytes of WAL are left to apply', sum(goal - confirmed_flush_lsn)) END
  FROM old_slots, (SELECT max(confirmed_flush_lsn) FROM new_slots) new (goal) WHERE confirmed_flush_lsn < goal
  HAVING count(*) > 0
$$, 'Check in the subscriber''s log that apply is running. Then run this step again, or undo the runbook.');
{check_publisher}
{unchanged}
-- This publishes nothing. The subscriber looks for it, to know that the wait is over.
DO $$ BEGIN
  PERFORM pg_temp.stop(format('Slot %s is lost. Undo the runbook, raise max_slot_wal_keep_size, and start again.', slot_name))
  FROM new_slots WHERE wal_status = 'lost';
  IF NOT EXISTS (SELECT FROM pg_publication WHERE pubname = {go_name}) THEN
    CREATE PUBLICATION {go} FOR TABLE ONLY {go_table} WITH (publish = '', publish_via_partition_root = {go_via_root});
    EXECUTE format('COMMENT ON PUBLICATION {go} IS %L', (SELECT max(confirmed_flush_lsn) FROM new_slots));
  END IF;
END $$;

DO $$ BEGIN
  PERFORM pg_temp.stop(format('Slot %s keeps more than the limit of {limit_mb} MB already, and would be lost. Let it catch up first.', slot_name))
  FROM pg_replication_slots
  WHERE current_setting('max_slot_wal_keep_size') = '-1' AND pg_current_wal_lsn() - restart_lsn > {limit_mb} * 1048576.0;
END $$;
SELECT 'ALTER SYSTEM SET max_slot_wal_keep_size = {limit_mb}' WHERE current_setting('max_slot_wal_keep_size') = '-1' \gexec

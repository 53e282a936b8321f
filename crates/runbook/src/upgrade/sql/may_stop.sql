DO $$ BEGIN
  PERFORM pg_temp.stop('The new server is still copying, or has fallen behind. Writes continue. Run the steps before this one first.')
  WHERE EXISTS (SELECT FROM pg_replication_slots WHERE database = current_database() AND slot_name ~ '^pg_\d+_sync_') OR NOT EXISTS (
    SELECT FROM pg_replication_slots WHERE slot_name = 'pghorizon_upgrade' AND active AND pg_current_wal_flush_lsn() - confirmed_flush_lsn < 8 * {near_bytes});
END $$;

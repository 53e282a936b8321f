DO $$ BEGIN
  PERFORM pg_temp.stop(format('The new limit would invalidate slot %s at the next checkpoint. If you intend that, drop the slot first.', slot_name))
  FROM pg_replication_slots WHERE wal_status <> 'lost' AND {is_over_limit};
END $$;

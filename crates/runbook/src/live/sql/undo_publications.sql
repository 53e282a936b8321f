DO $$ DECLARE name text; BEGIN
  PERFORM pg_temp.stop('The point of no return has been passed. Finish the runbook; then collect and import again, and plan the reverse change.')
  WHERE EXISTS (SELECT FROM old_slots WHERE slot_name IS NULL) AND EXISTS (TABLE new_slots) OR EXISTS (
    SELECT FROM new_slots LEFT JOIN pg_publication p ON pubname = {go_name}
    WHERE active OR confirmed_flush_lsn > obj_description(p.oid, 'pg_publication')::pg_lsn);
  PERFORM pg_temp.stop(format('Slot %s still reads the mark. Run the step before this one first.', slot_name))
  FROM old_slots JOIN pg_stat_activity ON pid = active_pid WHERE strpos(query, '{mark}') > 0;
  IF EXISTS (SELECT FROM new_publications WHERE stamp = {stamp}) THEN
    {drop_signals}
    COMMIT;
    PERFORM pg_drop_replication_slot(slot_name) FROM new_slots;
    FOR name IN SELECT pubname FROM new_publications LOOP EXECUTE format('DROP PUBLICATION %I', name); END LOOP;
  END IF;
END $$;

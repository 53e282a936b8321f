DO $$ DECLARE other text; name text; BEGIN
  PERFORM pg_temp.stop(format('Slot %s still exists. Run step %s first.', slot_name, {drop_step})) FROM old_slots WHERE slot_name IS NOT NULL;
  PERFORM pg_temp.stop('A new slot is missing. Run the steps before this one.') WHERE (SELECT count(*) FROM new_slots) < {parts};
  -- A publisher does not know which publications a slot reads.
  SELECT min(slot_name) INTO other FROM pg_replication_slots
  WHERE database = current_database() AND plugin = 'pgoutput' AND slot_name <> ALL ({known_slots});
  FOR name IN SELECT pubname FROM pg_publication WHERE pubname = ANY ({unread_publications}) LOOP
    IF other IS NULL THEN
      EXECUTE format('DROP PUBLICATION %I', name);
    ELSE
      RAISE WARNING 'Publication % is kept, since slot % may read it. Drop it once you know that nothing does.', name, other;
    END IF;
  END LOOP;
  {drop_signals}
END $$;

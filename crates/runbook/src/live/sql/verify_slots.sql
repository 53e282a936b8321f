DO $$ BEGIN
  PERFORM pg_temp.stop('A new slot is missing or lost. Run the steps before this one.')
  WHERE (SELECT count(*) FROM new_slots WHERE wal_status <> 'lost') < {parts};
  PERFORM pg_temp.stop(format('Slot %s still exists. Run step %s first.', slot_name, {drop_step})) FROM old_slots WHERE slot_name IS NOT NULL;
END $$;
SELECT pg_current_wal_flush_lsn() AS goal \gset
CALL pg_temp.wait(format($$
  SELECT sum(%1$L - confirmed_flush_lsn) || ' bytes of WAL are left to apply' FROM new_slots WHERE confirmed_flush_lsn < %1$L
$$, :'goal'), 'The subscriber''s log says why. Fix that, and run this step again.');

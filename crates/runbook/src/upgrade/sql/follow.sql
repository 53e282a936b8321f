DO $$ BEGIN
  PERFORM pg_temp.stop('The new server has not taken over. Run the steps before this one first.')
  WHERE EXISTS (SELECT FROM pg_replication_slots WHERE slot_name = 'pghorizon_upgrade')
     OR NOT EXISTS (SELECT FROM pghorizon_upgrade.facts WHERE version = {own} AND kind = 'stopped');
  IF NOT EXISTS (TABLE back) THEN
    CREATE SUBSCRIPTION pghorizon_back CONNECTION {new_connection} PUBLICATION pghorizon_back
      WITH (create_slot = false, copy_data = false);
  END IF;
END $$;

DO $$ BEGIN
  PERFORM pg_temp.stop('Creating slots needs a superuser, or a role with REPLICATION.')
  FROM pg_roles WHERE rolname = current_user AND NOT (rolsuper OR rolreplication);
  PERFORM pg_temp.stop(format('Slot %s is gone or lost, so there is nothing to hand over from.', name))
  FROM old_slots WHERE database IS DISTINCT FROM current_database() OR wal_status = 'lost';
  PERFORM pg_temp.stop(format('synchronous_standby_names includes %s, so commits would hang while it is handed over.', application_name))
  FROM old_slots JOIN pg_stat_replication ON pid = active_pid WHERE sync_priority > 0;
  PERFORM pg_temp.stop(format('Publication %I exists, but this runbook did not create it. If another runbook did, undo that one first.', pubname))
  FROM new_publications WHERE stamp IS DISTINCT FROM {stamp};
  -- A slot that is older than its publication would skip changes.
  PERFORM pg_temp.stop(format('Slot %s exists, but this runbook did not create it.', slot_name))
  FROM new_slots WHERE NOT EXISTS (TABLE new_publications);
  PERFORM pg_temp.stop(format('max_replication_slots leaves no room for %s more slots. Collect and import again.', {parts}))
  WHERE (SELECT count(*) FROM pg_replication_slots) - (SELECT count(*) FROM new_slots) + {parts} > {most_slots};
  PERFORM pg_temp.stop(format('Publication %I is FOR ALL TABLES, and would send slot %s the mark at which the old subscriptions stop.', pubname, slot_name))
  FROM pg_publication, pg_replication_slots
  WHERE {has_mark} AND puballtables AND database = current_database() AND slot_name <> ALL ({old_slots} || {new_slots});
END $$;

DO $$ DECLARE note text; BEGIN
  PERFORM pg_temp.stop('Run the upgrade as a superuser.') WHERE current_setting('is_superuser') = 'off';
  PERFORM pg_temp.stop('Once published, tables with no replica identity refuse UPDATE and DELETE. Give these tables a primary key, or run: '
                       || string_agg(format('ALTER TABLE %s REPLICA IDENTITY FULL;', oid::regclass), ' '))
  FROM pg_class c WHERE relkind = 'r' AND relpersistence = 'p' AND oid >= 16384 AND relreplident <> 'f' AND NOT EXISTS (
    SELECT FROM pg_index WHERE indrelid = c.oid AND indisvalid AND indimmediate
      AND CASE relreplident WHEN 'd' THEN indisprimary WHEN 'i' THEN indisreplident END);
  PERFORM pg_temp.stop('Unlogged tables are not replicated, so their rows would be lost. Empty these tables, or run: '
                       || string_agg(format('ALTER TABLE %s SET LOGGED;', oid::regclass), ' '))
  FROM pg_class WHERE relkind = 'r' AND relpersistence = 'u' AND pg_relation_size(oid) > 0;
  PERFORM pg_temp.stop('Large objects are not replicated, so they would be lost. Use pg_upgrade, or move them into bytea columns.')
  WHERE EXISTS (TABLE pg_largeobject_metadata);
  PERFORM pg_temp.stop(format('Subscription %I writes to this database, and would not move with it. Disable it first.', subname))
  FROM pg_subscription JOIN pg_database d ON d.oid = subdbid WHERE datname = current_database() AND subenabled;
  PERFORM pg_temp.stop(format('Role %s sets default_transaction_read_only, so the cut-over could not stop its writes. Reset that setting.', setrole::regrole))
  FROM pg_db_role_setting, unnest(setconfig) setting WHERE setrole <> 0 AND setting ~* '^default_transaction_read_only=(off|f|n|0)';
  PERFORM pg_temp.stop('synchronous_standby_names has *, so the new server could count as a synchronous standby. List the standbys by name.')
  WHERE strpos(current_setting('synchronous_standby_names'), '*') > 0;
  FOR note IN
    SELECT format('%s is set, and cancels any copy that takes longer. Set it to 0 for the role that the new server connects as.', name)
    FROM pg_settings WHERE name IN ('statement_timeout', 'transaction_timeout', 'idle_in_transaction_session_timeout') AND reset_val <> '0'
    UNION ALL
    SELECT format('Table %s has no key and a column of type %s, which has no equality operator. An UPDATE or DELETE of it will stop apply.', attrelid::regclass, atttypid::regtype)
    FROM pg_attribute JOIN pg_class c ON c.oid = attrelid WHERE relkind = 'r' AND relreplident = 'f'
      AND atttypid = ANY (ARRAY['json', 'xml', 'point', 'line', 'lseg', 'box', 'path', 'polygon', 'circle']::regtype[])
      AND NOT EXISTS (SELECT FROM pg_index WHERE indrelid = c.oid AND indisprimary)
    UNION ALL
    SELECT format('Slot %s does not move to the new server. Whatever reads it must start again there.', slot_name)
    FROM pg_replication_slots WHERE database = current_database() AND slot_name !~ '^pghorizon_|^pg_\d+_sync_'
  LOOP RAISE WARNING '%', note; END LOOP;
END $$;

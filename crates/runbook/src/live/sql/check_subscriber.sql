DO $$ DECLARE old record; published regclass[]; BEGIN
  PERFORM pg_temp.stop(format('The hand-over needs a superuser, or EXECUTE on %s.', name))
  FROM unnest(ARRAY['pg_replication_origin_progress(text, bool)', 'pg_replication_origin_advance(text, pg_lsn)']) name
  WHERE NOT has_function_privilege(name, 'EXECUTE');
  PERFORM pg_temp.stop(format('Run this as the owner of subscription %I, or as a superuser.', subname))
  FROM old_subscriptions WHERE NOT pg_has_role(subowner, 'USAGE');
  PERFORM pg_temp.stop(format('Subscription %I exists, but this runbook did not create it. If another runbook did, undo that one first.', subname))
  FROM new_subscriptions WHERE stamp IS DISTINCT FROM {stamp};
  FOR old IN TABLE old_subscriptions LOOP
    published := pg_temp.tables_of(old.subpublications::text[]);
    PERFORM pg_temp.stop(format('Subscription %I and its publications differ in table %s. Run ALTER SUBSCRIPTION %1$I REFRESH PUBLICATION, let any copy finish, then collect and import again.', old.subname, it))
    FROM unnest(published || old.tables) it WHERE (it = ANY (published)) <> (it = ANY (old.tables));
  END LOOP;
END $$;

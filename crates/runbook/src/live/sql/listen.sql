DO $$ DECLARE old record; BEGIN
{may_hand_over}
  -- Without this check, the refresh below could add a table without copying it.
  FOR old IN TABLE old_subscriptions LOOP
    PERFORM pg_temp.stop(format('Table %s has been published since the check. Undo the runbook, then collect and import again.', it))
    FROM unnest(pg_temp.tables_of(old.subpublications::text[])) it WHERE it <> ALL (old.tables);
  END LOOP;
  IF to_regnamespace('{mark}') IS NULL THEN
    CREATE SCHEMA {mark} AUTHORIZATION {owner};
    CREATE TABLE {mark}.mark ();
    ALTER TABLE {mark}.mark OWNER TO {owner};
    CREATE FUNCTION {mark}.stop_here() RETURNS trigger SECURITY DEFINER SET search_path = pg_catalog, pg_temp LANGUAGE plpgsql AS $body$ BEGIN
      EXECUTE (SELECT format('ALTER SUBSCRIPTION %I DISABLE', subname) FROM pg_stat_subscription WHERE pid = pg_backend_pid());
      RETURN NULL;
    END $body$;
    CREATE TRIGGER stop_here BEFORE INSERT ON {mark}.mark FOR EACH ROW EXECUTE FUNCTION {mark}.stop_here();
    ALTER TABLE {mark}.mark ENABLE ALWAYS TRIGGER stop_here;
  END IF;
END $$;
{enable_old}
SELECT format('ALTER SUBSCRIPTION %I ADD PUBLICATION {mark} WITH (copy_data = false)', subname)
FROM old_subscriptions WHERE '{mark}' <> ALL (subpublications) \gexec
-- Restart the workers: one that started before the publication was added would miss the mark.
{disable_old}
{await_workers}
{enable_old}

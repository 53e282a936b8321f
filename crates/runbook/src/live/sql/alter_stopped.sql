-- retain_dead_tuples can change only while no worker runs.
{disable_old}
{await_workers}
DO $$ DECLARE failure text; BEGIN
  BEGIN
    {alter}
  EXCEPTION WHEN OTHERS THEN failure := SQLERRM;
    {restore}
  END;
  COMMIT;
  PERFORM pg_temp.stop(failure);
END $$;

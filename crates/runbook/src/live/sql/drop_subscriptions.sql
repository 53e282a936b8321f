DO $$ BEGIN
  PERFORM pg_temp.stop(format('Nothing has been handed over. Run step %s first.', {hand_over_step}))
  WHERE (SELECT count(*) FROM new_subscriptions WHERE stamp = {done}) < {parts};
END $$;
-- Each drops its slot on the publisher too.
SELECT format('DROP SUBSCRIPTION %I', subname) FROM old_subscriptions \gexec
{drop_mark_table}

  PERFORM pg_temp.stop(format('The new subscriptions are missing or enabled. Run step %s first.', {subscribe_step}))
  WHERE (SELECT count(*) FROM new_subscriptions WHERE stamp = {stamp} AND NOT subenabled) < {parts};
  PERFORM pg_temp.stop('An old subscription is gone, so the position at which the new ones must start is unknown.')
  WHERE (SELECT count(*) FROM old_subscriptions) < cardinality({old_subscriptions});
  PERFORM pg_temp.stop(format('The publisher has not finished its wait. Run step %s first.', {wait_step}))
  WHERE cardinality(pg_temp.tables_of(ARRAY[{go_name}])) = 0;
{same_tables}

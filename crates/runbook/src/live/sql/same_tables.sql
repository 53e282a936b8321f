  PERFORM pg_temp.stop(format('Table %s is only in the %s subscriptions. Run step %s first; if it has run, undo the runbook, then collect and import again.',
                              it, CASE WHEN bool_or(is_new) THEN 'new' ELSE 'old' END, {publish_step}))
  FROM (SELECT false, unnest(tables) FROM old_subscriptions UNION SELECT true, unnest(tables) FROM new_subscriptions) t (is_new, it)
  WHERE it IS DISTINCT FROM to_regclass('{mark}.mark') GROUP BY it HAVING count(*) = 1;

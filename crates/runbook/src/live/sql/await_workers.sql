CALL pg_temp.wait($wait$
  SELECT format('a worker of %I still runs', subname) FROM old_subscriptions WHERE cardinality(workers) > 0
$wait$, 'It may be waiting for a lock. Apply is disabled until you run this step again, or undo the runbook.');

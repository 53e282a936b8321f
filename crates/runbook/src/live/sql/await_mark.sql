CALL pg_temp.wait($wait$
      SELECT string_agg(format('%I is at %s, short of the mark', subname, applied), ', ')
      FROM old_subscriptions JOIN positions USING (subname) WHERE subenabled
    $wait$, 'Check in the log that apply is running. Then run step {mark_step} and this one again, or undo the runbook.');

-- Repeats a query until it gives no row. It holds no snapshot, and gives up if the answer stays the same for too long.
CREATE OR REPLACE PROCEDURE pg_temp.wait(query text, advice text) LANGUAGE plpgsql AS $$
DECLARE patience interval := coalesce(current_setting('pghorizon.patience', true), '5min');
        state text; before text; moved_at timestamptz; told_at timestamptz := clock_timestamp();
BEGIN LOOP
  EXECUTE query INTO state;
  EXIT WHEN state IS NULL;
  IF state IS DISTINCT FROM before THEN before := state; moved_at := clock_timestamp(); END IF;
  IF clock_timestamp() > moved_at + patience THEN RAISE 'No progress for %: %. %', patience, state, advice; END IF;
  IF clock_timestamp() > told_at + '10s' THEN RAISE NOTICE 'Waiting: %.', state; told_at := clock_timestamp(); END IF;
  PERFORM pg_sleep(0.2);
  COMMIT;
END LOOP; END $$;

DO $$ BEGIN
  PERFORM pg_temp.stop(format('The wait is not over. Run step %s first.', {wait_step}))
  WHERE NOT EXISTS (SELECT FROM pg_publication WHERE pubname = {go_name});
  -- A large transaction can carry one subscription past a mark. All then continue to the next mark.
  FOR turn IN 1..3 LOOP
    INSERT INTO {mark}.mark DEFAULT VALUES;
    COMMIT;
  END LOOP;
END $$;

CREATE OR REPLACE FUNCTION pg_temp.stop(reason text) RETURNS void STRICT LANGUAGE plpgsql AS $$ BEGIN RAISE '%', reason; END $$;

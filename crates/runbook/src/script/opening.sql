\set ON_ERROR_STOP on
\set AUTOCOMMIT on
\set QUIET on
\set SHOW_CONTEXT never
\encoding UTF8
SET standard_conforming_strings = on; SET search_path = pg_catalog; SET statement_timeout = 0; SET lock_timeout = '5s';
SET default_transaction_read_only = off; SET default_transaction_isolation = 'read committed';
DO $$ BEGIN
  PERFORM set_config(name, '0', false) FROM pg_settings WHERE name IN ('transaction_timeout', 'idle_session_timeout');
  IF NOT ({is_right_server}) THEN
    RAISE 'This step is for %, but you are connected to another server or database.', {server};
  END IF;
END $$;

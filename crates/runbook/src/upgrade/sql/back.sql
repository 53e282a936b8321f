CREATE OR REPLACE TEMP VIEW back AS
  SELECT FROM pg_subscription JOIN pg_database d ON d.oid = subdbid WHERE subname = 'pghorizon_back' AND datname = current_database();

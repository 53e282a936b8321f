CREATE OR REPLACE TEMP VIEW copies AS
  SELECT srrelid, srsubstate = 'r' AS is_ready, apply_error_count + {sync_errors} AS errors
  FROM pg_subscription_rel JOIN pg_stat_subscription_stats ON subid = srsubid WHERE subname = 'pghorizon_upgrade';

CREATE OR REPLACE TEMP VIEW subscriptions AS
  SELECT oid, subname, subenabled, subpublications, subowner, obj_description(oid, 'pg_subscription') AS stamp,
         ARRAY(SELECT srrelid::regclass FROM pg_subscription_rel WHERE srsubid = s.oid) AS tables,
         ARRAY(SELECT pid FROM pg_stat_subscription WHERE subid = s.oid AND pid IS NOT NULL) AS workers
  FROM pg_subscription s WHERE subdbid = (SELECT oid FROM pg_database WHERE datname = current_database());
CREATE OR REPLACE TEMP VIEW old_subscriptions AS SELECT * FROM subscriptions WHERE subname = ANY ({old_subscriptions});
CREATE OR REPLACE TEMP VIEW new_subscriptions AS SELECT * FROM subscriptions WHERE subname = ANY ({new_subscriptions});

CREATE OR REPLACE TEMP VIEW old_slots AS
  SELECT * FROM unnest({old_slots}) name LEFT JOIN pg_replication_slots ON slot_name = name;
CREATE OR REPLACE TEMP VIEW new_slots AS SELECT * FROM pg_replication_slots WHERE slot_name = ANY ({new_slots});
CREATE OR REPLACE TEMP VIEW new_publications AS
  SELECT pubname, obj_description(oid, 'pg_publication') AS stamp FROM pg_publication WHERE pubname = ANY ({new_publications});

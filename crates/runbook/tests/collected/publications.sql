CREATE PUBLICATION shop FOR TABLE orders, customers WHERE (region = 'eu'), accounts (id, name), tags, readings, t_01, t_02,
    members, seats, audit, events WITH (publish_via_partition_root);
CREATE PUBLICATION leaves FOR TABLE metrics;
CREATE PUBLICATION lines FOR TABLES IN SCHEMA "It's";
CREATE PUBLICATION kept FOR TABLE archive WITH (publish = 'insert');

\set k random(-40, 40)
BEGIN;
INSERT INTO orders (amount) VALUES (:k) RETURNING id \gset
UPDATE orders SET amount = amount + 1 WHERE id = :id - 3;
DELETE FROM orders WHERE id = :id - 7 AND amount % 3 = 0;
INSERT INTO accounts VALUES (md5((:k)::text)::uuid, 'a', 'hidden') ON CONFLICT (id) DO UPDATE SET name = md5(accounts.name);
INSERT INTO tags VALUES ('tag ' || :k, 1) ON CONFLICT (name) DO UPDATE SET uses = tags.uses + 1;
INSERT INTO "It's $$ {odd}"."Order Lines" VALUES (:id, 1), (:id, 2);
INSERT INTO readings VALUES (to_timestamp(:id));
INSERT INTO notes VALUES (:id);
DELETE FROM notes WHERE body = (:id - 2)::text AND :k > 0;
INSERT INTO members VALUES (:k, :k || '@example.org', 1) ON CONFLICT (id) DO UPDATE SET visits = members.visits + 1;
INSERT INTO customers VALUES (:k, 'eu', 1), (:k, 'us', 1) ON CONFLICT (id, region) DO UPDATE SET visits = customers.visits + 1;
INSERT INTO events VALUES (:k, :id % 10, 1) ON CONFLICT (id, day) DO UPDATE SET seen = events.seen + 1;
INSERT INTO metrics VALUES (:id);
INSERT INTO archive VALUES (:id);
DELETE FROM archive WHERE id = :id - 1;
INSERT INTO log VALUES (:id);
INSERT INTO unpublished VALUES (:id);
COMMIT;

\set customer random(1, 5000)
\set item random(1, 2000)
BEGIN;
INSERT INTO orders (customer_id, note) VALUES (md5(:customer::text)::uuid, repeat('x', 60));
UPDATE customers SET orders = orders + 1, card_number = 'secret' WHERE customer_id = md5(:customer::text)::uuid;
UPDATE stock SET quantity = quantity - 1 WHERE item_id = :item;
COMMIT;

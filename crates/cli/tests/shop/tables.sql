CREATE TABLE customers (customer_id uuid PRIMARY KEY, name text, card_number text, orders int);
CREATE TABLE orders (order_id bigserial PRIMARY KEY, customer_id uuid, note text);
CREATE TABLE stock (item_id int PRIMARY KEY, quantity int);
INSERT INTO customers SELECT md5(n::text)::uuid, 'customer ' || n, NULL, 0 FROM generate_series(1, 5000) n;
INSERT INTO stock SELECT n, 1000000 FROM generate_series(1, 2000) n;
ANALYZE;

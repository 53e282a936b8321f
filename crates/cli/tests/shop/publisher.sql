CREATE PUBLICATION shop FOR TABLE orders, stock, customers (customer_id, name, orders);

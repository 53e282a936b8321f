-- A row in this table will stop all the old subscriptions at one commit.
CREATE SCHEMA {mark};
CREATE TABLE {mark}.mark ();
CREATE PUBLICATION {mark} FOR TABLE {mark}.mark WITH (publish = 'insert');

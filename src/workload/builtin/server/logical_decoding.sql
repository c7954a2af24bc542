-- @title   Decoding inserts and updates from the WAL
-- @reaches ReorderBufferProcessTXN
-- @kind    cpu
-- @set     wal_level=logical

-- @setup
CREATE TABLE t (id int PRIMARY KEY, s text);
SELECT FROM pg_create_logical_replication_slot('changes', 'pgoutput');
CREATE PUBLICATION everything FOR ALL TABLES;
INSERT INTO t SELECT g, md5(g::text) FROM generate_series(1, :rows / 50) g;
UPDATE t SET s = 'changed' WHERE id % 2 = 0;
VACUUM (FREEZE, ANALYZE);

-- @measure
SELECT count(*)
FROM pg_logical_slot_peek_binary_changes('changes', NULL, NULL, 'proto_version', '1', 'publication_names', 'everything');

-- @check
-- The other messages, and the first five bytes of these, hold times, positions and OIDs.
SELECT sum(h) FROM (
  SELECT hashtextextended(substr(data, 6)::text, row_number() OVER ()) AS h
  FROM pg_logical_slot_peek_binary_changes('changes', NULL, NULL, 'proto_version', '1', 'publication_names', 'everything')
  WHERE chr(get_byte(data, 0)) IN ('I', 'U')) changes;

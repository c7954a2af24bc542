-- @title   A one-page table, scanned once for every ten rows of the size
-- @reaches heap_beginscan
-- @kind    cpu

-- @setup
CREATE TABLE t AS
  SELECT g AS id
  FROM generate_series(1, 10) g;
VACUUM (FREEZE, ANALYZE) t;

-- @measure
SELECT sum((SELECT count(*) FROM t WHERE id <= g))
FROM generate_series(1, :rows / 10) g;

-- @check
SELECT sum((SELECT sum(hashint4extended(id, g)) FROM t WHERE id <= g)) FROM generate_series(1, :rows / 10) g;

-- @proof
SELECT :blocks >= :rows / 10 AS "it scans the table again for each row";

-- @title   Parsing and estimating a long IN list
-- @reaches scalararraysel transformAExprIn
-- @kind    cpu
-- @hunt    items=2,20000
\set items 1000

-- @setup
SELECT string_agg((-n)::text, ', ') AS list FROM generate_series(1, :items) n \gset
CREATE TABLE t AS
  SELECT g AS id, g % 100 AS a, g % 50 AS b, md5((g % 300)::text) AS s
  FROM generate_series(1, 10000) g;
CREATE INDEX ON t (id);
CREATE INDEX ON t (a, b);
VACUUM (FREEZE, ANALYZE);

-- @measure
SELECT * FROM t WHERE id = 1 AND a IN (:list);

-- @check
SELECT sum(hashint4(id)) FROM t WHERE -id IN (:list);
SELECT id FROM t WHERE id < 300 AND a IN (:list, 7);

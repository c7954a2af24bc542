-- @title   A nested loop that rescans a materialised table
-- @reaches ExecMaterial
-- @kind    cpu
-- @set     max_parallel_workers_per_gather=0

-- @setup
CREATE TABLE u AS SELECT g AS n FROM generate_series(1, 100) g;
CREATE TABLE t AS
  SELECT g AS id
  FROM generate_series(1, :rows / 200) g;
VACUUM (FREEZE, ANALYZE);

-- @measure
SELECT count(*) FROM t JOIN u ON t.id % 200 < u.n;

-- @check
SELECT sum(hashint4extended(t.id, u.n)) FROM t JOIN u ON t.id % 200 < u.n;

-- @proof
SELECT :'plan' ~ 'Materialize' AS "its plan has a node Materialize";

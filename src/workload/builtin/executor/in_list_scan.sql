-- @title   Testing each row against a long IN list
-- @reaches ExecEvalHashedScalarArrayOp
-- @kind    cpu
-- @set     max_parallel_workers_per_gather=0
-- @hunt    items=3,5000
\set items 100

-- @setup
SELECT string_agg((n * 7)::text, ', ') AS list FROM generate_series(1, :items) n \gset
CREATE TABLE t AS
  SELECT g AS id
  FROM generate_series(1, :rows / 5) g;
VACUUM (FREEZE, ANALYZE);

-- @measure
SELECT count(*) FROM t WHERE id IN (:list);

-- @check
SELECT sum(hashint4(id)) FROM t WHERE id IN (:list);

-- @title   Aggregates with DISTINCT, ORDER BY and WITHIN GROUP
-- @reaches process_ordered_aggregate_single percentile_cont_final_common
-- @kind    cpu
-- @set     max_parallel_workers_per_gather=0
-- @hunt    groups=2,1000000
\set groups 1000

-- @setup
CREATE TABLE t AS
  SELECT g AS id, hashint4(g) % :groups AS k
  FROM generate_series(1, :rows / 20) g;
VACUUM (FREEZE, ANALYZE);

-- @measure
SELECT count(DISTINCT k), count(DISTINCT id), length(string_agg(id::text, ',' ORDER BY k, id)),
  percentile_cont(0.5) WITHIN GROUP (ORDER BY k), mode() WITHIN GROUP (ORDER BY k)
FROM t;

-- @check
SELECT sum(DISTINCT k), sum(DISTINCT id), hashtext(string_agg(id::text, ',' ORDER BY k, id)) FROM t;
-- Of two orders, the planner can sort for only one. The aggregate must sort for the other.
SELECT hash_array(array_agg(id ORDER BY k, id)), hash_array(array_agg(k ORDER BY id DESC)) FROM t;

-- @title   GROUP BY with a hash table
-- @reaches agg_fill_hash_table
-- @kind    cpu
-- @set     max_parallel_workers_per_gather=0
-- @set     work_mem=256MB
-- @hunt    groups=2,1000000
-- @hunt    run=100
\set groups 1000
\set run 1

-- @setup
-- :run rows in a row are of one group.
CREATE TABLE t AS
  SELECT g AS id, abs(hashint4(g / :run)) % :groups AS k
  FROM generate_series(1, :rows / 5) g;
VACUUM (FREEZE, ANALYZE);

-- @before
SET enable_sort = off;

-- @measure
SELECT count(*), sum(s) FROM (SELECT sum(id) AS s FROM t GROUP BY k) groups;

-- @check
SELECT sum(hashint4extended(k, s)) FROM (SELECT k, sum(id) AS s FROM t GROUP BY k) groups;

-- @proof
SELECT :'plan' ~ 'HashAggregate' AS "its plan has a node HashAggregate";

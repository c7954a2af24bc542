-- @title   A merge join of two index scans, with duplicates
-- @reaches ExecMergeJoin
-- @kind    cpu
-- @set     max_parallel_workers_per_gather=0
-- @hunt    copies=1,20
\set copies 2

-- @setup
CREATE TABLE t AS
  SELECT g AS id, g / :copies AS k
  FROM generate_series(1, :rows / 5 / :copies) g;
CREATE INDEX ON t (k);
VACUUM (FREEZE, ANALYZE);

-- @before
SET enable_hashjoin = off;
SET enable_nestloop = off;

-- @measure
SELECT count(*), sum(b.id) FROM t a JOIN t b ON a.k = b.k;

-- @check
SELECT sum(hashint4extended(a.id, b.id)) FROM t a JOIN t b ON a.k = b.k;

-- @proof
SELECT :'plan' ~ 'Merge Join' AS "its plan has a node Merge Join";

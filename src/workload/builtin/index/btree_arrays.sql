-- @title   B-tree scans with arrays of keys, and with no key on the first column
-- @reaches _bt_advance_array_keys
-- @kind    cpu
-- @set     max_parallel_workers_per_gather=0
-- @hunt    groups=5,50000
\set groups 1000

-- @setup
CREATE TABLE t AS
  SELECT g % :groups AS a, g / :groups AS b
  FROM generate_series(1, :rows / 5) g;
CREATE INDEX ON t (a, b);
VACUUM (FREEZE, ANALYZE);

-- @before
SET enable_seqscan = off;

-- @measure
SELECT count(*) FROM t WHERE a = ANY (ARRAY(SELECT generate_series(1, 1000, 2))) AND b IN (1, 5, 9);
SELECT count(*) FROM t WHERE b = 3;

-- @check
SELECT sum(h) FROM (SELECT hashint4extended(a, hashint4extended(b, row_number() OVER (ORDER BY a, b))) AS h
                    FROM t WHERE a = ANY (ARRAY(SELECT generate_series(1, 1000, 2))) AND b IN (1, 5, 9)) found;
SELECT sum(h) FROM (SELECT hashint4extended(a, row_number() OVER (ORDER BY a)) AS h FROM t WHERE b = 3) found;

-- @proof
SELECT :'plan' ~ 'Index' AS "its plan has a node Index";

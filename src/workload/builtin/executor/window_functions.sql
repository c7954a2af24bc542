-- @title   Ranks, lags and a moving sum over partitions
-- @reaches ExecWindowAgg
-- @kind    cpu
-- @set     max_parallel_workers_per_gather=0
-- @hunt    groups=1,1000000
\set groups 100

-- @setup
CREATE TABLE t AS
  SELECT g AS id, g % :groups AS k
  FROM generate_series(1, :rows / 30) g;
VACUUM (FREEZE, ANALYZE);

-- @measure
SELECT sum(r + n + coalesce(l, 0) + s)
FROM (SELECT rank() OVER w AS r, row_number() OVER w AS n, lag(id) OVER w AS l,
        sum(id) OVER (w ROWS BETWEEN 5 PRECEDING AND CURRENT ROW) AS s
      FROM t WINDOW w AS (PARTITION BY k ORDER BY id)) windows;

-- @check
SELECT sum(hashtext(windows::text))
FROM (SELECT id, rank() OVER w, row_number() OVER w, lag(id) OVER w,
        sum(id) OVER (w ROWS BETWEEN 5 PRECEDING AND CURRENT ROW)
      FROM t WINDOW w AS (PARTITION BY k ORDER BY id)) windows;

-- @proof
SELECT :'plan' ~ 'WindowAgg' AS "its plan has a node WindowAgg";

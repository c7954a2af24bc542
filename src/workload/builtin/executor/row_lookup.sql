-- @title   One row by its primary key, parsed and planned each time
-- @reaches _bt_first
-- @kind    cpu

-- @setup
CREATE TABLE t AS
  SELECT g AS id, g % 1000 AS n
  FROM generate_series(1, :rows) g;
ALTER TABLE t ADD PRIMARY KEY (id);
VACUUM (FREEZE, ANALYZE) t;

-- @measure
SELECT id, n FROM t WHERE id = :rows / 2;

-- @proof
SELECT sum(idx_scan) > 0 AS "it uses the index" FROM pg_stat_user_indexes;

-- @title   pg_visibility() and pg_check_frozen() of a table
-- @reaches collect_visibility_data collect_corrupt_items

-- @setup
CREATE EXTENSION pg_visibility;
CREATE TABLE t AS
  SELECT g AS id, repeat('x', 100) AS filler
  FROM generate_series(1, :rows) g;
VACUUM (FREEZE, ANALYZE) t;

-- @measure
SELECT count(*) FILTER (WHERE pd_all_visible) FROM pg_visibility('t');
SELECT count(*) FROM pg_check_frozen('t');

-- @check
SELECT all_visible, all_frozen, pd_all_visible, count(*), sum(blkno) FROM pg_visibility('t') GROUP BY 1, 2, 3;

-- @proof
SELECT :blocks >= pg_relation_size('t') / 8192 AS "it visits every page of the table";

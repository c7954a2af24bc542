-- @title   INSERT of many rows into a plain table
-- @reaches heap_insert
-- @kind    cpu
-- @hunt    width=2,1000
\set width 32

-- @setup
CREATE TABLE t (id int, s text);

-- @measure
INSERT INTO t SELECT g, repeat('x', :width) FROM generate_series(1, :rows * 4 / (:width + 32) * 2) g;

-- @check
SELECT count(*), sum(hashtextextended(s, id)) FROM t;

-- @proof
SELECT :wal > 0 AS "it writes";

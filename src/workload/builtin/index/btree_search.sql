-- @title   Many descents of a B-tree with text keys
-- @reaches _bt_binsrch bttextcmp
-- @kind    cpu
-- @hunt    width=8,500
\set width 16

-- @setup
CREATE TABLE t AS
  SELECT lpad(g::text, :width, '0') AS v
  FROM generate_series(1, :rows * 4 / (:width + 32)) g;
CREATE INDEX ON t (v);
VACUUM (FREEZE, ANALYZE);

-- @before
SET enable_seqscan = off;

-- @measure
SELECT sum((SELECT count(*) FROM t WHERE v = lpad((g * 7)::text, :width, '0'))) FROM generate_series(1, :rows * 4 / (:width + 32) / 8) g;

-- @check
SELECT sum((SELECT sum(hashtextextended(v, g)) FROM t WHERE v = lpad((g * 7)::text, :width, '0')))
FROM generate_series(1, :rows * 4 / (:width + 32) / 8) g;

-- @proof
SELECT :'plan' ~ 'Index' AS "its plan has a node Index";

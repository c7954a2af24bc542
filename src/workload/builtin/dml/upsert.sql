-- @title   INSERT ON CONFLICT, of which half conflict
-- @reaches ExecOnConflictUpdate
-- @kind    cpu

-- @setup
CREATE TABLE t AS
  SELECT g AS id, 0 AS n
  FROM generate_series(1, :rows / 40) g;
ALTER TABLE t ADD PRIMARY KEY (id);
VACUUM (FREEZE, ANALYZE);

-- @measure
INSERT INTO t SELECT g, 1 FROM generate_series(1, :rows / 20) g
ON CONFLICT (id) DO UPDATE SET n = t.n + excluded.n;

-- @check
SELECT count(*), sum(hashint4extended(id, n)) FROM t;
SET enable_seqscan = off;
SELECT sum(hashint4extended(id, n)) FROM t WHERE id > 0;

-- @proof
SELECT :wal > 0 AS "it writes";

-- @title   Creating, altering and dropping a table with an index
-- @reaches heap_create_with_catalog performMultipleDeletions RelationBuildDesc
-- @kind    cpu
-- @set     synchronous_commit=off
-- @repeat  50

-- @measure
CREATE TEMPORARY TABLE t (id int PRIMARY KEY, s text DEFAULT '');
ALTER TABLE t ADD n int CHECK (n > 0);
DROP TABLE t;

-- @check
SELECT relname FROM pg_class WHERE relnamespace = pg_my_temp_schema();
CREATE TEMPORARY TABLE t (id int PRIMARY KEY, s text DEFAULT '');
ALTER TABLE t ADD n int CHECK (n > 0);
INSERT INTO t (id, n) VALUES (1, 2), (1, 2) ON CONFLICT DO NOTHING RETURNING *;
DO $$ BEGIN INSERT INTO t (id, n) VALUES (2, 0); EXCEPTION WHEN check_violation THEN END $$;
TABLE t;
DROP TABLE t;

-- @proof
SELECT :wal > 0 AS "it writes";

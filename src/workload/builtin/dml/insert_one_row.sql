-- @title   A one-row INSERT with a serial key, in its own transaction
-- @reaches nextval_internal RecordTransactionCommit
-- @kind    cpu
-- @set     synchronous_commit=off
-- @repeat  2000

-- @setup
CREATE TABLE t (id serial PRIMARY KEY, n int NOT NULL DEFAULT 0 CHECK (n >= 0), s text);

-- @measure
INSERT INTO t (s) VALUES ('one');

-- @check
SELECT sum(hashtext(t::text)) FROM t;
SET enable_seqscan = off;
SELECT sum(hashtext(t::text)) FROM t WHERE id > 0;

-- @proof
SELECT :wal > 0 AS "it writes";

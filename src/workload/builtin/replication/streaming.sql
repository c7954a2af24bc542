-- @title   Indexed inserts, until a standby has replayed them
-- @reaches btree_redo btree_xlog_insert XLogSendPhysical XLogWalRcvWrite
-- @kind    cpu
-- @standby

-- @setup
CREATE TABLE t (id int PRIMARY KEY);

-- @measure
INSERT INTO t SELECT g FROM generate_series(1, :rows / 5) g;

-- @check
SELECT count(*), sum(hashint4(id)) FROM t;
\! psql -At -h :'standby' -c 'SET enable_seqscan = off' -c 'SELECT sum(h) FROM (SELECT hashint4extended(id, row_number() OVER (ORDER BY id)) AS h FROM t) sorted'

-- @proof
SELECT count(*) = 1 AS "a standby streams" FROM pg_stat_replication WHERE state = 'streaming';

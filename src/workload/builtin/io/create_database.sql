-- @title   CREATE DATABASE by the WAL_LOG strategy
-- @reaches RelationCopyStorageUsingBuffer

-- @setup
CREATE DATABASE original;
\connect original
CREATE TABLE t AS
  SELECT g AS id
  FROM generate_series(1, :rows) g;
VACUUM (FREEZE, ANALYZE) t;

-- @measure
CREATE DATABASE duplicate TEMPLATE original STRATEGY wal_log;

-- @check
\! psql -At duplicate -c 'SELECT count(*), sum(hashint4(id)) FROM t'

-- @proof
SELECT :blocks >= :rows / 226 AS "it copies the table through shared buffers";

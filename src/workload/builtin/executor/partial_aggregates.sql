-- @title   Aggregates computed in parts and then combined, as in a parallel query
-- @reaches numeric_avg_combine numeric_avg_serialize float8_combine
-- @kind    cpu
-- @set     max_parallel_workers_per_gather=0

-- @setup
CREATE TABLE t (id int, k int, n numeric, b bigint, f float8) PARTITION BY HASH (id);
CREATE TABLE t0 PARTITION OF t FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE t1 PARTITION OF t FOR VALUES WITH (MODULUS 2, REMAINDER 1);
INSERT INTO t
  SELECT g, g % greatest(:rows / 1000, 1), g / 4.0, g, g % 64
  FROM generate_series(1, :rows / 10) g;
VACUUM (FREEZE, ANALYZE);

-- @before
SET enable_partitionwise_aggregate = on;

-- @measure
SELECT k, avg(n), var_pop(n), avg(b), var_pop(id), avg(id), avg(f), cardinality(array_agg(id))
FROM t GROUP BY k;

-- @check
SELECT sum(hashint4extended(k, id)) FROM (SELECT k, array_agg(id) AS ids FROM t GROUP BY k) groups, unnest(ids) id;

-- @proof
SELECT :'plan' ~ 'Aggregate.*Append.*Aggregate' AS "its plan aggregates each partition, and then the whole";

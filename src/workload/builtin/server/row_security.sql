-- @title   A scan under row-level security
-- @reaches get_row_security_policies
-- @kind    cpu
-- @set     max_parallel_workers_per_gather=0

-- @setup
CREATE TABLE t AS
  SELECT g AS id, g % 10 AS tenant
  FROM generate_series(1, :rows / 10) g;
CREATE ROLE reader;
GRANT SELECT ON t TO reader;
ALTER TABLE t ENABLE ROW LEVEL SECURITY;
CREATE POLICY own ON t USING (tenant = length(current_user));
VACUUM (FREEZE, ANALYZE);

-- @before
SET ROLE reader;

-- @measure
SELECT count(*) FROM t;

-- @check
SELECT sum(hashint4extended(id, tenant)) FROM t;

-- @proof
SELECT count(*) < :rows / 10 AS "the policy hides rows" FROM t;

-- @title   The first scan of rows from many transactions, which sets their hint bits
-- @reaches TransactionIdDidCommit SetHintBits
-- @kind    cpu
-- @set     max_parallel_workers_per_gather=0

-- @setup
CREATE TABLE t (id int);
SET synchronous_commit = off;
SELECT set_config('bench.rows', :'rows', false);
DO $$ BEGIN
  FOR i IN 1..current_setting('bench.rows')::int / 50 LOOP
    INSERT INTO t SELECT generate_series(1, 50);
    COMMIT;
  END LOOP;
END $$;

-- @measure
DO $$ BEGIN PERFORM count(*) FROM t; END $$;

-- @check
SELECT count(*), sum(hashint4(id)) FROM t;

-- @title   Many small transactions that write, from a procedure
-- @reaches CommitTransaction XactLogCommitRecord
-- @kind    cpu
-- @set     synchronous_commit=off

-- @setup
CREATE TABLE t (id int);
CREATE PROCEDURE work(times int) LANGUAGE plpgsql AS $$
BEGIN
  FOR i IN 1..times LOOP
    INSERT INTO t VALUES (i);
    COMMIT;
  END LOOP;
END $$;

-- @measure
CALL work(:rows / 50);

-- @check
SELECT count(*), sum(hashint4(id)) FROM t;

-- @proof
SELECT :wal > 0 AS "it writes";

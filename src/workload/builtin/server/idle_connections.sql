-- @title   Snapshots among 500 idle connections
-- @reaches GetSnapshotData
-- @kind    cpu
-- @set     synchronous_commit=off

-- @setup
-- A snapshot is taken anew only if a transaction has ended since the last.
CREATE PROCEDURE work(times int) LANGUAGE plpgsql AS $$
BEGIN
  FOR i IN 1..times LOOP
    PERFORM pg_current_xact_id();
    COMMIT;
  END LOOP;
END $$;

-- @background sessions=500

-- @measure
CALL work(:rows / 50);

-- @check
CREATE TEMPORARY TABLE ended AS SELECT pg_current_xact_id() AS id;
SELECT pg_visible_in_snapshot(id, pg_current_snapshot()), pg_visible_in_snapshot(pg_current_xact_id(), pg_current_snapshot())
FROM ended;

-- @proof
SELECT count(*) >= 500 AS "the connections are idle" FROM pg_stat_activity WHERE state = 'idle';

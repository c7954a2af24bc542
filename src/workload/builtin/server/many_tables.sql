-- @title   Creating many tables in one transaction, and dropping them at once
-- @reaches smgrdounlinkall SICleanupQueue findDependentObjects
-- @kind    cpu
-- @set     synchronous_commit=off

-- @measure
CREATE SCHEMA s;
DO $$
BEGIN
  FOR i IN 1..200 LOOP
    EXECUTE format('CREATE TABLE s.t%s (id int, n int)', i);
  END LOOP;
END $$;
DROP SCHEMA s CASCADE;

-- @check
SELECT count(*) FROM pg_class WHERE relname ~ '^t\d+$';
SELECT count(*) FROM pg_type WHERE typname ~ '^_?t\d+$';
SELECT count(*) FROM pg_attribute WHERE attrelid NOT IN (SELECT oid FROM pg_class);
SELECT count(*) FROM pg_depend WHERE refclassid = 'pg_class'::regclass AND refobjid NOT IN (SELECT oid FROM pg_class);

-- @proof
SELECT :wal > 0 AS "it writes";

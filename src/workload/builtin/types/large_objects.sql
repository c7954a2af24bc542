-- @title   Writing, reading and removing large objects
-- @reaches inv_write inv_read LargeObjectDrop
-- @kind    cpu
-- @set     synchronous_commit=off

-- @setup
CREATE FUNCTION work(times int) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
  total bigint := 0;
  object oid;
BEGIN
  FOR i IN 1..times LOOP
    object := lo_from_bytea(0, convert_to(repeat(md5(i::text), 150), 'UTF8'));
    PERFORM lo_put(object, 3000, 'again');
    total := total + length(lo_get(object));
    PERFORM lo_unlink(object);
  END LOOP;
  RETURN total;
END $$;

-- @measure
DO $$ BEGIN ASSERT work(1000) = 4800 * 1000; END $$;

-- @check
SELECT count(*) FROM pg_largeobject;
SELECT count(lo_put(lo_from_bytea(0, convert_to(repeat(md5(i::text), 150), 'UTF8')), 3000, 'again')) FROM generate_series(1, 1000) i;
SELECT md5(lo_get(oid)) FROM pg_largeobject_metadata;

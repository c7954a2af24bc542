-- @title   Filling and scanning a temporary table
-- @reaches LocalBufferAlloc
-- @kind    cpu

-- @before
CREATE TEMPORARY TABLE scratch (id int);

-- @measure
INSERT INTO scratch SELECT generate_series(1, :rows / 3);
SELECT sum(id) FROM scratch;

-- @check
SELECT count(*), sum(hashint4(id)) FROM scratch;

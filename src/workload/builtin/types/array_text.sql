-- @title   Arrays and rows, to text and back
-- @reaches array_in record_in
-- @kind    cpu
-- @set     max_parallel_workers_per_gather=0
-- @hunt    elements=1,400
-- @hunt    type=text
\set elements 10
\set type int

-- @setup
CREATE TABLE t AS
  SELECT ARRAY(SELECT CAST(g * n % 1000 AS :type) FROM generate_series(1, :elements) n) AS a
  FROM generate_series(1, :rows / 8 / (:elements + 10)) g;
VACUUM (FREEZE, ANALYZE);

-- @measure
SELECT count(CAST(a::text AS :type[])), count(t::text::t) FROM t;

-- @check
SELECT sum(hashtext(t::text)), sum(hash_array(CAST(a::text AS :type[]))), sum(hash_record(t::text::t)) FROM t;

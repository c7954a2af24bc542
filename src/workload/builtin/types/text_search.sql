-- @title   Finding, replacing and splitting in strings
-- @reaches text_position_next replace_text
-- @kind    cpu
-- @set     max_parallel_workers_per_gather=0
-- @hunt    width=2,1000
-- @hunt    letter=é
\set width 32
\set letter a

-- @setup
CREATE TABLE t AS
  SELECT rpad(hashint4(g)::text, :width, :'letter') AS s
  FROM generate_series(1, :rows * 4 / (:width + 32) / 2) g;
VACUUM (FREEZE, ANALYZE);

-- @measure
SELECT sum(strpos(s, '77')), count(replace(s, '1', 'one')), count(split_part(s, '5', 2)),
  count(string_to_array(s, '3')), count(*) FILTER (WHERE starts_with(s, '-1'))
FROM t;

-- @check
SELECT sum(hashtext((strpos(s, '77'), replace(s, '1', 'one'), split_part(s, '5', 2), string_to_array(s, '3'), starts_with(s, '-1'))::text))
FROM t;

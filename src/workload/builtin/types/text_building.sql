-- @title   Joining, padding, trimming, reversing and changing the case of strings
-- @reaches text_catenate text_format str_toupper
-- @kind    cpu
-- @set     max_parallel_workers_per_gather=0
-- @hunt    width=2,1000
-- @hunt    letter=é
\set width 32
\set letter a

-- @setup
CREATE TABLE t AS
  SELECT rpad(hashint4(g)::text, :width, :'letter') AS s
  FROM generate_series(1, :rows * 4 / (:width + 32) / 4) g;
VACUUM (FREEZE, ANALYZE);

-- @measure
SELECT count(s || s), count(concat_ws(',', s, 1)), count(format('%s %L %I', s, s, s)), count(upper(s)),
  count(lower(s COLLATE pg_c_utf8)), count(btrim(s, '-1')), count(lpad(s, 40)), count(reverse(s)),
  count(translate(s, '12', 'ab'))
FROM t;

-- @check
SELECT sum(hashtext((s || s, concat_ws(',', s, 1), format('%s %L %I', s, s, s), upper(s),
  lower(upper(s) COLLATE pg_c_utf8), btrim(s, '-1'), lpad(s, 40), reverse(s), translate(s, '12', 'ab'))::text))
FROM t;

-- @title   Matching and replacing by regular expressions
-- @reaches pg_regexec replace_text_regexp
-- @kind    cpu
-- @set     max_parallel_workers_per_gather=0
-- @hunt    width=2,1000
-- @hunt    letter=é
\set width 32
\set letter a

-- @setup
CREATE TABLE t AS
  SELECT rpad(hashint4(g)::text, :width, :'letter') AS s
  FROM generate_series(1, :rows * 4 / (:width + 32) / 8) g;
VACUUM (FREEZE, ANALYZE);

-- @measure
SELECT count(*) FILTER (WHERE s ~ '(12|34)[0-9]+a'), count(regexp_replace(s, '([0-4])(.)', '\2\1', 'g')),
  count(regexp_match(s, '^-?(\d+)'))
FROM t;

-- @check
SELECT sum(hashtext((s ~ '(12|34)[0-9]+a', regexp_replace(s, '([0-4])(.)', '\2\1', 'g'), regexp_match(s, '^-?(\d+)'))::text))
FROM t;

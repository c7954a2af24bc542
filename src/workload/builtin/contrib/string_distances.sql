-- @title   Edit distances, sound codes and comparisons that ignore case
-- @reaches varstr_levenshtein citext_eq
-- @kind    cpu
-- @set     max_parallel_workers_per_gather=0
-- @hunt    width=2,250
-- @hunt    letter=é
\set width 32
\set letter a

-- @setup
CREATE EXTENSION fuzzystrmatch;
CREATE EXTENSION citext;
CREATE TABLE t AS
  SELECT rpad(hashint4(g)::text, :width, :'letter') AS s
  FROM generate_series(1, :rows * 4 / (:width + 32) / 8) g;
VACUUM (FREEZE, ANALYZE);

-- @measure
SELECT sum(levenshtein(s, '12345 kitten')), count(soundex(s)), count(dmetaphone(s)),
  count(*) FILTER (WHERE s::citext = 'A')
FROM t;

-- @check
SELECT sum(hashtext((s, levenshtein(s, '12345 kitten'), soundex(s), dmetaphone(s), s::citext = 'A', s::citext = upper(s)::citext)::text))
FROM t;

-- @title   Parsing and stemming documents
-- @reaches parsetext make_tsvector
-- @kind    cpu
-- @set     max_parallel_workers_per_gather=0
-- @hunt    words=2,1000
\set words 20

-- @setup
CREATE TABLE t AS
  SELECT (SELECT string_agg(translate((abs(hashint4(g * n)) % 5000)::text, '0123456789', 'aeiostrnld') || 'ing', ' ')
          FROM generate_series(1, :words) n) AS body
  FROM generate_series(1, 1 + :rows / 60 / :words) g;
VACUUM (FREEZE, ANALYZE);

-- @measure
SELECT sum(length(to_tsvector('english', body))) FROM t;

-- @check
SELECT sum(hashtext(to_tsvector('english', body)::text)) FROM t;

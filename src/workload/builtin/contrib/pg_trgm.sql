-- @title   Trigram similarity, and a LIKE by a trigram index
-- @reaches generate_trgm gin_trgm_triconsistent
-- @kind    cpu
-- @set     max_parallel_workers_per_gather=0
-- @hunt    words=1,200
\set words 5

-- @setup
CREATE TABLE t AS
  SELECT (SELECT string_agg(translate((abs(hashint4(g * n)) % 5000)::text, '0123456789', 'aeiostrnld') || 'ing', ' ')
          FROM generate_series(1, :words) n) AS body
  FROM generate_series(1, 1 + :rows / 30 / :words) g;
CREATE EXTENSION pg_trgm;
CREATE INDEX ON t USING gin (body gin_trgm_ops);
VACUUM (FREEZE, ANALYZE);

-- @before
SET random_page_cost = 0.1;
SET cpu_tuple_cost = 1;

-- @measure
SELECT sum(similarity(body, 'resting toning'))::int FROM t;
SELECT count(*) FROM t WHERE body LIKE '%stering%';

-- @check
SELECT sum(hashtext((body, similarity(body, 'resting toning'))::text)) FROM t;
SELECT sum(hashtext(body)) FROM t WHERE body LIKE '%ering%';

-- @proof
SELECT :'plan' ~ 'Bitmap Index Scan' AS "its plan has a node Bitmap Index Scan";

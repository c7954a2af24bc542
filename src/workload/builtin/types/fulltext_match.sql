-- @title   Matching and ranking documents
-- @reaches TS_execute calc_rank
-- @kind    cpu
-- @set     max_parallel_workers_per_gather=0
-- @hunt    words=2,1000
\set words 20

-- @setup
CREATE TABLE t AS
  SELECT (SELECT string_agg(translate((abs(hashint4(g * n)) % 5000)::text, '0123456789', 'aeiostrnld') || 'ing', ' ')
          FROM generate_series(1, :words) n) AS body
  FROM generate_series(1, 1 + :rows / 5 / :words) g;
ALTER TABLE t ALTER body TYPE tsvector USING to_tsvector('simple', body);
VACUUM (FREEZE, ANALYZE);

-- @measure
SELECT count(*) FILTER (WHERE body @@ 'te:* & !ooing | ring <-> sing'), sum(ts_rank(body, 'ting | ro:*'))::int FROM t;

-- @check
SELECT sum(hashtext((length(body), body @@ 'te:* & !ooing | ring <-> sing', round(ts_rank(body, 'ting | ro:*')::numeric, 4))::text)) FROM t;

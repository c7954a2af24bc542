-- @title   Fetching and decompressing long values, whole and in slices
-- @reaches pglz_decompress heap_fetch_toast_slice
-- @kind    cpu
-- @set     max_parallel_workers_per_gather=0
-- @hunt    width=2500,200000
-- @hunt    variety=2,100000
\set width 8000
\set variety 80

-- @setup
-- Each value repeats after :variety blocks of 32 bytes.
CREATE TABLE t (id int, s text COMPRESSION pglz);
INSERT INTO t SELECT g, (SELECT string_agg(md5((g + n % :variety)::text), '') FROM generate_series(1, :width / 32) n)
FROM generate_series(1, 1 + :rows * 6 / :width) g;
VACUUM (FREEZE, ANALYZE);

-- @measure
SELECT sum(octet_length(s || '.')), max(substr(s, 100, 10)) FROM t;

-- @check
SELECT sum(hashtextextended(s || '.', id)), sum(hashtextextended(substr(s, 100, 10), id)) FROM t;

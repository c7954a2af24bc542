-- @title   Compressing long values and storing them out of line
-- @reaches pglz_compress toast_save_datum
-- @kind    cpu
-- @hunt    width=2500,200000
-- @hunt    variety=2,100000
\set width 8000
\set variety 80

-- @setup
-- Each value repeats after :variety blocks of 32 bytes.
CREATE TABLE t (id int, s text COMPRESSION pglz);
INSERT INTO t SELECT g, (SELECT string_agg(md5((g + n % :variety)::text), '') FROM generate_series(1, :width / 32) n)
FROM generate_series(1, 1 + :rows * 4 / :width) g;
CREATE TABLE u (LIKE t INCLUDING COMPRESSION);
VACUUM (FREEZE, ANALYZE);

-- @measure
INSERT INTO u SELECT id, s || '.' FROM t;

-- @check
SELECT count(*), sum(hashtextextended(s, id)) FROM u;

-- @proof
SELECT :wal > 0 AS "it writes";

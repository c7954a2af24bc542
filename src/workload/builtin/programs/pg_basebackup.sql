-- @title   pg_basebackup into a folder, with a manifest
-- @reaches BaseBackup
-- @kind    cpu

-- @setup
CREATE TABLE t AS SELECT g AS id, repeat('x', 100) AS filler FROM generate_series(1, :rows) g;
VACUUM (FREEZE, ANALYZE);

-- @shell
pg_basebackup --checkpoint=fast --no-sync --pgdata=backup

-- @check
\! pg_verifybackup --quiet backup
\! postgres --single -F -D backup bench <<< 'SELECT count(*), sum(hashtextextended(filler, id)) FROM t' | grep ' = "'

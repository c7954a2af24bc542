-- @title   pg_restore of many small tables and a large one
-- @reaches RestoreArchive
-- @kind    cpu
-- @set     synchronous_commit=off

-- @setup
SELECT format('CREATE TABLE t%s (id int PRIMARY KEY, note text DEFAULT %L)', g, g)
FROM generate_series(1, :rows / 2000) g \gexec
CREATE TABLE big AS SELECT g AS id, md5(g::text) AS note FROM generate_series(1, :rows / 5) g;
ALTER TABLE big ADD PRIMARY KEY (id);
VACUUM (FREEZE, ANALYZE);

-- @before
\! pg_dump --format=custom --exclude-schema=patchbench --no-sync --file=dump
DROP SCHEMA public CASCADE;
CREATE SCHEMA public;

-- @shell
pg_restore --dbname=bench --exit-on-error dump

-- @check
SELECT table_name, column_name, data_type, column_default FROM information_schema.columns WHERE table_schema = 'public';
SELECT tablename, indexname FROM pg_indexes WHERE schemaname = 'public';
SET enable_seqscan = off;
SELECT count(*), sum(hashtextextended(note, id)) FROM big WHERE id > 0;

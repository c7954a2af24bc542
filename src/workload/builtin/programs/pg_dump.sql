-- @title   pg_dump of many small tables and a large one
-- @reaches dumpTableSchema
-- @kind    cpu

-- @setup
SELECT format('CREATE TABLE t%s (id int PRIMARY KEY, note text DEFAULT %L)', g, g)
FROM generate_series(1, :rows / 2000) g \gexec
CREATE TABLE big AS SELECT g AS id, md5(g::text) AS note FROM generate_series(1, :rows / 5) g;
ALTER TABLE big ADD PRIMARY KEY (id);
VACUUM (FREEZE, ANALYZE);

-- @shell
pg_dump --no-sync --file=dump.sql

-- @check
\! createdb copy && psql -v ON_ERROR_STOP=1 -c 'SET synchronous_commit = off' -f dump.sql copy > /dev/null
\! psql -At copy -c 'SELECT count(*), sum(hashtextextended(note, id)) FROM big'
\! psql -At copy -c "SELECT table_name, column_name, data_type, column_default FROM information_schema.columns WHERE table_schema = 'public'" | sort
\! psql -At copy -c "SELECT tablename, indexname FROM pg_indexes WHERE schemaname = 'public'" | sort

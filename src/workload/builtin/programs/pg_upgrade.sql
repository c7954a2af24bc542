-- @title   pg_upgrade of many tables, to the same version
-- @reaches transfer_all_new_dbs
-- @kind    cpu

-- @setup
SELECT format('CREATE TABLE t%s (id int PRIMARY KEY, note text DEFAULT %L)', g, g)
FROM generate_series(1, :rows / 2000) g \gexec
CREATE TABLE big AS SELECT g AS id, md5(g::text) AS note FROM generate_series(1, :rows / 5) g;
ALTER TABLE big ADD PRIMARY KEY (id);
VACUUM (FREEZE, ANALYZE);

-- @before
\! pg_basebackup --checkpoint=fast --no-sync --pgdata=old
\! pg_ctl start -D old -o "-p 5433 -k $PGHOST -h ''" && pg_ctl stop -D old
\! initdb -D new -U postgres --no-locale -E UTF8 --no-sync --data-checksums

-- @shell
pg_upgrade --old-bindir="$(pg_config --bindir)" --old-datadir=old --new-datadir=new \
  --socketdir="$PGHOST" --no-sync

-- @check
\! postgres --single -F -D new -c enable_seqscan=off bench <<< 'SELECT count(*), sum(hashtextextended(note, id)) FROM big WHERE id > 0' | grep ' = "'
\! postgres --single -F -D new bench <<< "SELECT sum(hashtext((table_name, column_name, data_type, column_default)::text)) FROM information_schema.columns WHERE table_schema = 'public'" | grep ' = "'

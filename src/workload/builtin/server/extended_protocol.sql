-- @title   Parse, Bind and Execute for one row at a time
-- @reaches exec_bind_message exec_parse_message
-- @kind    cpu

-- @setup
CREATE TABLE t AS
  SELECT g AS id, 0 AS n
  FROM generate_series(1, :rows / 10) g;
ALTER TABLE t ADD PRIMARY KEY (id);
VACUUM (FREEZE, ANALYZE);

-- @pgbench transactions=2000 protocol=extended
\set id random(1, :rows / 10)
SELECT n FROM t WHERE id = :id;

-- @check
\! echo 'SELECT id, n FROM t WHERE id BETWEEN $1 AND $2 ORDER BY id \bind 7 99 \g' | psql -At -v ON_ERROR_STOP=1
SELECT sum(hashint4extended((SELECT id + n FROM t WHERE id = g), g)) FROM generate_series(1, :rows / 10, 13) g;

-- @title   Calls of SQL and PL/pgSQL functions that are not inlined
-- @reaches fmgr_sql plpgsql_exec_function
-- @kind    cpu

-- @setup
CREATE FUNCTION in_sql(n int) RETURNS int LANGUAGE sql AS 'SELECT n + 1 LIMIT 1';
CREATE FUNCTION in_plpgsql(n int) RETURNS int LANGUAGE plpgsql AS 'BEGIN RETURN n + 1; END';

-- @measure
SELECT sum(in_sql(g)), sum(in_plpgsql(g)) FROM generate_series(1, :rows / 100) g;

-- @check
SELECT sum(hashint4extended(in_sql(g), g)), sum(hashint4extended(in_plpgsql(g), g)) FROM generate_series(1, :rows / 100) g;

-- @title   Looking up names, types and privileges in the catalog caches
-- @reaches SearchCatCache1 RangeVarGetRelidExtended
-- @kind    cpu
-- @hunt    tables=1,2000
\set tables 100

-- @setup
CREATE ROLE reader;
SELECT format('CREATE TABLE t%s (id int)', n) FROM generate_series(0, :tables - 1) n \gexec

-- @measure
SELECT count(r::text), count(*) FILTER (WHERE has_table_privilege('reader', r, 'select')), count(format_type(23, g))
FROM generate_series(1, :rows / 100) g, to_regclass('t' || g % :tables) r;

-- @check
SELECT sum(hashtext((g, r, has_table_privilege('reader', r, 'select'), has_table_privilege(r, 'select'), format_type(23, g))::text))
FROM generate_series(1, :rows / 100) g, to_regclass('t' || g % :tables) r;

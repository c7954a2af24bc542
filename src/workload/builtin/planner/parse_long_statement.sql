-- @title   Scanning, parsing and analysing a statement with many expressions
-- @reaches base_yyparse make_op
-- @kind    cpu
-- @hunt    items=1,5000
\set items 500

-- @setup
SELECT string_agg(format('($$text %1$s$$ || %1$s, %1$s.5 * 2, abs(-%1$s) /* note */, true)', n), ', ') AS list
FROM generate_series(1, :items) n \gset

-- @measure
SELECT count(*) FROM (VALUES :list) v WHERE false;

-- @check
SELECT * FROM (VALUES :list) v;

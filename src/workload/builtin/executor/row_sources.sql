-- @title   Functions and VALUES in FROM, and a set-returning function in the target list
-- @reaches FunctionNext ExecProjectSet ValuesNext
-- @kind    cpu

-- @measure
SELECT sum(g) FROM generate_series(1, :rows / 20) WITH ORDINALITY s (g, n);
SELECT count(*) FROM (SELECT generate_series(1, :rows / 10)) s;
SELECT sum(v) FROM generate_series(1, :rows / 200) g, LATERAL (VALUES (g), (g + 1), (g + 2)) list (v);

-- @check
SELECT sum(hashint4extended(g, n)) FROM generate_series(1, :rows / 20) WITH ORDINALITY s (g, n);
SELECT sum(hashint4extended(g, n)) FROM (SELECT generate_series(1, :rows / 10) g, generate_series(2, :rows / 10) n) s;
SELECT sum(hashint4extended(g, v)) FROM generate_series(1, :rows / 200) g, LATERAL (VALUES (g), (g + 1), (g + 2)) list (v);

-- @proof
SELECT :'plan' ~ 'ProjectSet' AS "its plan has a node ProjectSet";

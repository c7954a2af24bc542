-- @title   Loops, conditions, assignments and arrays in PL/pgSQL
-- @reaches exec_eval_simple_expr exec_stmt_fori
-- @kind    cpu

-- @setup
CREATE FUNCTION work(times int) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
  total bigint := 0;
  recent int[] := '{}';
BEGIN
  FOR i IN 1..times LOOP
    IF i % 3 = 0 THEN total := total + i; ELSE total := total - 1; END IF;
    recent[i % 100] := i;
  END LOOP;
  RETURN total;
END $$;

-- @measure
SELECT work(:rows / 20);

-- @check
CREATE FUNCTION pg_temp.recent(times int, OUT recent int[]) LANGUAGE plpgsql AS $$
BEGIN
  FOR i IN 1..times LOOP recent[i % 100] := i; END LOOP;
END $$;
SELECT pg_temp.recent(:rows / 20);

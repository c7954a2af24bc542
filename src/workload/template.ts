/** The start of a new workload for a function that none reaches. */
export function workloadTemplate(functionName: string): string {
  return `-- @title   A job that runs ${functionName}()
-- @reaches ${functionName}
-- @kind    io

-- @setup
-- Runs once, through psql, with :rows set from the size.
CREATE TABLE t AS
  SELECT g AS id, repeat('x', 100) AS filler
  FROM generate_series(1, :rows) g;
VACUUM (FREEZE, ANALYZE) t;

-- @measure
-- Replace this with a statement that calls ${functionName}().
SELECT count(*) FROM t;

-- @check
-- These rows must be the same on every side.
SELECT count(*), sum(id) FROM t;
`;
}

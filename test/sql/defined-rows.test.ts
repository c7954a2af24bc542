import { expect, test } from 'vitest';
import { hasDefinedRows } from '../../src/sql/functions';

test.each([
  ['SELECT -7 % 4, sum(n) FROM t GROUP BY k ORDER BY k', true],
  ["SELECT pg_size_bytes('1 PB'), pg_typeof(1), overlay('ab' placing 'c' from 1)", true],
  ['SELECT * FROM t ORDER BY k LIMIT 3', false],
  ['SELECT array_agg(n) FROM t', false],
  ['SELECT lag(n) OVER (ORDER BY k) FROM t', false],
  [
    "CREATE FUNCTION f(q text) RETURNS SETOF text AS $$ EXECUTE 'explain analyze ' || q $$; SELECT f('')",
    false,
  ],
  ["SELECT pg_relation_size('t')", false],
  ['SELECT max(ctid) FROM t', false],
])('the rows of %s can be held against a patch: %s', (sql, expected) => {
  expect(hasDefinedRows(sql)).toBe(expected);
});

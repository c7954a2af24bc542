import { expect, test } from 'vitest';
import { folded } from '../../src/sql/fold';

test.each([
  ["SELECT 'é--' -- why\n  FROM\tt /* so */ WHERE a=:'low'", "SELECT 'é--' FROM t WHERE a=:'low'"],
  [
    "DO $$\nBEGIN\n  -- once\n  FOR i IN 1..2 LOOP x := '  '; END LOOP;\nEND $$",
    "DO $$ BEGIN FOR i IN 1..2 LOOP x := '  '; END LOOP; END $$",
  ],
  [
    'create function f() returns int as $b$\nselect 1 -- one\n$b$\nlanguage SQL',
    'create function f() returns int as $b$ select 1 $b$ language SQL',
  ],
])('%j goes on one line', (sql, line) => expect(folded(sql)).toBe(line));

test.each([
  "SELECT 'two\nlines', $$and\nmore$$",
  'DO $$\nif x:\n  y()\n$$ LANGUAGE plpython3u',
  'CREATE FUNCTION f(a text DEFAULT $$a\nb$$) RETURNS int LANGUAGE sql RETURN 1',
  "SELECT 'left\nopen",
])('%j keeps its lines', (sql) => expect(folded(sql)).toBe(sql));

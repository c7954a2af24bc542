import { expect, test } from 'vitest';
import { madeLasting, madePermanent } from '../../src/sql/edit';
import { describe } from '../../src/sql/meaning';

test.each([
  'CREATE /* ours */ LOCAL TEMPORARY TABLE "temp" (n int CHECK (n IN (1, 2)))',
  'create or replace temp view "temp" as select \'create temp table\'',
  'SELECT 1 AS n INTO TEMP "temp"',
])('%s is made permanent', (sql) => {
  expect(describe(madePermanent(sql))).toMatchObject({
    verb: 'create',
    subjects: ['temp'],
    isTemporary: false,
  });
});

test('a SET LOCAL is made to last, with its value', () => {
  expect(describe(madeLasting("set /**/ local a.b = 'it''s', 2")).setting).toEqual({
    name: 'a.b',
    value: "it's, 2",
  });
});

test.each(['create  table t (temp int) -- as it is', 'CREATE TEMP GRAPH g'])('%s keeps its text', (sql) => {
  expect(madePermanent(sql)).toBe(sql);
});

import { expect, test } from 'vitest';
import { requireOptionsToApply } from '../../src/plan/fitting-options';
import { expandMatrix } from '../../src/plan/matrix';
import { parseWorkload, workloadFor } from '../../src/workload/parse';

const parse = (...above) =>
  parseWorkload({
    name: 'job',
    text: `\\timing on\n${above.map((text, index) => `${text}\nselect ${index + 1};\n`).join('')}`,
  });
const namesOf = ({ queries }) => queries.map(({ query }) => query);

test.each([
  [
    ['-- Short rows', '/* Long rows: 1 kB */', ''],
    ['short_rows', 'long_rows_1_kb', 'query_3'],
  ],
  [
    ['-----\n-- Title\n-- and more\n-----', '-- Time: 12.5 ms\n-- Größe'],
    ['title', 'größe'],
  ],
  [
    ['-- select 0;', '-- Time: 3 ms', '-- far above\n'],
    ['query_1', 'query_2', 'query_3'],
  ],
  [
    ['-- same', '-- same', '-- query 1'],
    ['same_1', 'same_2', 'query_3'],
  ],
  [
    ['-- a comment that goes on and on and on without end', ''],
    ['a_comment_that_goes_on_and_on', 'query_2'],
  ],
])('queries under %j are named %j, also once saved with markers', (above, names) => {
  const workload = parse(...above);
  expect(namesOf(workload)).toEqual(names);
  expect(namesOf(parseWorkload({ name: 'job', text: workload.reading.marked }))).toEqual(names);
});

test('a stored case, a recipe and --query may still name a query by its place', () => {
  const workload = parse('-- one', '-- two');
  expect(workloadFor(workload, { query: 'query_2' }).measure).toBe(workload.queries[1].measure);
  const conditions = { queries: ['query_2', 'two'] };
  requireOptionsToApply(conditions, [workload]);
  const cases = expandMatrix([workload], conditions, { serverIoMethod: 'sync', directIoFor: () => [false] });
  expect(cases.map(({ query }) => query)).toEqual(['two']);
  expect(() => requireOptionsToApply({ queries: ['query_3'] }, [workload])).toThrow('There are one and two.');
});

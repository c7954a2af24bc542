import { expect, test } from 'vitest';
import { analyse } from '../../src/analysis/analyse';
import { compareRuns } from '../../src/report/compare-runs';
import { csvReport } from '../../src/report/csv';
import { worstSelection } from '../../src/report/failed-cases';
import { makeCrashedRun, makeRun, pairsAround } from '../support/runs';

test('a case that crashed is the worst, and has a row in CSV with its signal', () => {
  const result = analyse(makeCrashedRun());
  expect(worstSelection(result)).toEqual({ caseId: 'c2', side: 'patch' });
  const [names, ...rows] = csvReport(result)
    .trimEnd()
    .split('\n')
    .map((line) => line.split(','));
  const column = (name) => rows.map((row) => row[names.indexOf(name)]);
  expect(['variables.n', 'outcome', 'failure'].map(column)).toEqual([
    ['10', '100'],
    ['crashes', 'crashes'],
    ['', 'terminated by signal 11: Segmentation fault'],
  ]);
  expect([column('verdict')[1], column('speedup')[1]]).toEqual(['failed', '']);
});

test('two runs are told apart by their times, and long conditions are not set side by side', () => {
  const run = makeRun({ pairs: () => pairsAround({ elapsedMs: 2 }, { elapsedMs: 1 }) });
  const sql = `SELECT ${'a_long_name, '.repeat(9)}1;`;
  const plan = { ...run.plan, workloads: [{ ...run.plan.workloads[0], text: sql }] };
  const text = compareRuns(analyse(run), analyse({ ...run, plan, createdAt: '2026-01-01T00:00:07.000Z' }));
  expect(text).toMatch(/\| A \| 2026-01-01 00:00:00 UTC .*\n\| B \| 2026-01-01 00:00:07 UTC /);
  expect(text).toContain(`| A | SELECT :rows; |\n| B | ${sql} |`);
});

import { expect, test } from 'vitest';
import { analyse } from '../../src/analysis/analyse';
import { sweepPage, sweepText } from '../../src/report/sweep';
import { apartFromBase } from '../../src/sweep/records';
import { confirmed } from '../../src/sweep/review-entry';
import { makeCase, makeRun, pairsAround } from '../support/runs';

/** A run in which the patch takes so many times as long on each of these workloads. */
const runOf = (factors) =>
  analyse(
    makeRun({
      cases: Object.keys(factors).map((workload) => makeCase({ id: workload, workload })),
      pairs: ({ workload }) => pairsAround({ elapsedMs: 100 }, { elapsedMs: 100 * factors[workload] }),
    }),
  );

test('a loss is listed only as far as a second run finds it too', () => {
  const first = runOf({ chance: 3, real: 1.5 });
  expect(confirmed(first, runOf({ chance: 1, real: 1.4 }))).toMatchObject({
    outcome: 'slower',
    reason: expect.stringMatching(/loses on real /),
    loss: expect.closeTo(1.5, 1),
    reproducer: expect.stringContaining('SELECT :rows;'),
  });
  expect(confirmed(first, runOf({ chance: 1, real: 0.5 }))).toEqual({
    outcome: 'unknown',
    reason: 'What one run found on chance, real, a second did not.',
  });
  expect(confirmed(first, { ...runOf({ real: 1 }), status: 'interrupted' }).outcome).toBe('failed');
});

const row = (entry, outcome, more = {}) => ({
  ...{
    entry,
    outcome,
    subject: `[CF ${entry}] v1 - Title`,
    reason: 'Why.',
    runIds: [],
    reviewedAt: '2026-01-01T00:00:00Z',
  },
  ...more,
});
const ROWS = [
  row(1, 'no-change'),
  row(2, 'slower', { loss: 1.2, reproducer: 'SELECT 2;\n' }),
  row(3, 'does-not-apply'),
  row(4, 'trade-off', {
    loss: 9,
    reproducer: "SELECT '</pre><script>';\n",
    subject: `<img src=x>\x1b[2J${'long '.repeat(30)}`,
  }),
  row(5, 'crashes', { reproducer: 'SELECT 5;\n' }),
];

test("a sweep's table is worst first, fits a mail, and has each script", () => {
  const lines = sweepText(ROWS).split('\n');
  expect(lines.flatMap((line) => /^ +(\d) {2}/.exec(line)?.[1] ?? [])).toEqual(['5', '4', '2', '3', '1']);
  expect(lines).toEqual(expect.arrayContaining(['  SELECT 2;', '  SELECT 5;', '3: Why.']));
  expect(lines.filter((line) => line.length > 72 || line.includes('\x1b'))).toEqual([]);
});

test("in its page, an entry's title and script stay text", () => {
  const page = sweepPage(ROWS);
  expect(page).not.toMatch(/<script|<img/);
  expect(page).toContain('SELECT &#39;&lt;/pre&gt;&lt;script&gt;&#39;;');
  expect(page.indexOf('>crashes<')).toBeLessThan(page.indexOf('>no-change<'));
});

test('an entry is the same on a newer master, and another once its lines have moved', () => {
  const diff = (blob, line, name) =>
    `index ${blob}..2 100644\n--- a/x.c\n+++ b/x.c\n@@ -${line},2 +${line},3 @@ ${name}(void)\n {\n+\tcheck();\n \treturn;\n`;
  expect(apartFromBase(diff(1, 10, 'rare'))).toBe(apartFromBase(diff(7, 90, 'rare')));
  expect(apartFromBase(diff(1, 10, 'rare'))).not.toBe(apartFromBase(diff(1, 10, 'hot')));
});

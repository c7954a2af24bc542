import { expect, test } from 'vitest';
import { analyse } from '../../src/analysis/analyse';
import { FORMATS } from '../../src/store/formats';
import { HASHED, makeChange, makeComparison, NESTED } from '../support/plans';
import { makeCase, makeFind, makeRun, makeSide, pairsAround } from '../support/runs';

const ALONE = { queryPlans: { isAlone: true, isOfWorkloads: false, isDone: true } };
const CHANGES = [
  makeChange(1, 9, { timed: 6 }),
  makeChange(2, 2),
  makeChange(3, 1.1),
  makeChange(4, 0.5, { kind: 'another index', timed: 0.4 }),
];

/** With a case that was found, whose samples took `patchMs` against 10. */
function resultWith(comparison, patchMs, kind = 'loss') {
  const explained = Object.entries({ base: HASHED, patch: NESTED }).map(([side, plans]) => ({
    type: 'explained',
    caseId: 'c1',
    side,
    plans,
  }));
  return analyse(
    makeRun({
      cases: patchMs ? [makeCase({ workload: 'found_1', cache: 'warm', readDelayMs: 0 })] : [],
      pairs: () => pairsAround({ elapsedMs: 10 }, { elapsedMs: patchMs }),
      facts: [comparison, ...(patchMs ? [makeFind('found_1', { kind }), ...explained] : [])],
      plan: ALONE,
    }),
  );
}

test('the counts and groups are in the result, the worst group first', () => {
  expect(JSON.parse(FORMATS.json.render(resultWith(makeComparison(CHANGES), 60))).plans).toMatchObject({
    ...{ queries: 1000, changed: 4, better: 1, worse: 2, estimates: { better: 0, worse: 4 } },
    groups: [
      { kind: 'hash join became nested loop', queries: 3, worse: 2, better: 0, worst: 'query 1' },
      { kind: 'another index', queries: 1, better: 1, best: 'query 4' },
    ],
  });
});

test("a mail has the counts and the worst query's first node that differs, and the details have the rest", () => {
  const result = resultWith(makeComparison(CHANGES), 60);
  const text = FORMATS.text.render(result);
  expect(text).toMatch(/^Outcome: slower/);
  expect(text).toContain('Plans: 4 of 1000 queries changed: 2 worse, 1 better');
  expect(text).toContain(`hash join became nested loop
  base: Hash Join (cost 80, rows 400, actual 800)
  patch: Nested Loop (cost 69, rows 10, actual 800)
`);
  expect(text).toContain('patchbench plans PATCH --base aaaaaaaaaa\n');
  const details = FORMATS.details.render(result);
  expect(details).toMatch(/hash join → nested loop +3 +2 +0 6\.0x slower\nanother index .* 2\.50x faster\n/);
  expect(details).toMatch(
    /> +-> Hash Join +\(cost 80, [^]*Seq Scan on orders o +\(cost 50, [^]*patch:[^]*> +-> Nested Loop/,
  );
});

test('another plan is no warning for a patch to the planner', () => {
  const pairs = () => pairsAround({ elapsedMs: 10, planShape: 'a' }, { elapsedMs: 5, planShape: 'b' });
  const codesFor = (path) => {
    const sides = [makeSide('patch', { changes: [{ path, oldPath: path, hunks: [] }] })];
    return analyse(makeRun({ sides, pairs })).comparisons[0].findings.map(({ code }) => code);
  };
  expect(codesFor('src/backend/optimizer/path/costsize.c')).not.toContain('plans-differ');
  expect(codesFor('src/backend/executor/nodeHash.c')).toContain('plans-differ');
});

test('a plan that was timed worse keeps a gain from being the outcome, and is shown', () => {
  const result = resultWith(makeComparison(CHANGES), 5, 'gain');
  expect([result.outcome, result.doubts[0].reason]).toEqual([
    'unknown',
    'query 1 took 6.0x as long with its new plan, which no sample has confirmed',
  ]);
  expect(FORMATS.text.render(result)).toMatch(
    /The worst is query 1: hash join became nested loop[^]*SELECT count/,
  );
  expect(resultWith(makeComparison(CHANGES.slice(2)), 5, 'gain').outcome).toBe('faster');
});

test('other rows that no script has repeated are no all-clear', () => {
  expect(resultWith(makeComparison([], { suspects: 2 }), 5, 'gain').doubts[0].reason).toContain(
    'other rows on 2 queries',
  );
});

test('that no plan changed is said in every format, and is no all-clear', () => {
  const result = resultWith(makeComparison([]));
  for (const format of ['text', 'details', 'markdown']) {
    expect(FORMATS[format].render(result).replace(/\s+/g, ' ')).toMatch(
      /Outcome: unknown.* only plans were compared, and none of 1000 queries has another\./,
    );
  }
  expect(() => FORMATS.sql.render(result)).toThrow('found nothing to measure');
});

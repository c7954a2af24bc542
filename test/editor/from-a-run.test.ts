/** What the page's buttons and scripts make of a stored run. */
import { expect, test } from 'vitest';
import { analyse } from '../../src/analysis/analyse';
import { scriptsOfLosses } from '../../src/editor/page/scripts';
import { overrideOptions } from '../../src/model/options';
import { followUpRequest, LATENCY_CURVE } from '../../src/plan/follow-up';
import { makeCase, makeRun, pairsAround } from '../support/runs';

test('a loss has a script only if psql can show it', () => {
  const workloads = [
    { name: 'query', text: '-- @measure\nSELECT 1;\n' },
    { name: 'load', text: '-- @pgbench\nSELECT 2;\n' },
    { name: 'refused', text: '-- @kind nonesuch\n-- @measure\nSELECT 3;\n' },
    { name: 'gain', text: '-- @measure\nSELECT 4;\n' },
  ];
  const run = makeRun({
    cases: workloads.map(({ name }) => makeCase({ id: name, workload: name })),
    pairs: ({ id }) => pairsAround({ elapsedMs: 100 }, { elapsedMs: id === 'gain' ? 50 : 200 }),
    plan: { workloads },
  });
  expect(scriptsOfLosses(analyse(run))).toEqual({ query: expect.stringContaining('SELECT 1;') });
});

test("the latency curve of a run on the user's own disk is taken on a delayed one", () => {
  const { plan, comparisons } = analyse(
    makeRun({
      pairs: () => pairsAround({ elapsedMs: 2 }, { elapsedMs: 1 }),
      conditions: { disk: 'local', mesonOptions: ['-Dlz4=enabled'] },
      plan: { workRoot: '/mnt/own' },
    }),
  );
  const { recipe, conditions, workRoot } = followUpRequest(plan, plan.repo, comparisons[0], LATENCY_CURVE);
  expect({ ...overrideOptions(recipe.conditions, conditions), workRoot }).toMatchObject({
    disk: 'auto',
    readDelaysMs: [0, 0.1, 0.5, 2],
    mesonOptions: ['-Dlz4=enabled'],
    workRoot: undefined,
  });
});

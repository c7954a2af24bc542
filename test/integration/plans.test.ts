/** Query plans on real counting builds. The editor's test has a loss that is found from the patch alone. */
import { afterEach, beforeAll, expect, test } from 'vitest';
import { openTrials } from '../../src/search/trials';
import { expectNothingLeft, patchbenchIn, writePatch } from '../support/cli';
import { temporaryFolders } from '../support/folders';
import { generatedOn } from '../support/generated';
import { atStartOf, NO_CORRELATION } from '../support/planted';
import { onBase, prepareToExplore } from '../support/survey';

const makeFolder = temporaryFolders();
const cli = patchbenchIn(makeFolder());
afterEach(expectNothingLeft);
beforeAll(prepareToExplore, 1_800_000);

const FLAGS = ['--reps', '3', '--no-layouts', '--no-reach'];
const patchOf = (edit) => writePatch(makeFolder(), 'planted.patch', [edit]);

test('the server can plan nearly every generated query', async () => {
  const queries = await onBase(async ({ builder, signal }, base) => {
    await using trials = await openTrials(builder, signal);
    return await generatedOn(trials, base, 500);
  });
  expect(queries.filter(({ error }) => !error).length).toBeGreaterThan(480);
});

test('the base against itself changes no plan and no estimate', async () => {
  expect(await cli.json(['plans', '--noise'])).toMatchObject({
    outcome: 'unknown',
    comparisons: [],
    plans: { queries: 1000, changed: 0, suspects: 0, estimates: { better: 0, worse: 0 } },
  });
});

test('an outer join that is made an inner one is a wrong result, with a short script', async () => {
  const reducing = atStartOf(
    'optimizer/prep/prepjointree.c',
    'reduce_outer_joins_pass2',
    'if (root->parse->distinctClause) nonnullable_rels = state1->relids;',
  );
  const { outcome, comparisons } = await cli.json(['plans', patchOf(reducing), ...FLAGS]);
  expect(outcome).toBe('wrong-results');
  expect(comparisons[0].reproducer).toMatch(
    /gives other rows with the patch[^]*DISTINCT.* (LEFT|RIGHT|FULL) JOIN/,
  );
  expect(comparisons[0].reproducer.trimEnd().split('\n').length).toBeLessThanOrEqual(25);
});

const POSTED = `CREATE TABLE t AS SELECT g AS id, repeat('x', 100) AS pad FROM generate_series(1, 100000) g;
CREATE INDEX ON t (id);
VACUUM ANALYZE t;
\\timing on
SELECT count(pad) FROM t WHERE id = 5;
SELECT count(pad) FROM t WHERE id < 3000;
SELECT max(pad) FROM (SELECT * FROM t WHERE id < 90000 ORDER BY id) s;
`;

test("of the user's queries, the one whose plan changed is measured, and another is swept to its edge", async () => {
  const workload = `${makeFolder({ 'posted.sql': POSTED })}/posted.sql`;
  const { comparisons, facts } = await cli.json([
    'plans',
    patchOf(NO_CORRELATION),
    '--workload',
    workload,
    ...FLAGS,
  ]);
  expect(comparisons.map(({ query }) => query)).toEqual(['query_2']);
  const { base, patch } = comparisons[0].plans;
  expect(base.find(({ text }) => text.includes('Index Scan'))).toMatchObject({ actual: 2999 });
  expect(patch.map(({ text }) => text).join()).toMatch(/Bitmap|Seq Scan/);

  const { edge, sql } = facts.findLast(({ type }) => type === 'plans').changes.find((each) => each.edge);
  // The base reads the index in order whatever the bound, and the patch sorts below some value.
  expect(Number(/id < (\d+)/.exec(sql)[1])).toBeLessThanOrEqual(edge.patch);
  expect(edge.base).toBeUndefined();
});

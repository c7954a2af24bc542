import { afterEach, expect, test } from 'vitest';
import { expectNothingLeft, inPgstatindex, patchbenchIn, writePatch } from '../support/cli';
import { QUICK, SMALL } from '../support/flags';
import { temporaryFolders } from '../support/folders';
import { PATCH } from '../support/places';
import { atStartOf } from '../support/planted';

const makeFolder = temporaryFolders();
const cli = patchbenchIn(makeFolder());
const SMALL_PGSTATINDEX = [...SMALL, '--workload', 'pgstatindex'];
const codesOf = ({ findings }) => findings.map(({ code }) => code);
afterEach(expectNothingLeft);

test('a patch that is fast because it skips work is invalid', async () => {
  const patch = writePatch(makeFolder(), 'skip.patch', [
    ['contrib/pgstattuple/pgstatindex.c', 'nblocks = RelationGetNumberOfBlocks(rel)', '$& / 10'],
  ]);
  const [comparison] = (
    await cli.json(['run', patch, ...SMALL_PGSTATINDEX, '--fail-on', 'slower'], { exitCode: 3 })
  ).comparisons;
  expect(comparison).toMatchObject({ verdict: 'invalid', pairs: 1 });
  expect(comparison.findings.find(({ code }) => code === 'results-differ').diff).toEqual([
    expect.stringContaining('the statement at line'),
    expect.stringMatching(/^-4 \| /),
    expect.stringMatching(/^\+4 \| /),
  ]);
});

test('a planted CPU hog is slower, and tops the difference between the profiles', async () => {
  const hog =
    'static pg_noinline void\nplanted_hog(void)\n{\n\tfor (volatile int i = 0; i < 300000000; i++);\n}\n\n';
  const patch = writePatch(makeFolder(), 'hog.patch', [
    ['contrib/pgstattuple/pgstatindex.c', /static Datum\npgstatindex_impl/, `${hog}$&`],
    inPgstatindex('planted_hog();'),
  ]);
  const result = await cli.json(['run', patch, ...SMALL_PGSTATINDEX, '--profile', '--fail-on', 'slower'], {
    exitCode: 3,
  });
  const [comparison] = result.comparisons;
  expect(comparison.verdict).toBe('slower');
  expect(comparison.profileShifts[0]).toMatchObject({ function: 'planted_hog', baseMs: 0 });
  expect(comparison.patch.breakdown.cpuMs).toBeGreaterThan(comparison.base.breakdown.cpuMs + 50);
  expect(Object.keys(result.facts.findLast(({ type }) => type === 'profile').stacks).join('\n')).toMatch(
    /PostgresMain;.*pgstatindex_impl;planted_hog/,
  );
});

test('an index that lacks entries is a wrong result, and one that has grown is a loss', async () => {
  const inserting = (table) =>
    `-- @kind cpu\n-- @setup\nCREATE TABLE ${table} (n int PRIMARY KEY);\n-- @measure\nINSERT INTO ${table} SELECT generate_series(1, :rows);`;
  const folder = makeFolder({ 'lossy.sql': inserting('lossy'), 'roomy.sql': inserting('roomy') });
  const patch = writePatch(folder, 'index.patch', [
    atStartOf(
      'access/nbtree/nbtree.c',
      'btinsert',
      'if (!strcmp(RelationGetRelationName(rel), "lossy_pkey") && values[0] == 7) return false;',
    ),
    [
      'src/backend/access/nbtree/nbtsplitloc.c',
      'fillfactormult = leaffillfactor / 100.0',
      'fillfactormult = 0.5',
    ],
  ]);
  const { outcome, comparisons } = await cli.json(
    [
      'run',
      patch,
      ...QUICK,
      '--workload',
      `${folder}/lossy.sql,${folder}/roomy.sql`,
      '--reps',
      '2',
      '--no-layouts',
      '--fail-on',
      'slower',
    ],
    { exitCode: 3 },
  );
  expect(outcome).toBe('wrong-results');
  const [lossy, roomy] = comparisons;
  expect(lossy.findings[0].message).toMatch(
    /amcheck .* lossy_pkey: heap tuple \(0,7\) .* lacks matching index tuple/,
  );
  expect(roomy.losses).toContain('size');
  expect(codesOf(roomy)).not.toContain('data-damaged');
});

test('deleted lines are counted on the base, whose share of the work is measured for each function', async () => {
  const patch = writePatch(makeFolder(), 'less.patch', [
    [
      'src/backend/executor/nodeSeqscan.c',
      /\t\tnode->ss.ss_currentScanDesc = scandesc;\n/,
      '$&\t\t__asm__ volatile("");\n',
    ],
    ['src/backend/executor/nodeAgg.c', /(^ExecEndAgg\([^]*?)\tif \(node->sort_in\)\n.*\n/m, '$1'],
  ]);
  const { outcome, comparisons, exercised } = await cli.json(
    [
      'run',
      patch,
      ...SMALL,
      '--workload',
      'cached_scan',
      '--reps',
      '1',
      '--no-layouts',
      '--fail-on',
      'unknown',
    ],
    { exitCode: 3 },
  );
  expect([outcome, exercised[0].linesReached, exercised[0].linesChanged]).toEqual(['unknown', 2, 3]);
  const [{ share, wouldShow, loadedRows }] = comparisons;
  expect(loadedRows).toBe(20_000);
  // The compiler has inlined SeqNext().
  expect(share).toSatisfy((value) => value > 0.15 && value < 0.8);
  expect(wouldShow.SeqNext).toBeLessThan(1.1);
  expect(wouldShow.ExecEndAgg ?? Infinity).toBeGreaterThan(2);
});

test('another plan and another row order are no reason to call a result invalid', async () => {
  const workload =
    '-- @setup\nCREATE TABLE t AS SELECT g FROM generate_series(1, :rows) g;\nANALYZE t;\n-- @measure\nSELECT g % 100, count(*) FROM t GROUP BY 1;';
  const file = `${makeFolder({ 'groups.sql': workload })}/groups.sql`;
  const [comparison] = (
    await cli.json(['run', '--patch-set', 'enable_hashagg=off', ...SMALL, '--workload', file, '--reps', '2'])
  ).comparisons;
  expect(comparison.verdict).not.toBe('invalid');
  expect(comparison.findings.find(({ code }) => code === 'plans-differ').diff.join('\n')).toMatch(
    /^-.*HashAggregate[^]*^\+.*GroupAggregate/m,
  );
});

test('data that each side loads with another time in it is no reason to call a result invalid', async () => {
  const file = `${makeFolder({ 'now.sql': '-- @setup\nCREATE TABLE t AS SELECT now();\n-- @measure\nTABLE t;' })}/now.sql`;
  const [comparison] = (
    await cli.json(['run', PATCH, ...QUICK, '--workload', file, '--reps', '1', '--own-data'])
  ).comparisons;
  expect(comparison.verdict).not.toBe('invalid');
  expect(codesOf(comparison)).toContain('results-unstable');
});

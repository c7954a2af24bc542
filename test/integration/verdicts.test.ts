import { afterEach, expect, test } from 'vitest';
import { expectNothingLeft, inPgstatindex, patchbenchIn, writePatch } from '../support/cli';
import { SMALL } from '../support/flags';
import { temporaryFolders } from '../support/folders';
import { example } from '../support/places';

const makeFolder = temporaryFolders();
const cli = patchbenchIn(makeFolder());
const SMALL_PGSTATINDEX = [...SMALL, '--workload', 'pgstatindex'];
const codesOf = ({ findings }) => findings.map(({ code }) => code);
afterEach(expectNothingLeft);

test('a patch that is fast because it skips work is invalid', async () => {
  const patch = writePatch(makeFolder(), 'skip.patch', [
    ['contrib/pgstattuple/pgstatindex.c', 'blkno < nblocks; blkno++', 'blkno < nblocks; blkno += 10'],
  ]);
  const [comparison] = (
    await cli.json(['run', patch, ...SMALL_PGSTATINDEX, '--fail-on', 'slower'], { exitCode: 3 })
  ).comparisons;
  expect(comparison).toMatchObject({ verdict: 'invalid', pairs: 2 });
  expect(codesOf(comparison)).toContain('results-differ');
});

test('a patch that the workload never runs is not-reached, and the workload that would is named', async () => {
  const result = await cli.json(['run', example('bloom_vacuum'), ...SMALL_PGSTATINDEX]);
  expect(result.comparisons).toMatchObject([{ verdict: 'inconclusive', pairs: 4 }]);
  expect(result.comparisons[0].findings[0]).toMatchObject({
    code: 'not-reached',
    next: { workloads: ['bloom_vacuum'] },
  });
  expect((await cli.start(['show', result.id])).stdout).toContain('  not-reached: 95% interval');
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

test('another plan and another row order are no reason to call a result invalid', async () => {
  const workload =
    '-- @setup\nCREATE TABLE t AS SELECT g FROM generate_series(1, :rows) g;\nANALYZE t;\n-- @measure\nSELECT g % 100, count(*) FROM t GROUP BY 1;';
  const file = `${makeFolder({ 'groups.sql': workload })}/groups.sql`;
  const [comparison] = (
    await cli.json(['run', '--patch-set', 'enable_hashagg=off', ...SMALL, '--workload', file, '--reps', '2'])
  ).comparisons;
  expect(comparison.verdict).not.toBe('invalid');
  expect(comparison.findings.find(({ code }) => code === 'plans-differ').message).toMatch(
    /HashAggregate.*GroupAggregate/,
  );
});

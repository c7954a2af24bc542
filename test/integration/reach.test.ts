import { writeFileSync } from 'node:fs';
import { afterEach, expect, test } from 'vitest';
import { expectNothingLeft, patchbenchIn, writePatch } from '../support/cli';
import { SMALL } from '../support/flags';
import { temporaryFolders } from '../support/folders';

const makeFolder = temporaryFolders();
const cli = patchbenchIn(makeFolder());
const STATINDEX = 'contrib/pgstattuple/pgstatindex.c';
afterEach(expectNothingLeft);

const atStartOf = (file, name, code) => [file, new RegExp(`^${name}\\([^{]*\\{`, 'm'), `$& ${code}`];
const runArgs = (edits, workloads = 'pgstatindex') => [
  'run',
  writePatch(makeFolder(), 'job.patch', edits),
  ...SMALL,
  '--workload',
  workloads,
  '--reps',
  '1',
  '--no-layouts',
];
const findingOf = ({ findings }, code) => findings.find((each) => each.code === code);

test("a server's start, our prewarming and pgbench's connecting reach nothing", async () => {
  const result = await cli.json(
    runArgs(
      [
        atStartOf('contrib/pg_prewarm/pg_prewarm.c', 'pg_prewarm', 'pg_usleep(0);'),
        atStartOf('src/backend/utils/init/postinit.c', 'InitPostgres', 'pg_usleep(0);'),
        atStartOf('src/backend/utils/init/postinit.c', 'InitializeMaxBackends', 'pg_usleep(0);'),
      ],
      `pgstatindex,${makeFolder({ 'one.sql': '-- @kind cpu\n-- @pgbench transactions=5\nSELECT 1;' })}/one.sql`,
    ),
  );
  expect(result.plan.sides[1].ownData).toBeDefined();
  expect(result.geometricMeans).toEqual([]);
  expect(result.comparisons.map(({ reach }) => reach)).toEqual(['not-reached', 'not-reached']);
  expect(findingOf(result.comparisons[0], 'not-reached').next.workloads.toSorted()).toEqual([
    'connections',
    'pg_prewarm',
  ]);
  expect((await cli.start(['show', result.id, '--format', 'details'])).stdout).toContain(
    ' reach: not-reached, 0 of 3 hunks',
  );
});

test('code that is not in this build is said to be so, with the option that it needs', async () => {
  const args = runArgs([
    atStartOf('src/bin/pg_dump/pg_dump.c', 'main', 'does not compile;'),
    atStartOf('contrib/pgcrypto/pgcrypto.c', 'pg_digest', 'pg_usleep(1000);'),
    [STATINDEX, '\t/* -- init counters -- */\n', '#ifdef USE_LZ4\n\tpg_usleep(1000);\n#endif\n$&'],
  ]);
  // A recipe is built as it says, whichever libraries this machine has.
  const recipe = JSON.parse((await cli.start([...args, '--dry-run', '--format', 'recipe'])).stdout);
  delete recipe.conditions.mesonOptions;
  const file = `${makeFolder()}/job.recipe.json`;
  writeFileSync(file, JSON.stringify(recipe));

  const [comparison] = (await cli.json(['run', '--recipe', file])).comparisons;
  expect(comparison.reach).toBe('not-reached');
  expect(comparison.hunks.map(({ absent }) => absent)).toEqual([
    { reason: 'pgcrypto.c is not compiled', option: '-Dssl=openssl' },
    { reason: 'in pgstatindex.c it is under #ifdef USE_LZ4', option: '-Dlz4=enabled' },
    { reason: expect.stringContaining('pg_dump.c belongs to a client program') },
  ]);
  expect(findingOf(comparison, 'not-in-build').next.conditions).toEqual({
    mesonOptions: ['-Dssl=openssl', '-Dlz4=enabled'],
  });
});

// The first error of pgstatindex_impl() gets a brace, and with it the test that comes next.
const SKIP = [
  /(^pgstatindex_impl\([^]*?)(ereport\(ERROR,[^]*?other sessions"\)\)\);)/m,
  '$1{ pg_usleep(0); $2 }',
];
const REWORD = [/(^pgstatindex_impl\([^]*?)ereport\(ERROR,/m, '$1ereport(FATAL,'];

test.each([
  ['skips work', 'reached', SKIP],
  ['only changes a branch that is never taken', 'not-reached', REWORD],
])('a patch whose new lines run no times, but that %s, is %s', async (_, reach, edit) => {
  const [comparison] = (await cli.json(runArgs([[STATINDEX, ...edit]]))).comparisons;
  expect(comparison.hunks.flatMap(({ counts }) => Object.values(counts)).filter(Boolean)).toEqual([]);
  expect(comparison.reach).toBe(reach);
});

/** Workloads that are more than statements on one session, and scripts as they are posted. */
import { writeFileSync } from 'node:fs';
import { execaSync } from 'execa';
import { afterEach, expect, test, vi } from 'vitest';
import { isPlain } from '../../src/workload/parse';
import { loadCatalogue } from '../../src/workload/catalogue';
import { expectNothingLeft, patchbenchIn, writePatch } from '../support/cli';
import { QUICK, SMALL } from '../support/flags';
import { temporaryFolders } from '../support/folders';
import { atStartOf, BEYOND_SQL } from '../support/planted';

const makeFolder = temporaryFolders();
const cli = patchbenchIn(makeFolder());
afterEach(expectNothingLeft);

const ONE_PAIR = ['--noise', ...QUICK, '--reps', '1', '--sampling', 'fresh'];
const fileOf = (text, others = {}) => `${makeFolder({ 'job.sql': text, ...others })}/job.sql`;
const byWorkload = ({ comparisons }, valueOf) =>
  Object.fromEntries(comparisons.map((each) => [each.workload, valueOf(each)]));

test('programs, recovery, a standby, a C function and idle sessions each reach their own cost, and a large one shows', async () => {
  const patch = writePatch(makeFolder(), 'all.patch', Object.values(BEYOND_SQL));
  const names = Object.keys(BEYOND_SQL);
  const result = await cli.json([
    'run',
    patch,
    '--workload',
    names.join(),
    ...SMALL,
    '--reps',
    '1',
    '--no-layouts',
  ]);
  const ran = ({ hunks }) =>
    hunks.filter(({ state }) => state === 'reached').map(({ functions }) => functions[0]);
  expect(byWorkload(result, ran)).toEqual({
    pg_dump: expect.arrayContaining(['dumpTableSchema']),
    heap_replay: expect.arrayContaining(['heap_xlog_insert']),
    streaming: expect.arrayContaining(['btree_xlog_insert']),
    binary_heap: expect.arrayContaining(['binaryheap_add']),
    idle_connections: expect.arrayContaining(['GetSnapshotData']),
  });
  const settings = result.facts.flatMap((fact) => (fact.type === 'server' ? Object.keys(fact.settings) : []));
  expect(settings).toContain('wal_receiver_create_temp_slot');
  expect(settings).not.toContain('primary_conninfo');
  const comparisons = byWorkload(result, (each) => each);
  // One pair gives no verdict. But these two costs triple the CPU, which a busy machine hardly moves.
  const cpuOf = ({ userCpuMs, systemCpuMs }) => userCpuMs + systemCpuMs;
  for (const { base, patch } of [comparisons.heap_replay, comparisons.streaming]) {
    expect(cpuOf(patch) / cpuOf(base)).toBeGreaterThan(1.5);
  }
  expect(
    Object.values(comparisons.heap_replay.hunks.find(({ path }) => path.includes('heapam')).counts),
  ).toEqual([10_000 * 2001]);
  expect(comparisons.binary_heap.metrics.comparisons).toMatchObject({
    unit: 'number',
    ratio: { estimate: 1 },
  });
  expect(comparisons.heap_replay.base.walBytes).toBeGreaterThan(1e6);
});

test('the other built-in workloads of those kinds do their job', async () => {
  const names = (await loadCatalogue()).workloads
    .filter((each) => !isPlain(each) && !each.durationSeconds && !BEYOND_SQL[each.name])
    .map(({ name }) => name);
  const result = await cli.json(['run', ...ONE_PAIR, '--workload', names.join()]);
  expect(result.comparisons).toHaveLength(names.length);
  // Two seconds at this rate are 2000 transactions, and the figures are for 1000.
  // A tenth of those write two to five records each: more where the page is full, or is pruned.
  const { tps, walRecords } = byWorkload(result, ({ base }) => base).pgbench_mix;
  expect(Math.round(tps / 500)).toBe(2);
  expect(walRecords).toBeGreaterThan(200);
  expect(walRecords).toBeLessThan(500);
});

test('a posted script runs as it is, from its recipe too, and psql opens on its data', async () => {
  const file = fileOf(
    String.raw`drop table t;
\set n 100
create database other;
\c other
\i schema.sql
select format('insert into t values (%s)', g) from generate_series(1, :n) g \gexec
\copy t to 'rows.csv'
set work_mem = '7MB';
\timing on
\copy t from 'rows.csv'
select 1 / (count(*) = 2 * :n and current_setting('work_mem') = '7MB')::int from t;
select 'select ' || n from t limit 3 \gexec
drop table t;
`,
    { 'schema.sql': 'create table t (n int);\ncreate index on t (n);\n' },
  );
  const plan = await cli.start(['run', ...ONE_PAIR, '--workload', file, '--dry-run']);
  expect(plan.stdout).toContain("query_1: line 10, \\copy t from 'rows.csv'");
  const result = await cli.json(['run', ...ONE_PAIR, '--workload', file, '--var', 'n=7']);
  expect(result.comparisons.map(({ query, variables }) => `${query} ${variables.n}`).sort()).toEqual([
    'query_1 7',
    'query_2 7',
    'query_3 7',
  ]);

  // Setting hint bits on the rows just copied does not keep a read from being repeated.
  expect(result.comparisons.filter(({ repeats }) => repeats > 1).map(({ query }) => query)).toEqual([
    'query_2',
  ]);

  const recipe = `${makeFolder()}/job.recipe.json`;
  writeFileSync(recipe, (await cli.start(['show', result.id, '--format', 'recipe'])).stdout);
  const shard = await cli.json(['run', '--recipe', recipe, '--shard', '1/3']);
  expect(shard.comparisons.map(({ query }) => query)).toEqual(['query_1']);

  expect((await cli.start(['psql', result.id, 'base'])).stderr).toMatch(/--case:\n {2}c1 {2}job, query_1/);
  const input = 'select count(*), :n from t;\n:measure';
  const psql = await cli.start(['psql', result.id, 'base', '--case', 'c2', '--', '-At'], { input });
  expect(psql.stdout, psql.stderr).toBe('14|7\n1');
});

test('a bare pgbench script runs', async () => {
  const file = fileOf(
    '\\set aid random(1, 100000 * :scale)\nSELECT abalance FROM pgbench_accounts WHERE aid = :aid;\n',
  );
  expect((await cli.json(['run', ...ONE_PAIR, '--workload', file])).comparisons[0].base.hits).toBeGreaterThan(
    2000,
  );
});

test('a common patch is on every side, also in the recipe', async () => {
  const harness = writePatch(makeFolder(), 'harness.patch', [
    atStartOf(
      'utils/adt/version.c',
      'pgsql_version',
      'if (!PG_NARGS()) PG_RETURN_TEXT_P(cstring_to_text("42"));',
    ),
  ]);
  const file = fileOf('-- @kind cpu\n-- @measure\nSELECT 1;\n-- @metric answer higher\nSELECT version();');
  const first = await cli.json([
    'run',
    ...ONE_PAIR,
    '--workload',
    file,
    '--common-patch',
    harness,
    '--metric',
    'answer',
  ]);
  const recipe = `${makeFolder()}/job.recipe.json`;
  writeFileSync(recipe, (await cli.start(['show', first.id, '--format', 'recipe'])).stdout);
  const second = await cli.json(['run', '--recipe', recipe]);
  const { samples } = await cli.json(['resume', second.id, '--add-pairs', '1']);
  expect(samples.map(({ own }) => own.answer)).toEqual([42, 42, 42, 42]);
});

test('a failure in a script, a metric or a load names its line', async () => {
  const files = {
    'shell.sql': '-- @kind cpu\n-- @shell\ntrue\npg_dump --nonesuch | cat',
    'metric.sql': '-- @kind cpu\n-- @measure\nSELECT 1;\n-- @metric n lower\nSELECT NULL;',
    'load.sql': '-- @kind cpu\n-- @background loop\nSELECT nonesuch;\n-- @measure\nSELECT pg_sleep(0.1);',
  };
  const folder = makeFolder(files);
  const workloads = Object.keys(files).map((name) => `${folder}/${name}`);
  const { exitCode, stderr } = await cli.start(['run', ...ONE_PAIR, '--workload', workloads.join()]);
  expect(exitCode).toBe(1);
  expect(stderr).toMatch(/shell.sql:4: the command failed with status 1.\n.*nonesuch/);
  expect(stderr).toMatch(/metric.sql:5: the metric n must be one number, .* NULL/);
  expect(stderr).toMatch(/load.sql:2: the load stopped:\n.*nonesuch/);
});

test('a failure in a module names its line', async () => {
  const file = fileOf('-- @kind cpu\n-- @module bad.c\n-- @measure\nSELECT 1;', {
    'bad.c': '#include "postgres.h"\nint f(void) { return nonesuch(); }',
  });
  const { exitCode, stderr } = await cli.start(['run', ...ONE_PAIR, '--workload', file]);
  expect([exitCode, stderr]).toEqual([1, expect.stringMatching(/\/bad.c:2:\d+: error: /)]);
});

test('a kill leaves no standby, no load and nothing that a script started', async () => {
  const file = fileOf(`-- @kind cpu
-- @standby
-- @background loop
SELECT pg_sleep(0.01);
-- @shell
initdb --no-sync own
pg_ctl start -D own -o "-p 5433 -k $PGHOST -h ''"
setsid sleep 987654 &
wait`);
  const sleepers = () => execaSync('pgrep', ['-fx', 'sleep 987654'], { reject: false }).stdout;
  const child = cli.start(['run', ...ONE_PAIR, '--workload', file]);
  await vi.waitFor(() => expect(sleepers()).not.toBe(''), { timeout: 240_000, interval: 200 });
  child.kill('SIGKILL');
  await child;
  await vi.waitFor(() => expect(sleepers()).toBe(''), { timeout: 10_000 });
  await cli.start(['clean']);
});

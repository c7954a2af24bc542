import { readdirSync } from 'node:fs';
import { afterEach, expect, test } from 'vitest';
import { expectNothingLeft, patchbenchIn } from '../support/cli';
import { QUICK, SMALL } from '../support/flags';
import { temporaryFolders } from '../support/folders';
import { IS_PINNED, ROOT } from '../support/places';

const makeFolder = temporaryFolders();
const cli = patchbenchIn(makeFolder());
afterEach(expectNothingLeft);

function runOwn(files, options = [], exitCode = 0) {
  const folder = makeFolder(files);
  const list = Object.keys(files)
    .filter((name) => name.endsWith('.sql'))
    .map((name) => `${folder}/${name}`);
  return cli.json(['run', '--noise', '--workload', list.join(), ...QUICK, '--reps', '1', ...options], {
    exitCode,
  });
}

const doubtsOf = ({ findings }) =>
  findings.map(({ code }) => code).filter((code) => code.startsWith('results-'));

test.runIf(IS_PINNED)('the example patches are reached, and change no result', async () => {
  const names = readdirSync(`${ROOT}/examples`).filter((name) => name.endsWith('.patch'));
  const patches = names.map((name) => `${ROOT}/examples/${name}`);
  const { comparisons } = await cli.json(['run', ...patches, ...SMALL, '--reps', '1']);
  expect(comparisons.map(({ workload }) => workload).sort()).toEqual([
    'bloom_scan',
    'bloom_vacuum',
    'gin_vacuum',
    'hash_vacuum',
    'pgstatindex',
    'pgstattuple',
    'pgstattuple_dense',
    'pgstattuple_index',
    'wal_logging',
  ]);
  for (const { findings, hunks, base, patch } of comparisons) {
    expect(doubtsOf({ findings })).toEqual([]);
    expect(hunks.map(({ state }) => state)).toContain('reached');
    expect(patch.readBytes).toBe(base.readBytes);
  }
});

test('a file as Windows saves it runs, with COPY both ways and a file beside it', async () => {
  const text = `\uFEFF-- @Title Größe
-- @SETUP
CREATE TABLE t (name text);
\\copy t FROM 'names.csv'
-- @Measure
COPY t FROM STDIN;
it's; 表
\\.
DO $$ BEGIN ASSERT (SELECT string_agg(name, '|' ORDER BY name) FROM t) = 'it''s; 表|é'; END $$;
COPY t TO STDOUT;
`;
  const { comparisons, plan } = await runOwn({
    'mon travail.sql': text.replaceAll('\n', '\r\n'),
    'names.csv': 'é\n',
  });
  expect(plan.workloads[0].title).toBe('Größe');
  expect(comparisons[0].base.walRecords).toBeGreaterThan(0);
});

test('an error names the file and line, and the other cases go on', async () => {
  const { failures, comparisons, status } = await runOwn(
    {
      'in_setup.sql': '-- @setup\nSELECT 1;\nSELECT nonesuch;\n-- @measure\nSELECT 1;',
      'in_measure.sql': "-- @measure\nSELECT 'é';\nSELECT 1,\n  nonesuch;",
      'open.sql': '-- @measure\nBEGIN;',
      'sound.sql': '-- @measure\nSELECT 1;',
    },
    [],
    1,
  );
  expect(failures.map(({ message }) => /\w+\.sql:\d+: .*/.exec(message)[0])).toEqual([
    'in_setup.sql:3: ERROR:  column "nonesuch" does not exist',
    'in_measure.sql:4: column "nonesuch" does not exist',
    'open.sql:2: a transaction is left open. End it within its section.',
  ]);
  expect([status, comparisons.map(({ workload }) => workload)]).toEqual(['failed', ['sound']]);
});

test("what a check's command prints is compared, and its failure names the line", async () => {
  const checking = (command) =>
    `-- @before\n\\! echo 7 > made\n-- @measure\nSELECT 1;\n-- @check\n\\! ${command}`;
  const { comparisons, failures } = await runOwn(
    {
      'same.sql': checking('psql -At -c "SELECT $(cat made)"; date +%N >&2'),
      'varies.sql': checking('date +%s%N'),
      'fails.sql': checking('cat nonesuch'),
    },
    ['--sampling', 'fresh'],
    1,
  );
  expect(Object.fromEntries(comparisons.map((each) => [each.workload, doubtsOf(each)]))).toEqual({
    same: [],
    varies: ['results-unstable'],
  });
  expect(failures).toMatchObject([{ message: expect.stringMatching(/fails.sql:6: the command failed/) }]);
});

test('a short statement is repeated equally on both sides, unless it writes', async () => {
  const setup = '-- @kind cpu\n-- @setup\nCREATE TABLE t AS SELECT 1 AS n;\nVACUUM t;\n-- @measure\n';
  const { samples } = await runOwn({
    'reads.sql': `${setup}SELECT * FROM t;`,
    'writes.sql': `${setup}SELECT * FROM t FOR UPDATE;`,
  });
  const repeats = samples.map((sample) => sample.repeats);
  expect(repeats[0]).toBeGreaterThan(10);
  expect(repeats).toEqual([repeats[0], repeats[0], 1, 1]);
  expect(samples[0].hits).toBeCloseTo(1, 0);
});

test('cold is cold in both caches even after @before has read the table, and warm is warm', async () => {
  const workload =
    '-- @setup\nCREATE TABLE t AS SELECT g FROM generate_series(1, :rows) g;\nVACUUM t;\n-- @before\nSELECT count(*) FROM t;\n-- @measure\nSELECT count(*) FROM t;';
  const { comparisons } = await runOwn({ 'scan.sql': workload }, [
    '--cache',
    'cold,warm',
    '--buffered',
    '--disk',
    'fuse',
  ]);
  const { cold, warm } = Object.fromEntries(comparisons.map(({ cache, base }) => [cache, base]));
  expect(cold.readBytes).toBeGreaterThanOrEqual(89 * 8192);
  expect(cold.deviceReadBytes).toBeGreaterThanOrEqual(cold.readBytes);
  expect(warm).toMatchObject({ reads: 0, deviceReads: 0 });
});

test('the I/O workers are all there before a sample, and are reported', async () => {
  const count = "(SELECT count(*) FROM pg_stat_activity WHERE backend_type = 'io worker')";
  const most =
    "coalesce(current_setting('io_max_workers', true), current_setting('io_workers', true), '0')::int";
  const { facts } = await runOwn({
    'pool.sql': `-- @measure\nSELECT 1;\n-- @proof\nSELECT ${count} = ${most} AS full;`,
  });
  const { settings } = facts.find(({ type }) => type === 'server');
  expect(Object.keys(settings).some((name) => /^io_.*workers/.test(name))).toBe(
    settings.io_method === 'worker',
  );
});

test("a parallel worker's reads and CPU are counted", async () => {
  const workload =
    '-- @setup\nCREATE TABLE t AS SELECT g FROM generate_series(1, :rows) g;\nVACUUM t;\n-- @before\nSET debug_parallel_query = on;\n-- @measure\nSELECT count(md5(repeat(g::text, 1000))) FROM t;';
  const [{ base }] = (await runOwn({ 'parallel.sql': workload })).comparisons;
  expect(base.readsBy['background worker/normal']).toBeGreaterThan(0);
  expect(base.userCpuMs).toBeGreaterThan(5 * base.backendCpuMs);
});

test("pgbench runs the user's script over a clients axis", async () => {
  // One transaction in ten sleeps, so that the times are known whatever pgbench reports.
  const workload =
    '-- @kind cpu\n-- @setup\nCREATE TABLE t (n int);\n-- @pgbench transactions=50\nINSERT INTO t VALUES (:client_id);\nSELECT pg_sleep(CASE WHEN count(*) % 10 = 0 THEN 0.1 ELSE 0 END) FROM t WHERE n = :client_id;\n-- @check\nSELECT count(*), sum(n) FROM t;';
  const { comparisons, samples } = await runOwn({ 'inserts.sql': workload }, [
    '--clients',
    '1,3',
    '--set',
    'fsync=off',
  ]);
  expect(comparisons.map(({ clients }) => clients).sort()).toEqual([1, 3]);
  expect(comparisons.flatMap(doubtsOf)).toEqual([]);
  // One for each number of clients, whichever the side.
  expect(new Set(samples.map(({ checkDigest }) => checkDigest)).size).toBe(2);
  for (const { clients, base } of comparisons) {
    expect(base.walRecords).toBeGreaterThanOrEqual(100 * clients);
    expect(base.elapsedMs).toBeGreaterThanOrEqual(500);
    expect(base.tps).toBeLessThanOrEqual(100 * clients);
    expect(base.latencyP50Ms).toBeLessThan(100);
    expect(base.latencyP95Ms).toBeGreaterThanOrEqual(100);
  }
  const [one, three] = comparisons.sort((a, b) => a.clients - b.clients).map(({ base }) => base.tps);
  expect(three).toBeGreaterThan(1.5 * one);
});

test('pgbench can connect for each transaction, and the random numbers then differ between them', async () => {
  const workload = `-- @kind cpu
-- @setup
CREATE TABLE t (pid int, r float8);
-- @pgbench reconnect transactions=20
INSERT INTO t VALUES (pg_backend_pid(), random());
-- @check
SELECT r FROM t;
-- @proof
SELECT count(DISTINCT pid) = count(*) AS "each connects", count(DISTINCT r) >= 20 AS "each is seeded anew" FROM t;`;
  const { comparisons, samples } = await runOwn({ 'connects.sql': workload }, ['--set', 'fsync=off']);
  expect(comparisons.flatMap(doubtsOf)).toEqual([]);
  expect(samples[1].checkDigest).toBe(samples[0].checkDigest);
  expect(comparisons[0].base.walRecords).toBeGreaterThanOrEqual(40);
});

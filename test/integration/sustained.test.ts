/** Sustained runs, counts of locks and aged data, on real servers. */
import { execaSync } from 'execa';
import { afterEach, expect, onTestFinished, test } from 'vitest';
import { sum } from '../../src/model/collections';
import { ensureSurvey } from '../../src/search/survey';
import { loadCatalogue } from '../../src/workload/catalogue';
import { OVER_TIME } from '../bench/regressions/over-time';
import { expectNothingLeft, patchbenchIn, said, writePatch } from '../support/cli';
import { QUICK } from '../support/flags';
import { temporaryFolders } from '../support/folders';
import { onBase } from '../support/survey';

const makeFolder = temporaryFolders();
const cli = patchbenchIn(makeFolder());
afterEach(expectNothingLeft);
const fileOf = (text) => `${makeFolder({ 'own.sql': text })}/own.sql`;

test('every built-in load does its job, and between them they run all kinds of upkeep', async () => {
  const loads = (await loadCatalogue()).workloads.filter(({ durationSeconds }) => durationSeconds);
  const { workloads } = await onBase((holdings, base) =>
    ensureSurvey(holdings, base, { workloads: loads, hasTests: false }),
  );
  expect(workloads.filter(({ failure }) => failure)).toEqual([]);
  const upkeep = [
    'do_autovacuum',
    '_bt_bottomupdel_pass',
    '_bt_pagedel',
    'ginInsertCleanup',
    'BufferSync',
    'ClockSweepTick',
  ];
  expect(upkeep.filter((name) => !workloads.some(({ calls }) => calls[name]))).toEqual([]);
});

test('a sustained run records each second, counts locks, and loses only one repetition to a kill', async () => {
  const { exclusive_snapshots: locking, leak_in_each_transaction: leaking } = OVER_TIME;
  const patch = writePatch(makeFolder(), 'both.patch', [...locking.edits, ...leaking.edits]);
  const killed = cli.start([
    'run',
    patch,
    ...QUICK,
    '--workload',
    'load_queue',
    '--duration',
    '3',
    '--reps',
    '2',
  ]);
  await said(killed, /pair 2 of 2/);
  killed.kill('SIGKILL');
  await killed;
  const { samples: kept } = await cli.json(['show']);
  const { comparisons, samples, facts, outcome } = await cli.json(['resume']);
  expect([kept.length, samples.length, samples.slice(0, 2)]).toEqual([2, 4, kept]);

  const [{ series, sampling, locks, waits, base, patch: leaked, losses, areResultsCompared }] = comparisons;
  expect(new Set(samples.map(({ transactions }) => transactions))).toEqual(
    new Set([2 * sampling.sustain.transactions]),
  );
  expect(facts.find(({ type }) => type === 'server').settings).toMatchObject({ autovacuum_naptime: '1s' });
  expect([outcome, areResultsCompared, losses]).toEqual(['slower', true, expect.arrayContaining(['locks'])]);
  expect(locks[0].lock).toBe('ProcArray');
  expect([locks[0].base.taken, locks[0].patch.taken > 2]).toEqual([expect.closeTo(1, 1), true]);
  expect(sum(waits.map((each) => each.base))).toBeCloseTo(1);
  expect(leaked.allocatedBytes).toBeGreaterThan(base.allocatedBytes + 50 * sampling.sustain.transactions);

  const first = (name) => series.base[name][0];
  for (const name of ['tps', 'latencyP99Ms', 'tableBytes', 'indexBytes', 'memoryBytes']) {
    expect(first(name), name).toBeGreaterThan(0);
  }
  // A commit record has 34 bytes, and a heap's deletion 54.
  const totalOf = (name) => sum(series.base[name].map(Number));
  expect(totalOf('wal:Heap/DELETE') / totalOf('wal:Transaction/COMMIT')).toBeCloseTo(54 / 34, 0);
  expect(totalOf('walBytes')).toBeLessThanOrEqual(base.walBytes * 1.2);
  expect(sum(facts.flatMap(({ columns }) => columns?.vacuums ?? []))).toBeGreaterThan(0);
});

test('a load that would fill the disk is stopped in good time, blames no side, and keeps its series', async () => {
  const disk = makeFolder();
  execaSync('mount', ['-t', 'tmpfs', '-o', 'size=450m', 'none', disk]);
  onTestFinished(() => void execaSync('umount', [disk]));
  const workload = fileOf(`-- @kind cpu
-- @setup
CREATE UNLOGGED TABLE t (filler char(1900) STORAGE PLAIN);
-- @pgbench rate=200
INSERT INTO t SELECT '' FROM generate_series(1, 125);`);
  const args = ['run', '--noise', '--workload', workload, '--duration', '8', '--reps', '1'];
  const { failures, facts, outcome } = await cli.json(args, { exitCode: 1, env: { WORKROOT: disk } });
  expect([outcome, failures]).toEqual([
    'unknown',
    [
      {
        workload: 'own',
        side: 'base',
        message: expect.stringMatching(/the load was stopped, because the disk .* has only \d+ MB left/),
      },
    ],
  ]);
  expect(facts.find(({ type }) => type === 'series').columns.tableBytes.length).toBeGreaterThan(1);
});

test('aged tables keep their rows, whatever their keys, triggers and generated columns, and lose their order', async () => {
  const workload = fileOf(`-- @kind cpu
-- @setup
CREATE TABLE "Parent" (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, "a %s" int, twice int GENERATED ALWAYS AS (id * 2) STORED);
CREATE TABLE child (parent int REFERENCES "Parent" ON DELETE CASCADE) PARTITION BY HASH (parent);
CREATE TABLE child_0 PARTITION OF child FOR VALUES WITH (MODULUS 1, REMAINDER 0);
CREATE TABLE only_a_key (id int GENERATED ALWAYS AS IDENTITY);
INSERT INTO "Parent" ("a %s") SELECT generate_series(1, 3000);
INSERT INTO child SELECT id FROM "Parent";
ANALYZE
-- @measure
SELECT count(*), sum(hashtext(p::text)) FROM "Parent" p JOIN child ON parent = id;
-- @metric order higher
SELECT abs(correlation) FROM pg_stats WHERE tablename = 'Parent' AND attname = 'id';`);
  const { comparisons, samples } = await cli.json([
    'run',
    '--noise',
    ...QUICK,
    '--workload',
    workload,
    '--age',
    'fresh,aged',
    '--reps',
    '1',
  ]);
  const [fresh, aged] = [undefined, 'aged'].map((age) => comparisons.find((each) => each.age === age));
  expect(new Set(samples.map(({ resultDigest }) => resultDigest)).size).toBe(1);
  expect([fresh.metrics.order.base, aged.metrics.order.base < 0.5]).toEqual([1, true]);
  expect(aged.base.sizeBytes).toBeGreaterThan(1.2 * fresh.base.sizeBytes);
});

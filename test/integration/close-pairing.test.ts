import { chmodSync } from 'node:fs';
import { afterEach, expect, test, vi } from 'vitest';
import { NO_ROWS } from '../../src/model/sample';
import { besideBusyProcesses } from '../support/busy';
import { expectNothingLeft, inPgstatindex, leftovers, patchbenchIn, said, writePatch } from '../support/cli';
import { QUICK } from '../support/flags';
import { temporaryFolders } from '../support/folders';
import { inExecutor, LEAK, SLOW_PLANNING, spin } from '../support/planted';

const makeFolder = temporaryFolders();
const cli = patchbenchIn(makeFolder());
afterEach(expectNothingLeft);

const own = (text) => `${makeFolder({ 'job.sql': `-- @kind cpu\n${text}` })}/job.sql`;

test('planning, memory and instructions each show what was planted in them, in shuffled layouts', async () => {
  const patch = writePatch(makeFolder(), 'costs.patch', [SLOW_PLANNING, LEAK]);
  const options = ['--reps', '4', '--metric', 'memory', '--instructions', '--fail-on', 'slower'];
  const workload = own('-- @repeat 200\n-- @measure\nSELECT 1;');
  const [comparison] = (
    await cli.json(['run', patch, '--workload', workload, ...QUICK, ...options], { exitCode: 3 })
  ).comparisons;
  const { metrics, sampling, instructionShifts, hunks } = comparison;
  expect(sampling).toMatchObject({ method: 'in-turn', isPinned: true, layouts: 'varied' });
  expect([metrics.memory.verdict, metrics.instructions.verdict, metrics.wal.verdict]).toEqual([
    'worse',
    'worse',
    'no-change',
  ]);
  expect(metrics.memory.patch - metrics.memory.base).toBeGreaterThan(200 * 2000 * 0.5);
  expect(metrics.planning.ratio.estimate).toBeGreaterThan(1.5 * metrics.execution.ratio.estimate);
  expect(instructionShifts[0].function).toBe('standard_planner');
  const planted = Object.values(hunks.find(({ path }) => path.endsWith('planner.c')).instructions.added)[0];
  expect(planted / 80_000).toBeCloseTo(1, 1);
});

test('a side that sleeps takes turns, and its time has the sleep, in a module that is linked anew', async () => {
  const patch = writePatch(makeFolder(), 'sleep.patch', [inPgstatindex('pg_usleep(100000);')]);
  const workload = own(
    "-- @repeat 2\n-- @set work_mem=64MB\n-- @setup\nCREATE EXTENSION pgstattuple;\nCREATE TABLE t (n int PRIMARY KEY);\n-- @measure\nSELECT count(*), pgstatindex('t_pkey') FROM generate_series(1, 200000);",
  );
  const [{ sampling, base, patch: slept }] = (
    await cli.json(['run', patch, '--workload', workload, ...QUICK, '--reps', '1'])
  ).comparisons;
  expect(sampling).toMatchObject({
    method: 'in-turn',
    reason: 'much of the time is spent waiting',
    layouts: 'varied',
  });
  expect(base.elapsedMs).toBeLessThan(1.4 * base.backendCpuMs);
  expect(base.executionMs).toBeLessThan(1.4 * base.backendCpuMs);
  expect(slept.elapsedMs - slept.backendCpuMs).toBeGreaterThan(90);
});

test('beside busy processes, and after a caught error, the stages fit the whole; explained rows are compared', async () => {
  const workload = own(`-- @repeat 30
-- @setup
CREATE FUNCTION work() RETURNS void LANGUAGE plpgsql AS $$ BEGIN
  BEGIN PERFORM 1 / 0; EXCEPTION WHEN division_by_zero THEN END;
  PERFORM count(*) FROM generate_series(1, 20000);
END $$;
-- @measure
SELECT work();
EXPLAIN (COSTS OFF, ANALYZE) SELECT current_setting('work_mem');
EXPLAIN SELECT 1;`);
  const run = ['run', '--patch-set', 'work_mem=5MB', '--workload', workload, ...QUICK, '--reps', '1'];
  const child = cli.start([...run, '--format', 'json']);
  await said(child, /trying each side/);
  {
    using _busy = besideBusyProcesses();
    await said(child, /differ by chance/);
  }
  const { comparisons, samples } = JSON.parse((await child).stdout);
  expect(comparisons[0]).toMatchObject({ verdict: 'invalid', sampling: { isPinned: true } });
  for (const { elapsedMs, planningMs, executionMs } of samples) {
    expect(planningMs).toBeLessThan(executionMs / 4);
    expect(planningMs + executionMs).toBeLessThan(elapsedMs * 0.999);
  }
});

test('fresh samples are linked anew, make no WAL segment, and are checked before an explained write is repeated', async () => {
  const patch = writePatch(makeFolder(), 'costs.patch', [SLOW_PLANNING, LEAK]);
  const workload = own(`-- @set fsync=off
-- @setup
CREATE TABLE t (position pg_lsn);
-- @before
CREATE TABLE segments AS SELECT name FROM pg_ls_waldir();
-- @measure
EXPLAIN ANALYZE INSERT INTO t SELECT pg_logical_emit_message(true, '', repeat('x', 18000000));
-- @metric made lower
SELECT count(*) FROM pg_ls_waldir() WHERE name NOT IN (TABLE segments);
-- @metric inserted lower
SELECT n_tup_ins FROM pg_stat_user_tables WHERE relname = 't';`);
  const run = ['run', patch, '--workload', workload, ...QUICK, '--sampling', 'fresh', '--reps', '4'];
  const { comparisons, samples } = await cli.json(run);
  expect(comparisons[0].sampling).toMatchObject({ method: 'fresh', layouts: 'varied' });
  expect(samples.map(({ own, resultDigest }) => [own.made, own.inserted, resultDigest !== NO_ROWS])).toEqual(
    Array(8).fill([0, 1, true]),
  );
});

test('a cost that comes once in thirty long executions lengthens the samples', async () => {
  const patch = writePatch(makeFolder(), 'rare.patch', [
    inExecutor(
      `{ static int calls; if (strstr(queryDesc->sourceText, "pg_sleep") && ++calls % 30 == 0) ${spin(1e8)} }`,
    ),
  ]);
  const workload = own('-- @measure\nSELECT pg_sleep(0.025);');
  const [{ repeats, metrics }] = (
    await cli.json(['run', patch, '--workload', workload, ...QUICK, '--no-layouts', '--reps', '4'])
  ).comparisons;
  expect(repeats).toBe(30);
  expect(metrics.cpu.ratio.estimate).toBeGreaterThan(2);
});

test('a side that is hundreds of times slower still gets a verdict within the time limit', async () => {
  const workload = own(
    "-- @measure\nSELECT pg_sleep(CASE current_setting('work_mem') WHEN '5MB' THEN 0.3 ELSE 0 END);",
  );
  const run = ['run', '--patch-set', 'work_mem=5MB', '--workload', workload, ...QUICK, '--time-limit', '25'];
  const { comparisons, samples } = await cli.json(run);
  const [{ verdict, speedup }] = comparisons;
  const slow = samples
    .filter(({ side }) => side !== 'base')
    .map(({ repeats, warmUp }) => `${repeats} ${warmUp}`);
  expect(slow.slice(0, 4)).toEqual(['1 executed', '1 planned', '1 planned', '1 planned']);
  expect(verdict).toBe('slower');
  expect(speedup.estimate).toBeLessThan(0.01);
});

test("memory has a parallel worker's own peak and no shared buffers, and such a case is not pinned", async () => {
  const workload = own(
    "-- @repeat 1\n-- @setup\nCREATE TABLE t AS SELECT repeat('x', 1500) FROM generate_series(1, :rows);\n-- @measure\nSELECT max(length(repeat('y', 50000000 + count::int))) FROM (SELECT count(*) FROM t) c;",
  );
  const run = [
    'run',
    '--noise',
    '--workload',
    workload,
    ...QUICK,
    '--reps',
    '1',
    '--set',
    'debug_parallel_query=on',
  ];
  const [{ sampling, base }] = (await cli.json(run)).comparisons;
  expect(sampling).toMatchObject({ isPinned: false, reason: 'there are parallel workers' });
  expect(base.allocatedBytes).toBeGreaterThan(50e6);
  expect(base.allocatedBytes).toBeLessThan(60e6);
});

test('a side that loads its own data gets the same statistics', async () => {
  const workload = own(
    "-- @repeat 1\n-- @setup\nCREATE TABLE t AS SELECT g FROM generate_series(1, :rows) g;\nSET default_statistics_target = 2;\nANALYZE t;\n-- @measure\nSELECT histogram_bounds FROM pg_stats WHERE tablename = 't';",
  );
  const run = [
    'run',
    '--patch-set',
    'work_mem=5MB',
    '--own-data',
    '--sampling',
    'fresh',
    '--workload',
    workload,
    ...QUICK,
    '--reps',
    '1',
  ];
  const { samples } = await cli.json(run);
  expect(samples[1].resultDigest).toBe(samples[0].resultDigest);
});

test('hardware counters are used where perf has them', async () => {
  // No virtual machine is sure to have them, so a software event stands in under their name.
  const script =
    '#!/bin/bash\nexec /usr/bin/perf "${@/#instructions:u/software/config=1,name=instructions/}"\n';
  const folder = makeFolder({ perf: script });
  chmodSync(`${folder}/perf`, 0o755);
  const run = [
    'run',
    '--noise',
    '--workload',
    own('-- @repeat 20\n-- @measure\nSELECT 1;'),
    ...QUICK,
    '--reps',
    '1',
    '--instructions',
  ];
  const { comparisons, notes } = await cli.json(run, { env: { PATH: `${folder}:${process.env.PATH}` } });
  expect(comparisons[0].instructionsCountedBy, notes.join()).toBe('hardware');
  expect(comparisons[0].metrics.instructions.base).toBeGreaterThan(0);
});

test('a kill while pgbench takes turns leaves nothing, and the run goes on as it began', async () => {
  const child = cli.start([
    'run',
    '--noise',
    '--workload',
    own('-- @pgbench transactions=4000\nSELECT 1;'),
    ...QUICK,
    '--reps',
    '2',
  ]);
  await said(child, /all sides, pair 2/);
  await vi.waitFor(() => expect(leftovers().filter((line) => /^\S*pgbench /.test(line))).toHaveLength(2), {
    timeout: 20_000,
    interval: 5,
  });
  child.kill('SIGKILL');
  await child;
  await expectNothingLeft();
  const [{ sampling, pairs, base }] = (await cli.json(['resume'])).comparisons;
  expect([sampling.method, sampling.isPinned, pairs]).toEqual(['in-turn', true, 2]);
  // A turn lasts 4 ms, so any that got into a latency would show here.
  expect(base.latencyP99Ms).toBeLessThan(3);
});

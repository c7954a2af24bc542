import { keyBy } from 'es-toolkit';
import { expect, test } from 'vitest';
import { patchbenchIn, said, writePatch } from '../support/cli';
import { temporaryFolders } from '../support/folders';
import { besideBusyProcesses } from '../support/busy';
import { figure } from './figures';

const makeFolder = temporaryFolders();
const cli = patchbenchIn(makeFolder());
const BRIEFLY = ['--disk', 'local', '--no-reach', '--no-layouts'];

const clockMs = (clock) =>
  `({ struct timespec t; clock_gettime(${clock}, &t); t.tv_sec * 1e3 + t.tv_nsec / 1e6; })`;

/** One patch has all the costs, so that it is built once. A comment in the statement names the one to pay. */
const COSTS = {
  sleep: 'pg_usleep(20000);',
  // Like waiting for work that was handed to a device or another process as the statement began.
  deadline: `{ double left = began + 1.2 * (${clockMs('CLOCK_THREAD_CPUTIME_ID')} - beganCpu) - ${clockMs('CLOCK_MONOTONIC')};
    if (left > 0) pg_usleep(left * 1000); }`,
  flush: `{ int fd = open("flushed", O_WRONLY | O_CREAT, 0600);
    for (int i = 0; i < 20; i++) if (write(fd, "x", 1) != 1 || fdatasync(fd)) abort();
    close(fd); }`,
};
const EDITS = [
  [
    'src/backend/tcop/postgres.c',
    /^exec_simple_query\([^{]*\{/m,
    `$&\n\tdouble began = ${clockMs('CLOCK_MONOTONIC')}, beganCpu = ${clockMs('CLOCK_THREAD_CPUTIME_ID')};`,
  ],
  ...Object.entries(COSTS).map(([name, code]) => [
    'src/backend/tcop/postgres.c',
    'TRACE_POSTGRESQL_QUERY_DONE(query_string);',
    `if (strstr(query_string, "/* ${name} */")) ${code}\n\t$&`,
  ]),
  // Each read is waited for before the next is begun.
  ['src/backend/storage/aio/read_stream.c', 'max_ios = Min(max_ios, PG_INT16_MAX);', 'max_ios = 0;'],
  ['src/backend/executor/nodeHash.c', 'return (size_t) mem_limit;', 'return (size_t) mem_limit * 4;'],
];

/** Follows a random cycle through all the memory that a hash table may have, one cache line a step. */
const CHASE = `#include "postgres.h"
#include "fmgr.h"
#include "miscadmin.h"
#include "common/pg_prng.h"
#include "utils/memutils.h"
PG_MODULE_MAGIC;
PG_FUNCTION_INFO_V1(chase);
Datum
chase(PG_FUNCTION_ARGS)
{
	static volatile struct { uint64 next, rest[7]; } *lines;
	static uint64 at;

	if (!lines)
	{
		size_t		count = get_hash_memory_limit() / sizeof(*lines);

		lines = MemoryContextAllocZero(TopMemoryContext, count * sizeof(*lines));
		for (size_t i = 1; i < count; i++)
		{
			size_t		before = pg_prng_uint64_range(&pg_global_prng_state, 0, i - 1);

			lines[i].next = lines[before].next;
			lines[before].next = i;
		}
	}
	for (int steps = PG_GETARG_INT32(0); steps > 0; steps--)
		at = lines[at].next;
	PG_RETURN_BOOL(true);
}
`;

const scan = (cost, rows = 1e6) => `-- @set max_parallel_workers_per_gather=0
-- @setup
CREATE TABLE t AS SELECT g AS id FROM generate_series(1, ${rows}) g;
VACUUM (FREEZE, ANALYZE) t;
-- @measure
SELECT /* ${cost} */ sum(id) FROM t;`;

const chase = (kilobytes, steps) => `-- @module chase.c
-- @set hash_mem_multiplier=1
-- @set work_mem=${kilobytes}kB
-- @setup
CREATE FUNCTION chase(steps int) RETURNS bool LANGUAGE c AS :'module';
-- @measure
SELECT chase(${steps});`;

/** One run of all these workloads. Gives its comparisons by their names. */
async function run(side, workloads, options, whileSampling) {
  const files = Object.entries(workloads).map(([name, text]) => [`${name}.sql`, `-- @kind cpu\n${text}\n`]);
  const folder = makeFolder({ ...Object.fromEntries(files), 'chase.c': CHASE });
  const paths = files.map(([name]) => `${folder}/${name}`).join();
  const child = cli.start(['run', side, '--workload', paths, ...BRIEFLY, ...options, '--format', 'json']);
  if (whileSampling) await said(child, /trying each side/);
  using _meanwhile = whileSampling?.();
  const { stdout, stderr, exitCode } = await child;
  expect(exitCode, stderr).toBe(0);
  return keyBy(JSON.parse(stdout).comparisons, ({ workload }) => workload);
}

test('losses in waiting and in cache footprint', async () => {
  const patch = writePatch(makeFolder(), 'costs.patch', EDITS);
  const workloads = {
    sleep: scan('sleep'),
    deadline: scan('deadline'),
    flush: scan('flush'),
    reads: `-- @set shared_buffers=8MB\n${scan('reads')}`,
    second_level_cache: chase(400, 3_000_000),
    last_level_cache: chase(2500, 1_000_000),
  };
  const options = ['--reps', '4', '--direct-io', '--io-method', 'io_uring'];
  const runs = { default: await run(patch, workloads, options) };
  for (const how of ['in-turn', 'fresh']) {
    runs[how] = await run(patch, workloads, [...options, '--sampling', how]);
  }

  for (const name of Object.keys(workloads)) {
    for (const [how, all] of Object.entries(runs)) {
      const { speedup, sampling } = all[name];
      const [loss, low, high] = [speedup.estimate, speedup.high, speedup.low].map((of) =>
        (1 / of).toFixed(2),
      );
      console.log(
        `  ${how}: ${loss}x slower (${low} to ${high}); ${sampling.method}, ${sampling.reason ?? 'as close as can be'}`,
      );
    }
    const [seen, truth] = [runs.default, runs.fresh].map((all) => -Math.log(all[name].speedup.estimate));
    // What the disk and the last level of cache cost depends on the machine, and may be nothing.
    const isCertain = ['sleep', 'deadline', 'second_level_cache'].includes(name);
    if (isCertain) figure(`${name}: the default's loss`, Math.exp(seen), 'x', { least: 1.1 });
    // Fresh pairs are noisy, so they are a measure only where they prove a loss.
    const target = runs.fresh[name].speedup.high < 1 ? { least: 60 } : {};
    figure(`${name}: the default sees`, (100 * seen) / truth, '% of the loss that fresh samples do', target);
  }
});

test('the base against itself beside busy processes', async () => {
  const workloads = { at_once: scan('nothing', 500_000), in_turn: scan('nothing', 1000) };
  const comparisons = Object.values(await run('--noise', workloads, ['--reps', '8'], besideBusyProcesses));
  const verdicts = comparisons.flatMap(({ workload, metrics, base, sampling }) => {
    const { elapsedMs, planningMs, executionMs } = base;
    figure(
      `${workload} (${sampling.method}): its stages`,
      (100 * (planningMs + executionMs)) / elapsedMs,
      '% of the whole',
      { most: 100 },
    );
    return ['cpu', 'planning', 'execution'].map((name) => {
      const { ratio, verdict } = metrics[name];
      console.log(
        `  ${name}: ${ratio.estimate.toFixed(3)} (${ratio.low.toFixed(3)} to ${ratio.high.toFixed(3)})`,
      );
      return verdict;
    });
  });
  const wrong = verdicts.filter((verdict) => verdict === 'better' || verdict === 'worse');
  figure('side metrics that are better or worse', wrong.length, `of ${verdicts.length}`, { most: 0 });
});

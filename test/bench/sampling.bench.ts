import { expect, test } from 'vitest';
import { patchbenchIn, writePatch } from '../support/cli';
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

async function run(side, text, ...options) {
  const folder = makeFolder({ 'job.sql': `-- @kind cpu\n${text}\n`, 'chase.c': CHASE });
  return (await cli.json(['run', side, '--workload', `${folder}/job.sql`, ...BRIEFLY, ...options]))
    .comparisons[0];
}

const DIRECT = ['--direct-io', '--io-method', 'io_uring', '--cache', 'warm', '--set', 'shared_buffers=8MB'];

test.each([
  ['a sleep', scan('sleep')],
  ['a wait for work that goes on elsewhere', scan('deadline')],
  ['flushes', scan('flush')],
  ['reads that are no longer asynchronous', scan('reads'), ...DIRECT],
  ['outgrowing the second level of cache', chase(400, 3_000_000)],
  ['outgrowing the last level of cache', chase(2500, 1_000_000)],
])('%s', async (name, text, ...options) => {
  const patch = writePatch(makeFolder(), 'costs.patch', EDITS);
  const losses = {};
  for (const how of ['default', 'in-turn', 'fresh']) {
    const asked = how === 'default' ? [] : ['--sampling', how];
    const { speedup, sampling } = await run(patch, text, '--reps', '4', ...options, ...asked);
    losses[how] = 1 / speedup.estimate;
    const interval = [speedup.high, speedup.low].map((bound) => (1 / bound).toFixed(2)).join(' to ');
    console.log(
      `  ${how}: ${losses[how].toFixed(2)}x (${interval}), ${sampling.method} (${sampling.reason})`,
    );
  }
  figure(
    `${name}: the default sees`,
    (100 * Math.log(losses.default)) / Math.log(losses.fresh),
    '% of what fresh does',
    {
      least: 70,
      most: 140,
    },
  );
});

test('the base against itself beside busy processes', async () => {
  using _busy = besideBusyProcesses();
  const verdicts = [];
  for (const text of [scan('nothing'), scan('nothing', 100)].flatMap((each) => [each, each, each])) {
    const { metrics, base } = await run('--noise', text, '--reps', '4');
    expect.soft(base.planningMs + base.executionMs).toBeLessThanOrEqual(base.elapsedMs * 1.02);
    verdicts.push(...['cpu', 'planning', 'execution'].map((name) => metrics[name].verdict));
  }
  const wrong = verdicts.filter((verdict) => verdict === 'better' || verdict === 'worse');
  figure('side metrics that are better or worse', wrong.length, `of ${verdicts.length}`, { most: 0 });
});

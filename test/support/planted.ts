/** Edits for `writePatch` that plant one known cost each. */

export function atStartOf(file, name, code) {
  return [`src/backend/${file}`, new RegExp(`^${name}\\([^{]*\\{`, 'm'), `$&\n\t${code}`];
}

export const inExecutor = (code) => atStartOf('executor/execMain.c', 'standard_ExecutorRun', code);

/** A chain of dependent multiplications, whose time does not depend on where it is linked. Four instructions a step. */
export const spin = (steps) =>
  `{ uint64 x = 3; for (long i = 0; i < ${steps}; i++) { x *= x; __asm__ volatile("" : "+r"(x), "+r"(i)); } }`;

export const SLOW_PLANNING = atStartOf('optimizer/plan/planner.c', 'standard_planner', spin(20_000));
export const LEAK = inExecutor('MemoryContextAlloc(TopMemoryContext, 2000);');
export const MORE_WAL = [
  'src/backend/executor/nodeModifyTable.c',
  /^ExecUpdate\([^{]*\{/m,
  '$&\n\t{ extern XLogRecPtr LogLogicalMessage(const char *, const char *, size_t, bool, bool); LogLogicalMessage("", "", 0, false, false); }',
];

const atStartIn = (file, name, code) => [file, ...atStartOf('', name, code).slice(1)];

/** For each built-in workload of another kind, a cost that plain SQL on one server would not meet. */
export const BEYOND_SQL = {
  pg_dump: atStartIn('src/bin/pg_dump/pg_dump.c', 'dumpTableSchema', spin(3_000_000)),
  heap_replay: atStartOf('access/heap/heapam_xlog.c', 'heap_xlog_insert', spin(2000)),
  streaming: atStartOf('access/nbtree/nbtxlog.c', 'btree_xlog_insert', spin(10_000)),
  binary_heap: atStartIn(
    'src/common/binaryheap.c',
    'binaryheap_add',
    `if (heap->bh_size > 1000) ${spin(100)}`,
  ),
  idle_connections: [
    'src/backend/storage/ipc/procarray.c',
    /^GetSnapshotData\([^]*?pgxactoff < numProcs; pgxactoff\+\+\)\s*\{/m,
    `$&\n\tif (pgxactoff > 100) ${spin(20)}`,
  ],
};

/** A cost that is a known share of cached_scan's own CPU time, however fast the machine is at the moment. */
export function inProportion(share) {
  const file = 'src/backend/tcop/postgres.c';
  const now =
    '({ struct timespec t; clock_gettime(CLOCK_THREAD_CPUTIME_ID, &t); t.tv_sec * 1e9 + t.tv_nsec; })';
  const began = `began_${share.replace(/\W/g, '')}`;
  return [
    [file, /^exec_simple_query\([^{]*\{/m, `$&\n\tdouble ${began} = ${now};`],
    [
      file,
      'TRACE_POSTGRESQL_QUERY_DONE(query_string);',
      `{ static int calls; double end = ${now}; calls += !!strstr(query_string, "sum(id)"); end += (end - ${began}) * (${share}); while (${now} < end); }\n\t$&`,
    ],
  ];
}

/** The planner takes every index scan for one that reads the table at random. */
export const NO_CORRELATION = ['src/backend/optimizer/path/costsize.c', /\bcsquared = .*;/, 'csquared = 0;'];

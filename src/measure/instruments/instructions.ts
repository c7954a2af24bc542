/** Instructions in user space, of the server's processes but for those that only a timer wakes. */
import path from 'node:path';
import { RunError } from '../../model/errors';
import type { InstructionCount } from '../../model/run';
import { listFolder, remove } from '../../system/files';
import { readWithin } from '../../system/guarded-files';
import { innerPid, outerPid } from '../../system/sandbox';
import { INSTRUCTION_EVENT, instructionsIn } from '../../system/tools';
import type { ReadyServer } from '../server-spec';
import { flushCounts } from './flush-counts';
import type { Instrument } from './instrument';
import { underPerf } from './perf';

export const MARK_SOURCE = 'src/measure/instruments/count-mark.c';

export type Costs = Required<Omit<InstructionCount, 'countedBy'>>;

/** perf follows the postmaster in order to see its new children. */
export const hardwareInstructions: Instrument<Costs> = async (ready, work) => {
  const { pid } = ready.server;
  const pids = [pid, ...(await processesOf(ready, 'working')).flatMap((each) => outerPid(pid, each) ?? [])];
  const output = await underPerf(['stat', ...INSTRUCTION_EVENT, '-p', pids.join()], work);
  const total = instructionsIn(output);
  if (total === undefined) throw new RunError(`perf counted nothing:\n${output}`);
  return { total, functions: {}, lines: {} };
};

/** The command that runs a server so that `callgrindInstructions` can count in it. */
export function callgrindLauncher(folder: string): string[] {
  return [
    ...['valgrind', '--quiet', '--vgdb=no', '--tool=callgrind', '--compress-strings=no', '--compress-pos=no'],
    // A child would otherwise begin with its parent's counts.
    ...['--separate-recs=1', '--dump-before=patchbench_mark', '--zero-before=InitPostmasterChild'],
    `--callgrind-out-file=${folder.replaceAll('%', '%%')}/${OUTPUT}.%p`,
  ];
}

const OUTPUT = 'callgrind';

export const callgrindInstructions: Instrument<Costs> = async (ready, work) => {
  const { server } = ready;
  const outputs = async (): Promise<string[]> =>
    (await listFolder(server.socketFolder)).filter((name) => name.startsWith(OUTPUT));
  const skipped = [innerPid(server.pid), ...(await processesOf(ready, 'timer-driven'))];
  await flushCounts(server);
  for (const name of await outputs()) await remove(path.join(server.socketFolder, name));
  await work();
  await flushCounts(server);
  const costs: Costs = { total: 0, functions: {}, lines: {} };
  for (const name of await outputs()) {
    if (skipped.includes(Number(name.split('.')[1]))) continue;
    addCallgrindOutput(
      costs,
      readWithin([server.socketFolder], path.join(server.socketFolder, name)).toString(),
    );
  }
  if (costs.total === 0) throw new RunError('valgrind counted nothing');
  return costs;
};

/** Adds each function's and line's own instructions. Files are named from the root of the source. */
export function addCallgrindOutput(costs: Costs, text: string): void {
  let [name, isCall] = ['', false];
  let lines: Record<string, number> = {};
  for (const row of text.split('\n')) {
    if (/^f[lie]=/.test(row)) lines = costs.lines[row.slice(3).split('/../source/').at(-1) ?? ''] ??= {};
    // The compiler's clones, such as foo.isra.0, would not match between two builds.
    else if (row.startsWith('fn=')) {
      name = row
        .slice(3)
        .replace(/\..*/, '')
        .replace(/^0x\w+$/, '[unknown]');
    } else if (row.startsWith('calls=')) isCall = true;
    else if (/^\d/.test(row)) {
      const [line = '', count = '0'] = row.split(' ');
      // The row after a call has the cost of all that was called.
      const own = isCall ? 0 : Number(count);
      isCall = false;
      costs.total += own;
      costs.functions[name] = (costs.functions[name] ?? 0) + own;
      lines[line] = (lines[line] ?? 0) + own;
    }
  }
}

/** How often a timer wakes a process depends on how long the count takes. The ids are the server's own. */
async function processesOf({ session }: ReadyServer, kind: 'working' | 'timer-driven'): Promise<number[]> {
  const { rows } = await session.client.query<{ pid: number }>(
    "SELECT pid FROM pg_catalog.pg_stat_activity WHERE (backend_type ~ '^(background writer|walwriter)$|launcher$') = $1",
    [kind === 'timer-driven'],
  );
  return rows.map(({ pid }) => pid);
}

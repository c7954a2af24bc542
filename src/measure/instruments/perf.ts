import { once } from 'node:events';
import { execa } from 'execa';
import { RunError } from '../../model/errors';
import { remove } from '../../system/files';
import { lastLines, runCommand } from '../../system/processes';
import { childrenOf, readKernelFile } from '../../system/procfs';
import { hasTool, installCommand } from '../../system/tools';

// A software clock works in virtual machines, which mostly have no hardware counters.
const EVENT = ['-e', 'cpu-clock'];
const MAX_STACKS = 3000;

/** Throws, with the remedy, if a profile cannot be recorded. */
export async function requirePerf(): Promise<void> {
  if (!(await hasTool('perf'))) {
    throw new RunError(`--profile needs perf. Install it with: ${await installCommand(['perf'])}`);
  }
  const { ok, output } = await runCommand({ argv: ['perf', 'stat', ...EVENT, 'true'] });
  if (ok) return;
  const level = readKernelFile('/proc/sys/kernel/perf_event_paranoid');
  throw new RunError(
    /paranoid|permi/i.test(output)
      ? `--profile needs permission to use perf, and kernel.perf_event_paranoid is ${level}. Allow it with: sudo sysctl kernel.perf_event_paranoid=1`
      : `--profile needs a perf that works with this kernel:\n${lastLines(output, 4)}`,
  );
}

/** Records every process of a server during `work`. `expectedMs` sets the rate, to keep the recording small. */
export async function recordStacks(
  postmaster: number,
  file: string,
  expectedMs: number,
  work: () => Promise<unknown>,
): Promise<Record<string, number>> {
  const hertz = Math.round(Math.max(5, Math.min(1999, 5e6 / expectedMs)));
  const pids = [postmaster, ...childrenOf(postmaster)].join();
  // PostgreSQL is built without frame pointers. perf starts the command once it is recording, and ends with it.
  const options = [
    ...EVENT,
    `-F${hertz}`,
    '--call-graph=dwarf,16384',
    '--no-buildid',
    '--no-buildid-cache',
    '-m512',
    '-p',
    pids,
    '-o',
    file,
  ];
  const perf = execa('perf', ['record', ...options, '--', 'sh', '-c', 'echo; read -r _; true'], {
    reject: false,
    detached: true,
  });
  try {
    const isRecording = await Promise.race([
      once(perf.stdout, 'data').then(() => true),
      perf.then(() => false),
    ]);
    if (!isRecording) throw new RunError(`perf did not start:\n${lastLines((await perf).stderr, 4)}`);
    await work();
  } finally {
    perf.stdin.end();
    await perf;
  }
  try {
    return await foldStacks(
      execa('perf', ['script', '-i', file, '--no-inline', '-F', 'comm,ip,sym'], {
        buffer: { stdout: false },
      }),
      1000 / hertz,
    );
  } finally {
    await remove(file);
  }
}

/** From `perf script`: a line with the command, then a line a frame from the innermost, then an empty line. */
export async function foldStacks(
  lines: AsyncIterable<string> | Iterable<string>,
  msPerSample: number,
): Promise<Record<string, number>> {
  const stacks = new Map<string, number>();
  const add = (stack: string, ms: number): void => void stacks.set(stack, (stacks.get(stack) ?? 0) + ms);
  let frames: string[] = [];
  for await (const line of lines) {
    // The compiler's clones, such as foo.isra.0, would not match between two builds.
    const symbol = /^\s+[0-9a-f]+ ([^.]+)/.exec(line)?.[1];
    if (symbol) frames.unshift(symbol.trim());
    if (line.trim() !== '' || frames.length === 0) continue;
    add(
      frames.filter((frame, index) => frame !== '[unknown]' || index === frames.length - 1).join(';'),
      msPerSample,
    );
    frames = [];
  }
  // Rare stacks keep only their last function, so that the totals by function stay right.
  for (const [stack, ms] of [...stacks].sort((a, b) => b[1] - a[1]).slice(MAX_STACKS)) {
    stacks.delete(stack);
    add(`(rare);${stack.slice(stack.lastIndexOf(';') + 1)}`, ms);
  }
  return Object.fromEntries([...stacks].map(([stack, ms]) => [stack, Number(ms.toPrecision(4))]));
}

import { once } from 'node:events';
import { execa } from 'execa';
import type { Stacks } from '../../analysis/profile';
import { sum } from '../../model/collections';
import { RunError } from '../../model/errors';
import { remove } from '../../system/files';
import { lastLines } from '../../system/processes';
import { childrenOf } from '../../system/procfs';
import { ALLOW_PERF, recordOptions } from '../../system/tools';
import { serversOf } from '../server-spec';
import type { Instrument } from './instrument';

const MAX_STACKS = 3000;
const FEW_SAMPLES = 100;

export interface Profile {
  stacks: Stacks;
  /** What a reader must know before believing it. */
  caveats: string[];
}

/** Records every process of the server. `expectedMs` of CPU sets the rate, to keep the recording small. */
export function perfStacks(expectedMs: number): Instrument<Profile> {
  return (ready, work) => {
    const pids = serversOf(ready).flatMap(({ pid }) => [pid, ...childrenOf(pid)]);
    // A script's programs can be followed only from their parent, whose own work is then left out.
    if (ready.prepared.workload.timed.kind === 'shell') pids.push(process.pid);
    return recordStacks(pids, `${ready.workFolder}/perf.data`, expectedMs, work);
  };
}

async function recordStacks(
  pids: number[],
  file: string,
  expectedMs: number,
  work: () => Promise<unknown>,
): Promise<Profile> {
  const hertz = Math.round(Math.max(5, Math.min(1999, 5e6 / expectedMs)));
  // PostgreSQL is built without frame pointers.
  await underPerf(['record', ...recordOptions(), `-F${hertz}`, '-p', pids.join(), '-o', file], work);
  try {
    const stacks = await foldStacks(
      execa('perf', ['script', '-i', file, '--no-inline', '-F', 'comm,pid,ip,sym'], {
        buffer: { stdout: false },
      }),
      1000 / hertz,
    );
    const { stdout: events } = await execa('perf', ['evlist', '-i', file]);
    return { stacks, caveats: caveatsOf(events, (sum(Object.values(stacks)) * hertz) / 1000) };
  } finally {
    await remove(file);
  }
}

/** Where it may not see the kernel, perf records `cpu-clock:u` instead, and says nothing. */
export function caveatsOf(events: string, samples: number): string[] {
  const userOnly = `perf may not see the kernel here, so profiles leave out system time. ${ALLOW_PERF}`;
  const few = `A profile has under ${FEW_SAMPLES} samples, so its small figures are noise. More data or a higher @repeat gives more.`;
  return [...(/^cpu-clock:u/m.test(events) ? [userOnly] : []), ...(samples < FEW_SAMPLES ? [few] : [])];
}

/** Gives what perf printed. It starts a command of ours once it is attached, and ends with that command. */
export async function underPerf(options: string[], work: () => Promise<unknown>): Promise<string> {
  const perf = execa('perf', [...options, '--', 'sh', '-c', 'echo; read -r _; true'], {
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
  return (await perf).stderr;
}

/** From `perf script`: a line with the command and its process, then a line a frame from the innermost, then an empty line. */
export async function foldStacks(
  lines: AsyncIterable<string> | Iterable<string>,
  msPerSample: number,
): Promise<Record<string, number>> {
  const stacks = new Map<string, number>();
  const add = (stack: string, ms: number): void => void stacks.set(stack, (stacks.get(stack) ?? 0) + ms);
  let frames: string[] = [];
  let isOurs = false;
  for await (const line of lines) {
    if (/^\S/.test(line)) isOurs = line.trimEnd().endsWith(` ${process.pid}`) || line.startsWith('bwrap ');
    if (isOurs) continue;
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

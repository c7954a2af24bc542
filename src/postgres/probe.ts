/** Our end of server-probe.c. */
import { closeSync, ftruncateSync, openSync, readSync, unlinkSync, writeSync } from 'node:fs';
import { sum } from '../model/collections';
import { RunError } from '../model/errors';
import type { MetricsReadBy } from '../model/metrics';

export const PROBE_SOURCE = 'src/postgres/server-probe.c';

const WORDS = 512;
const [IS_LOADED, SEEDS_STATEMENTS, SHARING, TIMED_PID, IGNORED_PID] = [0, 1, 2, 3, 4];
const [PLANNING, EXECUTING, PEAKS] = [6, 7, 8];
const SHARINGS = ['unpinned', 'in-turn', 'at-once'] as const;

export interface Probe extends Disposable {
  /** To be handed to the server. */
  fd: number;
  /** Unless `sharing` is unpinned, the wait for the core is left out. With `timedPid`, so is any other backend's time. */
  reset(mode: { sharing?: (typeof SHARINGS)[number]; timedPid?: number; seedsStatements?: boolean }): void;
  /** Leaves out a session of our own, also after a reset. */
  ignore(innerPid: number): void;
  /** Totals and peaks since the reset. */
  read(): Required<MetricsReadBy<'probe'>> & { workers: number };
}

export function openProbe(file: string): Probe {
  const fd = openSync(file, 'wx+');
  unlinkSync(file);
  const words = new BigInt64Array(WORDS);
  ftruncateSync(fd, words.byteLength);
  const load = (): number[] => (readSync(fd, words, 0, words.byteLength, 0), Array.from(words, Number));
  return {
    fd,
    reset({ sharing = 'unpinned', timedPid = 0, seedsStatements = false }) {
      if (!load()[IS_LOADED]) {
        throw new RunError('the server did not load the probe. It must be linked dynamically, with glibc.');
      }
      words.fill(0n, PLANNING);
      words[SHARING] = BigInt(SHARINGS.indexOf(sharing));
      words[TIMED_PID] = BigInt(timedPid);
      words[SEEDS_STATEMENTS] = BigInt(seedsStatements);
      writeSync(fd, words, 0, words.byteLength, 0);
    },
    ignore(innerPid) {
      writeSync(fd, BigInt64Array.of(BigInt(innerPid)), 0, 8, IGNORED_PID * 8);
    },
    read() {
      const all = load();
      return {
        planningMs: (all[PLANNING] ?? 0) / 1e6,
        executionMs: (all[EXECUTING] ?? 0) / 1e6,
        allocatedBytes: sum(all.slice(PEAKS)),
        workers: all.slice(PEAKS + 1).filter(Boolean).length,
      };
    },
    [Symbol.dispose]: () => closeSync(fd),
  };
}

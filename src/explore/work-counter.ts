/** Our end of work-counter.c. */
import { closeSync, openSync, readSync, writeSync } from 'node:fs';
import path from 'node:path';
import type { WorkArea } from '../machine/work-area';
import type { CountingBinary, Site } from '../meson/work-counting';
import { RunError } from '../model/errors';
import type { Connection } from '../postgres/connection';
import { PROBE_SOURCE } from '../postgres/probe';
import { exchange } from '../postgres/wire';
import { holdWithin, writeWithin } from '../system/guarded-files';

/** What a backend did between two takes. */
export interface Work {
  passes: number;
  /** Static functions of one name are counted together. */
  byFunction: Map<string, number>;
  blocks: Map<Site, number>;
  /** The largest value that each comparison met, and the constant that it was held against. */
  comparisons: Map<Site, { value: number; constant: number }>;
  wal: number;
  temp: number;
  writes: number;
}

export interface WorkCounter extends Disposable {
  /** For the server. */
  env: Record<string, string>;
  /** The session's work since it was last taken. */
  take(session: Connection): Promise<Work>;
  /** Work past so many passes is cancelled, until the next take. */
  allow(passes: number): void;
  /** Whether some work has been cancelled, or its backend ended, since the last take. */
  isOver(): boolean;
}

const TAKE = [{ sql: '--patchbench:take' }];
const [BINARIES, FUNCTIONS, RECORDS] = [255, 65_536, 131_072];
const [BINARY_BYTES, RECORD_WORDS, BLOCK_BYTES] = [80, 4, 8192];
const COUNTERS_AT = BINARY_BYTES * (1 + BINARIES);
const RECORDS_AT = COUNTERS_AT + 8 * FUNCTIONS;
/** These hash and sort addresses, so their work differs between any two builds. */
const BY_ADDRESS = /^(ResourceOwner|resource_priority_cmp)/;
/** For our own questions to the server. */
const UNCOUNTED_PASSES = 1e9;
const KINDS = ['function', 'site', 'memcpy and its kin', 'system calls', 'wal', 'temp', 'writes'] as const;

export async function openWorkCounter(
  workArea: WorkArea,
  all: CountingBinary[],
  name: string,
  changed: Set<string>,
): Promise<WorkCounter> {
  const isCounted = (each: string): boolean =>
    !BY_ADDRESS.test(each) || [...changed].some((own) => BY_ADDRESS.test(own));
  const binaries = all
    .map((binary) => ({ ...binary, counters: binary.counters.filter(([each]) => isCounted(each)) }))
    .filter(({ counters }) => counters.length > 0);
  const functions = binaries.flatMap(({ counters }) => counters.map(([each]) => each));
  const sites = new Map(
    binaries.flatMap((binary, index) => binary.sites.map((site) => [index * 2 ** 32 + site.address, site])),
  );
  const libraries = [
    await workArea.library(PROBE_SOURCE),
    await workArea.library('src/explore/work-counter.c'),
  ];
  const file = path.join(workArea.outbox, name);
  writeWithin(workArea.outbox, file, tableOf(binaries));
  using held = holdWithin([workArea.outbox], file);
  const fd = openSync(held.path, 'r+');
  const header = new BigUint64Array(3);
  const readHeader = (): number[] => (
    readSync(fd, header, 0, header.byteLength, 0),
    Array.from(header, Number)
  );
  function allow(passes: number): void {
    writeSync(
      fd,
      new BigUint64Array([BigInt(Math.ceil(Math.max(0, passes))), 0n, 0n]),
      0,
      header.byteLength,
      0,
    );
  }
  allow(UNCOUNTED_PASSES);
  return {
    env: { PATCHBENCH_WORK: file, LD_PRELOAD: libraries.map((each) => path.basename(each)).join(' ') },
    async take({ socket }) {
      await exchange(socket, TAKE, 1, '', false);
      const records = new Float64Array(RECORD_WORDS * Math.min(readHeader()[2] ?? 0, RECORDS));
      readSync(fd, records, 0, records.byteLength, RECORDS_AT);
      allow(UNCOUNTED_PASSES);
      return workIn(records, functions, sites);
    },
    allow,
    isOver: () => readHeader()[1] !== 0,
    [Symbol.dispose]: () => closeSync(fd),
  };
}

function tableOf(binaries: CountingBinary[]): Buffer {
  if (binaries.length >= BINARIES || binaries.flatMap(({ counters }) => counters).length > FUNCTIONS) {
    throw new RunError(
      `The server has over ${BINARIES} modules or ${FUNCTIONS} functions, too many to count.`,
    );
  }
  const table = Buffer.alloc(RECORDS_AT + 8 * RECORD_WORDS * RECORDS);
  const [words, halves] = [new BigUint64Array(table.buffer), new Uint32Array(table.buffer, COUNTERS_AT)];
  let first = 0;
  for (const [index, { name, counters }] of binaries.entries()) {
    const at = BINARY_BYTES * (1 + index);
    table.write(name, at, 63);
    words.set([BigInt(first), BigInt(counters.length)], (at + 64) / 8);
    for (const [, address, count] of counters) halves.set([address, count], 2 * first++);
  }
  return table;
}

export function noWork(): Work {
  const maps = { byFunction: new Map(), blocks: new Map(), comparisons: new Map() };
  return { passes: 0, ...maps, wal: 0, temp: 0, writes: 0 };
}

function workIn(records: Float64Array, functions: string[], sites: Map<number, Site>): Work {
  const work = noWork();
  for (let at = 0; at < records.length; at += RECORD_WORDS) {
    const [kind, index, count] = [KINDS[records[at] ?? 0], records[at + 1] ?? 0, records[at + 2] ?? 0];
    if (kind === 'wal' || kind === 'writes') work[kind] += count;
    else if (kind === 'temp') work.temp += count * BLOCK_BYTES;
    else if (kind === 'site') {
      const site = sites.get(index);
      if (site?.isComparison) work.comparisons.set(site, { value: count, constant: records[at + 3] ?? 0 });
      else if (site) work.blocks.set(site, (work.blocks.get(site) ?? 0) + count);
    } else {
      const name = (kind === 'function' ? functions[index] : kind) ?? '';
      work.byFunction.set(name, (work.byFunction.get(name) ?? 0) + count);
      work.passes += count;
    }
  }
  return work;
}

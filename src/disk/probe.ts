import { randomFillSync, randomInt } from 'node:crypto';
import { constants, readSync, writeSync } from 'node:fs';
import { open, rm } from 'node:fs/promises';
import path from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { percentile, sum } from '../model/collections';
import { hasCode } from '../model/errors';

export interface Latency {
  readLatencyMs?: number;
  writeLatencyMs?: number;
}

const BLOCK_BYTES = 8192;
const BLOCKS = 128;
const TRIES = 21;

/** The median time of single 8 kB direct reads and writes. Nothing where there is no direct I/O. */
export async function probeLatency(folder: string): Promise<Latency> {
  const file = path.join(folder, 'latency-probe');
  // Direct I/O needs aligned memory, which a WebAssembly memory is and a Buffer is not.
  const memory = randomFillSync(new Uint8Array(new WebAssembly.Memory({ initial: 16 }).buffer));
  try {
    await using handle = await open(file, constants.O_RDWR | constants.O_CREAT | constants.O_DIRECT);
    await handle.write(memory, 0, BLOCKS * BLOCK_BYTES, 0);
    await handle.sync();
    const time = async (transfer: (position: number) => void): Promise<number> => {
      const times: number[] = [];
      while (times.length < TRIES && (times.length < 3 || sum(times) < 500)) {
        const position = randomInt(BLOCKS) * BLOCK_BYTES;
        const start = performance.now();
        transfer(position);
        times.push(performance.now() - start);
        await setImmediate();
      }
      return percentile(times, 0.5);
    };
    return {
      readLatencyMs: await time((position) => readSync(handle.fd, memory, 0, BLOCK_BYTES, position)),
      writeLatencyMs: await time((position) => writeSync(handle.fd, memory, 0, BLOCK_BYTES, position)),
    };
  } catch (error) {
    if (hasCode(error, 'EINVAL')) return {};
    throw error;
  } finally {
    await rm(file, { force: true });
  }
}

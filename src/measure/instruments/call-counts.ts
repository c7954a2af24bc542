import path from 'node:path';
import type { WorkArea } from '../../machine/work-area';
import type { CallCountingBuild } from '../../meson/call-counting';
import type { Server, ServerOptions } from '../../postgres/server';
import { makeFolderFor } from '../../system/account';
import { listFolder, remove } from '../../system/files';
import { holdWithin, readWithin } from '../../system/guarded-files';
import { flushCounts } from './flush-counts';

/** By the function's name. Static functions of one name are counted together. */
export type Calls = Record<string, number>;

export interface CallCounter {
  start: Pick<ServerOptions, 'env' | 'preload'>;
  /** In all of the server's processes. */
  during(server: Server, work: () => Promise<unknown>): Promise<Calls>;
}

export async function callCounter(
  workArea: WorkArea,
  { value: symbols }: CallCountingBuild,
): Promise<CallCounter> {
  const folder = await makeFolderFor(workArea.account, path.join(workArea.outbox, 'calls'));

  async function take(server: Server): Promise<string[]> {
    await flushCounts(server);
    const texts = [];
    using held = holdWithin([workArea.outbox], folder);
    for (const name of await listFolder(held.path)) {
      texts.push(readWithin([workArea.outbox], path.join(held.path, name)).toString());
      await remove(path.join(held.path, name));
    }
    return texts;
  }
  return {
    start: {
      env: { PATCHBENCH_CALLS: folder },
      preload: await workArea.library('src/measure/instruments/call-counts.c'),
    },
    async during(server, work) {
      await take(server);
      await work();
      const calls = new Map<string, number>();
      for (const line of (await take(server)).flatMap((text) => text.split('\n'))) {
        const [binary = '', address = '', count] = line.split(' ');
        const name = symbols[binary]?.[address];
        if (name && count) calls.set(name, (calls.get(name) ?? 0) + Number(count));
      }
      return Object.fromEntries(calls);
    },
  };
}

/** Our end of stack-looks.c. */
import { realpath } from 'node:fs/promises';
import path from 'node:path';
import type { WorkArea } from '../../machine/work-area';
import { groupBy, unique } from '../../model/collections';
import type { ServerOptions } from '../../postgres/server';
import { makeFolderFor } from '../../system/account';
import { listFolder, remove } from '../../system/files';
import { readWithin } from '../../system/guarded-files';
import { requireSuccess } from '../../system/processes';
import { confine, type Sandbox } from '../../system/sandbox';
import { serversOf } from '../server-spec';
import { flushCounts } from './flush-counts';
import type { Instrument } from './instrument';

const SOURCE = 'src/measure/instruments/stack-looks.c';
const ADDR2LINE = ['addr2line', '--addresses', '--functions', '--inlines', '--pretty-print'];

/** A process's stack at one moment. It stands for as many periods as its weight. */
export interface Look<Frame = string> {
  weight: number;
  frames: Frame[];
}

/** Within a build, as bin/postgres is. */
type Place = { binary: string; address: string };

export interface StackLooker {
  start: Pick<ServerOptions, 'env' | 'preload'>;
  instrument: Instrument;
  /** With the names of the functions, inlined ones too, as `build` has them. */
  read(build: string): Promise<Look[]>;
}

export async function stackLooker(workArea: WorkArea, periodMs: number): Promise<StackLooker> {
  const { account, outbox } = workArea;
  const folder = path.join(outbox, 'stacks');
  await remove(folder);
  await makeFolderFor(account, folder);
  return {
    start: {
      env: { PATCHBENCH_STACKS: folder, PATCHBENCH_PERIOD: String(Math.round(periodMs * 1000)) },
      preload: await workArea.library(SOURCE),
    },
    async instrument(ready, work) {
      const toggle = (): Promise<unknown> =>
        Promise.all(serversOf(ready).map((server) => flushCounts(server)));
      await toggle();
      await work();
      await toggle();
      return {};
    },
    async read(build) {
      const looks = (await listFolder(folder)).flatMap((name) =>
        looksIn(readWithin([outbox], path.join(folder, name)).toString()),
      );
      const names = await namesAt(
        workArea.sandbox,
        build,
        looks.flatMap(({ frames }) => frames),
      );
      return looks.map(({ weight, frames }) => ({
        weight,
        frames: frames.flatMap(({ binary, address }) => names.get(binary + address) ?? []),
      }));
    },
  };
}

/** Frames in the system's libraries are left out. */
function looksIn(text: string): Look<Place>[] {
  const binaries = [...text.matchAll(/^binary (\d+) (\d+) (\d+) (|.*\/lib\/(?!lib)\w+\.so)$/gm)].map(
    ([, base, start, size, file]) => ({
      binary: file ? `lib/${path.basename(file)}` : 'bin/postgres',
      base: Number(base),
      from: Number(base) + Number(start),
      size: Number(size),
    }),
  );
  function placeOf(word: string): Place | [] {
    const at = Number(word);
    const found = binaries.find(({ from, size }) => at >= from && at < from + size);
    return found ? { binary: found.binary, address: (at - found.base).toString(16) } : [];
  }
  return [...text.matchAll(/^look (\d+)(.*)/gm)].map(([, weight, frames = '']) => ({
    weight: Number(weight),
    frames: frames.split(' ').flatMap(placeOf),
  }));
}

async function namesAt(
  sandbox: Sandbox | undefined,
  build: string,
  places: Place[],
): Promise<Map<string, string[]>> {
  const names = new Map<string, string[]>();
  for (const [binary, own] of groupBy(places, (place) => place.binary)) {
    const argv = [...ADDR2LINE, '-e', await realpath(path.join(build, binary))];
    const output = await requireSuccess(confine({ argv, env: { LC_ALL: 'C' } }, { sandbox }), {
      input: unique(own.map(({ address }) => address)).join('\n'),
    });
    for (const block of output.split(/^0x0*/m)) {
      // The compiler's clones, such as foo.isra.0, are the function itself.
      const functions = [...block.matchAll(/(?:^\w+:|\(inlined by\)) (\w+)/g)].map(([, name = '']) => name);
      names.set(binary + block.slice(0, block.indexOf(':')), functions);
    }
  }
  return names;
}

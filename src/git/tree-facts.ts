import type { Case } from '../model/plan';
import { readObjects, type Repository } from './repository';

/** What a tree says of itself, so that nothing need be assumed from a version number. */
export interface TreeFacts {
  /** Empty in a tree from before meson. */
  meson: { project: string; options: string };
  /** Nothing for a tree from before asynchronous I/O, whose server has no io_method setting. */
  defaultIoMethod?: Case['ioMethod'];
}

const FILES = ['meson.build', 'meson.options', 'meson_options.txt', 'src/include/storage/aio.h'];

export async function readTreeFacts(repo: Repository, tree: string): Promise<TreeFacts> {
  const contents = await readObjects(
    repo,
    FILES.map((file) => `${tree}:${file}`),
  );
  const [project = '', options, olderOptions = '', aio] = contents.map((content) => content?.toString());
  return {
    meson: { project, options: options ?? olderOptions },
    defaultIoMethod: aio === undefined ? undefined : ioMethodIn(aio),
  };
}

function ioMethodIn(header: string): Case['ioMethod'] {
  const name = /DEFAULT_IO_METHOD\s+IOMETHOD_(\w+)/.exec(header)?.[1]?.toLowerCase();
  return name === 'sync' || name === 'io_uring' ? name : 'worker';
}

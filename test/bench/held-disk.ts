import { once } from 'node:events';

/** The delayed disk at 2 ms, for use outside a run. */
export async function holdDisk(cli) {
  const child = cli.start(['disk', 'up', '--disk', 'fuse']);
  const [line] = await once(child.stdout, 'data');
  return {
    folder: String(line).trim(),
    async [Symbol.asyncDispose]() {
      child.kill('SIGINT');
      await child;
    },
  };
}

import { availableParallelism } from 'node:os';
import { execa } from 'execa';

/** One for each core, so that no server can keep out of their way. */
export function besideBusyProcesses() {
  const loops = Array.from({ length: availableParallelism() }, () =>
    execa('sh', ['-c', 'while :; do :; done'], { reject: false }),
  );
  return { [Symbol.dispose]: () => loops.forEach((loop) => loop.kill()) };
}

/** A search keeps one core busy. On a new base, the others meanwhile compile what the explorer will need. */
import { availableParallelism } from 'node:os';
import path from 'node:path';
import { noop } from 'es-toolkit';
import { runCommand } from '../system/processes';
import { compile, COUNTING_FOLDERS, type Builder, type BuildSpec } from './build-folder';
import { isAtBase } from './lineages';
import { countingWork } from './work-counting';

/**
 * It stops when it is disposed of, and leaves its objects in the build folder. The explorer's own build goes on from
 * there, and is the one to meet and report any error. Nothing may be sampled, or count work, in the meantime.
 */
export function compileAhead(builder: Builder, base: BuildSpec, outer: AbortSignal): AsyncDisposable {
  const stop = new AbortController();
  const signal = AbortSignal.any([outer, stop.signal]);
  const jobs = availableParallelism() - 1;
  const unseen: Builder = {
    ...builder,
    // The search's builds may be copying ccache's folder for a stranger.
    toolchain: { ...builder.toolchain, hasCcache: false },
    runStep: (step) => runCommand({ ...step, argv: ['nice', '-n19', ...step.argv] }, { signal }),
  };
  async function work(): Promise<void> {
    if (jobs === 0 || (await isAtBase(path.join(builder.home.cache, COUNTING_FOLDERS.work), base))) return;
    await compile(unseen, { ...countingWork(base), jobs });
  }
  const working = work().catch(noop);
  return {
    async [Symbol.asyncDispose]() {
      stop.abort();
      await working;
    },
  };
}

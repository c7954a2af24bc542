/** The engine's services, as calls to a front end in another process. One that is gone needs no telling. */
import { Socket } from 'node:net';
import type { BirpcReturn } from 'birpc';
import { noop } from 'es-toolkit';
import { spawnAsRoot } from '../disk/helper-session';
import type { Services } from '../run/services';
import { runCommand } from '../system/processes';
import { HELPER_FD, type Engine, type FrontEnd, type Place } from './protocol';

let steps = 0;

/** `onFrontsRoot` is told when the job comes to depend on a helper that the front end has started. */
export function servicesThrough(
  front: BirpcReturn<FrontEnd, Engine>,
  { elevator, ...place }: Place,
  signal: AbortSignal,
  onFrontsRoot: () => void,
): Services {
  return {
    ...place,
    signal,
    emit: (event) => void front.emit(event).catch(noop),
    settle: async () => front.settle().catch(noop),
    async runStep(step) {
      const key = steps++;
      front.beginStep(key, step).catch(noop);
      const onOutput = (text: string): void => void front.writeStep(key, text).catch(noop);
      const outcome = await runCommand(step, { signal, onOutput });
      await front.endStep(key, outcome).catch(noop);
      return outcome;
    },
    async launchAsRoot(command) {
      if (elevator) {
        await front.explainRoot(command).catch(noop);
        return spawnAsRoot(elevator, command.argv);
      }
      onFrontsRoot();
      signal.throwIfAborted();
      await front.launchAsRoot(command);
      const channel = new Socket({ fd: HELPER_FD, allowHalfOpen: true });
      return {
        input: channel,
        output: channel,
        ended: front.rootEnded().then((errors) => errors ?? '', String),
        cancel: () => void front.cancelRoot().catch(noop),
      };
    },
  };
}

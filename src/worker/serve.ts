import { Socket } from 'node:net';
import { createBirpc } from 'birpc';
import { resumeJob, startJob, suggest } from '../run/job';
import type { Services } from '../run/services';
import { HELPER_FD, NO_TIMEOUT, type Calls, type Engine, type FrontEnd } from './protocol';

/** The main function of the process that `conductInWorker` starts. */
export function serveEngine(): void {
  const controller = new AbortController();
  const engine: Engine = {
    abort: () => controller.abort(),
    conduct(call, place) {
      const services: Services = {
        ...place,
        signal: controller.signal,
        emit: (event) => void front.emit(event).catch(ignore),
        runStep: (step) => front.runStep(step),
        settle: async () => front.settle(),
        async launchAsRoot(command) {
          await front.launchAsRoot(command);
          const channel = new Socket({ fd: HELPER_FD, allowHalfOpen: true });
          return {
            input: channel,
            output: channel,
            ended: front.rootEnded().then((errors) => errors ?? '', String),
            cancel: () => void front.cancelRoot().catch(ignore),
          };
        },
      };
      const calls: Calls = {
        start: (planned) => startJob(planned, services),
        resume: (id, how) => resumeJob(id, services, how),
        suggest: (plan) => suggest(plan, services),
      };
      return Reflect.apply(calls[call.name], undefined, call.args) as Promise<unknown>;
    },
  };
  const front = createBirpc<FrontEnd, Engine>(engine, {
    post: (message: object) => process.send?.(message, undefined, undefined, ignore),
    on: (listener) => process.on('message', listener),
    timeout: NO_TIMEOUT,
  });
  process.on('disconnect', () => {
    controller.abort();
    front.$close();
  });
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(name, () => controller.abort());
}

/** A front end that is gone needs no telling, and its going has aborted the run. */
function ignore(): void {}

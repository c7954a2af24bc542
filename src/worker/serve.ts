import { Socket } from 'node:net';
import { createBirpc } from 'birpc';
import type { Services } from '../run/services';
import { resumeRun, startRun } from '../run/start';
import { HELPER_FD, NO_TIMEOUT, type Engine, type FrontEnd } from './protocol';

/** The main function of the process that `conductInWorker` starts. */
export function serveEngine(): void {
  const controller = new AbortController();
  const engine: Engine = {
    abort: () => controller.abort(),
    conduct(job, place) {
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
      return 'start' in job ? startRun(job.start, services) : resumeRun(job.resume, services, job.more);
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

import { createBirpc } from 'birpc';
import { noop } from 'es-toolkit';
import { resumeAndAttend, startAndAttend } from '../remote/attend';
import { resumeJob, startJob, suggest } from '../run/job';
import type { Conducted } from '../run/record';
import { openJournal } from '../store/journal';
import { readPlacement } from '../store/placement';
import type { Home } from '../system/paths';
import { NO_TIMEOUT, type Calls, type Engine, type FrontEnd } from './protocol';
import { servicesThrough } from './services';

const LOST_ROOT =
  "The run stopped when its window closed, because the delayed disk needs that window's sudo. Resume it.";

/** The main function of the process that `conductInWorker` starts. */
export function serveEngine(): void {
  // A run on another machine is stopped only by the user's cancelling.
  const [controller, cancelling] = [new AbortController(), new AbortController()];
  const signal = AbortSignal.any([controller.signal, cancelling.signal]);
  let [isAlone, isSearch, usesFrontsRoot] = [false, false, false];

  function goOnAlone(): void {
    isAlone = true;
    if (usesFrontsRoot) controller.abort(new LostRoot());
    else if (isSearch) controller.abort();
  }

  function onFrontsRoot(): void {
    usesFrontsRoot = true;
    if (isAlone) goOnAlone();
  }

  const engine: Engine = {
    abort: () => cancelling.abort(),
    goOnAlone,
    conduct(call, place) {
      isSearch = call.name === 'suggest';
      const services = servicesThrough(front, place, signal, onFrontsRoot);
      const attending = { ...services, signal: controller.signal };
      const noted = (conducted: Conducted): Promise<Conducted> => noteLostRoot(place.home, signal, conducted);
      const calls: Calls = {
        start: (planned, hosts = []) =>
          hosts.length > 0
            ? startAndAttend(planned, hosts, attending, cancelling.signal)
            : startJob(planned, services).then(noted),
        resume: async (id, how) =>
          (await readPlacement(place.home, id))
            ? resumeAndAttend(id, how, attending, cancelling.signal)
            : resumeJob(id, services, how).then(noted),
        suggest: (plan) => suggest(plan, services),
      };
      return Reflect.apply(calls[call.name], undefined, call.args) as Promise<unknown>;
    },
  };
  const front = createBirpc<FrontEnd, Engine>(engine, {
    post: (message: object) => process.send?.(message, undefined, undefined, noop),
    on: (listener) => process.on('message', listener),
    timeout: NO_TIMEOUT,
  });
  process.on('disconnect', () => {
    goOnAlone();
    front.$close();
  });
  process.stderr.on('error', noop);
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(name, () => controller.abort());
}

class LostRoot extends Error {}

/** The window that opens next has only the stored run to go by. */
async function noteLostRoot(home: Home, signal: AbortSignal, conducted: Conducted): Promise<Conducted> {
  const { id, status } = conducted.run;
  if (status !== 'interrupted' || !(signal.reason instanceof LostRoot)) return conducted;
  await using journal = await openJournal(home, id, noop);
  await journal.save({ type: 'end', at: new Date().toISOString(), status, message: LOST_ROOT });
  return conducted;
}

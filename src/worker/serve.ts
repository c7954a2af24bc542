import { Socket } from 'node:net';
import { createBirpc } from 'birpc';
import { spawnAsRoot } from '../disk/helper-session';
import { resumeAndAttend, startAndAttend } from '../remote/attend';
import { resumeJob, startJob, suggest } from '../run/job';
import type { Conducted } from '../run/record';
import type { Services } from '../run/services';
import { openJournal } from '../store/journal';
import { readPlacement } from '../store/placement';
import type { Home } from '../system/paths';
import { runCommand } from '../system/processes';
import { HELPER_FD, NO_TIMEOUT, type Calls, type Engine, type FrontEnd, type Place } from './protocol';

const LOST_ROOT =
  "The run stopped when its window closed, because the delayed disk needs that window's sudo. Resume it.";

/** The main function of the process that `conductInWorker` starts. */
export function serveEngine(): void {
  // A run on another machine is stopped only by the user's cancelling.
  const [controller, cancelling] = [new AbortController(), new AbortController()];
  const signal = AbortSignal.any([controller.signal, cancelling.signal]);
  let [isAlone, isSearch, usesFrontsRoot] = [false, false, false];
  let steps = 0;

  function goOnAlone(): void {
    isAlone = true;
    if (usesFrontsRoot) controller.abort(new LostRoot());
    else if (isSearch) controller.abort();
  }

  const servicesAt = ({ elevator, ...place }: Place): Services => ({
    ...place,
    signal,
    emit: (event) => void front.emit(event).catch(ignore),
    settle: async () => front.settle().catch(ignore),
    async runStep(step) {
      const key = steps++;
      front.beginStep(key, step).catch(ignore);
      const onOutput = (text: string): void => void front.writeStep(key, text).catch(ignore);
      const outcome = await runCommand(step, { signal, onOutput });
      await front.endStep(key, outcome).catch(ignore);
      return outcome;
    },
    async launchAsRoot(command) {
      if (elevator) {
        await front.explainRoot(command).catch(ignore);
        return spawnAsRoot(elevator, command.argv);
      }
      usesFrontsRoot = true;
      if (isAlone) goOnAlone();
      signal.throwIfAborted();
      await front.launchAsRoot(command);
      const channel = new Socket({ fd: HELPER_FD, allowHalfOpen: true });
      return {
        input: channel,
        output: channel,
        ended: front.rootEnded().then((errors) => errors ?? '', String),
        cancel: () => void front.cancelRoot().catch(ignore),
      };
    },
  });

  const engine: Engine = {
    abort: () => cancelling.abort(),
    goOnAlone,
    conduct(call, place) {
      isSearch = call.name === 'suggest';
      const services = servicesAt(place);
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
    post: (message: object) => process.send?.(message, undefined, undefined, ignore),
    on: (listener) => process.on('message', listener),
    timeout: NO_TIMEOUT,
  });
  process.on('disconnect', () => {
    goOnAlone();
    front.$close();
  });
  process.stderr.on('error', ignore);
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(name, () => controller.abort());
}

class LostRoot extends Error {}

/** The window that opens next has only the stored run to go by. */
async function noteLostRoot(home: Home, signal: AbortSignal, conducted: Conducted): Promise<Conducted> {
  const { id, status } = conducted.run;
  if (status !== 'interrupted' || !(signal.reason instanceof LostRoot)) return conducted;
  await using journal = await openJournal(home, id, ignore);
  await journal.save({ type: 'end', at: new Date().toISOString(), status, message: LOST_ROOT });
  return conducted;
}

/** A front end that is gone needs no telling. */
function ignore(): void {}

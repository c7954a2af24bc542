import { fork } from 'node:child_process';
import type { Duplex } from 'node:stream';
import { text } from 'node:stream/consumers';
import { createBirpc } from 'birpc';
import type { RootCommand, RootProcess } from '../disk/helper-session';
import type { BuildStep } from '../meson/build-folder';
import { RunError } from '../model/errors';
import type { Services } from '../run/services';
import { packageFile } from '../system/paths';
import { lastLines, type Outcome } from '../system/processes';
import { HELPER_FD, NO_TIMEOUT } from './protocol';
import type { Call, Calls, Engine, FrontEnd, Place } from './protocol';

/** Where a front end shows a build step, which the engine's process runs. */
export interface StepView {
  write(text: string): void;
  /** The next step waits for it. */
  end(outcome: Outcome): Promise<void>;
}

export interface Host extends Omit<Services, 'runStep'>, Place {
  showStep(step: BuildStep): StepView;
  /** In place of `launchAsRoot`, where there is an `elevator`. */
  explainRoot(command: RootCommand): void;
  /** The front end is about to end. A stored run goes on without it, unless it has started the run's root process. */
  leaving: AbortSignal;
}

/**
 * Conducts a run in a process of its own, for a front end that has other work. A sample's clock stops when
 * the event loop sees the answer, so whatever else kept that loop busy would be timed too.
 */
export async function conductInWorker<Name extends keyof Calls>(
  call: Call<Name>,
  host: Host,
): Promise<Awaited<ReturnType<Calls[Name]>>> {
  const { home, cacheCapBytes, elevator, signal, leaving } = host;
  leaving.throwIfAborted();
  const child = fork(packageFile('dist', 'engine.js'), {
    detached: true,
    execArgv: [],
    // On the desktop, the extension host's program is Electron.
    env: { ...process.env, ELECTRON_RUN_AS_NODE: '1' },
    serialization: 'advanced',
    stdio: ['ignore', 'ignore', 'pipe', 'ipc', 'pipe'],
  });
  const channel = (child.stdio[HELPER_FD] as Duplex).on('error', () => undefined);
  const errors = child.stderr ? text(child.stderr) : '';
  const ended = new Promise<string>((resolve) => {
    child.once('exit', (code, killer) => resolve(killer ?? `status ${code}`));
    child.once('error', ({ message }) => resolve(message));
  });

  let root: RootProcess | undefined;
  const views = new Map<number, StepView>();
  const front: FrontEnd = {
    emit: host.emit,
    settle: () => host.settle?.(),
    beginStep: (key, step) => void views.set(key, host.showStep(step)),
    writeStep: (key, output) => views.get(key)?.write(output),
    endStep: async (key, outcome) => views.get(key)?.end(outcome),
    explainRoot: (command) => host.explainRoot(command),
    async launchAsRoot(command) {
      root = await host.launchAsRoot(command);
      root.output.pipe(channel).pipe(root.input.on('error', () => undefined));
    },
    rootEnded: () => root?.ended,
    cancelRoot: () => root?.cancel(),
  };
  const engine = createBirpc<Engine, FrontEnd>(front, {
    post: (message: object) => child.send(message, () => undefined),
    on: (listener) => child.on('message', listener),
    timeout: NO_TIMEOUT,
  });
  const abort = (): void => void engine.abort().catch(() => undefined);
  function leave(): void {
    // The engine then stops its server while the disk is still there.
    if (root) engine.goOnAlone().catch(() => undefined);
    else engine.$close(new RunError('The front end has left the run.'));
  }
  signal.addEventListener('abort', abort);
  leaving.addEventListener('abort', leave);
  if (signal.aborted) abort();
  void ended.then(async (how) => engine.$close(endedEarly(how, await errors, call.name !== 'suggest')));

  try {
    const sandbox = call.name === 'resume' && host.sandbox !== 'off' ? 'required' : host.sandbox;
    const place = { home, cacheCapBytes, sandbox, elevator };
    return (await engine.conduct(call, place)) as Awaited<ReturnType<Calls[Name]>>;
  } finally {
    signal.removeEventListener('abort', abort);
    leaving.removeEventListener('abort', leave);
    if (child.connected) child.disconnect();
    // The end of its input makes the helper take the disk down, also when the engine was killed.
    root?.input.end();
    channel.destroy();
    if (root || !leaving.aborted) await ended;
  }
}

function endedEarly(how: string, errors: string, isStored: boolean): RunError {
  return new RunError(
    `The run's process ended unexpectedly (${how}).${isStored ? ' What it had found is kept, and it can be resumed.' : ''}\n${lastLines(errors, 5)}`.trim(),
  );
}

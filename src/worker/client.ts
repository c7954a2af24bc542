import { fork } from 'node:child_process';
import type { Duplex } from 'node:stream';
import { text } from 'node:stream/consumers';
import { createBirpc } from 'birpc';
import type { RootProcess } from '../disk/helper-session';
import { RunError } from '../model/errors';
import type { Services } from '../run/services';
import { packageFile } from '../system/paths';
import { lastLines } from '../system/processes';
import { HELPER_FD, NO_TIMEOUT, type Call, type Calls, type Engine, type FrontEnd } from './protocol';

/**
 * Conducts a run in a process of its own, for a front end that has other work. A sample's clock stops when
 * the event loop sees the answer, so whatever else kept that loop busy would be timed too.
 */
export async function conductInWorker<Name extends keyof Calls>(
  call: Call<Name>,
  services: Services,
): Promise<Awaited<ReturnType<Calls[Name]>>> {
  const child = fork(packageFile('dist', 'engine.js'), {
    execArgv: [],
    // On the desktop, the extension host's program is Electron.
    env: { ...process.env, ELECTRON_RUN_AS_NODE: '1' },
    serialization: 'advanced',
    stdio: ['ignore', 'ignore', 'pipe', 'ipc', 'pipe'],
  });
  const channel = (child.stdio[HELPER_FD] as Duplex).on('error', () => undefined);
  const errors = child.stderr ? text(child.stderr) : '';
  const ended = new Promise<string>((resolve) => {
    child.once('exit', (code, signal) => resolve(signal ?? `status ${code}`));
    child.once('error', ({ message }) => resolve(message));
  });

  let root: RootProcess | undefined;
  const front: FrontEnd = {
    emit: services.emit,
    runStep: services.runStep,
    settle: () => services.settle?.(),
    async launchAsRoot(command) {
      root = await services.launchAsRoot(command);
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
  services.signal.addEventListener('abort', abort);
  if (services.signal.aborted) abort();
  void ended.then(async (how) => engine.$close(endedEarly(how, await errors, call.name !== 'suggest')));

  try {
    const { home, cacheCapBytes } = services;
    const sandbox = call.name === 'resume' && services.sandbox !== 'off' ? 'required' : services.sandbox;
    return (await engine.conduct(call, { home, cacheCapBytes, sandbox })) as Awaited<ReturnType<Calls[Name]>>;
  } finally {
    services.signal.removeEventListener('abort', abort);
    if (child.connected) child.disconnect();
    // The end of its input makes the helper take the disk down, also when the engine was killed.
    root?.input.end();
    channel.destroy();
    await ended;
  }
}

function endedEarly(how: string, errors: string, isStored: boolean): RunError {
  return new RunError(
    `The run's process ended unexpectedly (${how}).${isStored ? ' What it had found is kept, and it can be resumed.' : ''}\n${lastLines(errors, 5)}`.trim(),
  );
}

import { InputError } from '../model/errors';
import { formatDuration } from '../model/format';
import { DEFAULT_CACHE_GB, type Host } from '../run/services';
import { isRoot } from '../system/account';
import { findHome } from '../system/paths';
import { runCommand } from '../system/processes';
import { elevate } from './elevation';
import { say, showStatus } from './progress';

export const EXIT = { failed: 1, usage: 2, tripped: 3, interrupted: 130 };

/** From here on, a signal stops the work in good order. A second one does not wait for that. */
export function terminalHost(): Host {
  const controller = new AbortController();
  let firstAt = 0;
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    process.on(name, () => {
      // npm and sudo pass on the signal that we also got ourselves.
      if (controller.signal.aborted && Date.now() - firstAt > 1000) process.exit(EXIT.interrupted);
      firstAt ||= Date.now();
      controller.abort();
    });
  }
  const { signal } = controller;
  return {
    home: findHome(),
    cacheCapBytes: cacheCapGb() * 2 ** 30,
    signal,
    emit(event) {
      if (event.type === 'notice') say(event.message);
      if (event.type !== 'phase') return;
      const line =
        event.message +
        (event.remainingSeconds ? ` (about ${formatDuration(event.remainingSeconds)} left)` : '');
      if (event.phase === 'wait') say(line);
      else showStatus(line, true);
    },
    runStep(step) {
      let saidAt = Date.now();
      const onOutput = (text: string): void => {
        const count = text.match(/^\[\d+\/\d+\]/gm)?.at(-1);
        const isDue = Date.now() - saidAt > 30_000;
        if (count) showStatus(`${step.title} ${count}`, isDue);
        if (count && isDue) saidAt = Date.now();
      };
      return runCommand(step, { signal, onOutput });
    },
    launchAsRoot(argv, explanation) {
      // Root is not asked for anything, and needs telling only when something is installed.
      if (!isRoot() || explanation.includes('installs')) say(explanation);
      return elevate(argv);
    },
  };
}

function cacheCapGb(): number {
  const text = process.env.PATCHBENCH_CACHE_GB;
  if (!text) return DEFAULT_CACHE_GB;
  if (Number(text) >= 0) return Number(text);
  throw new InputError(`PATCHBENCH_CACHE_GB is "${text}". Set it to a number of gigabytes, or unset it.`);
}

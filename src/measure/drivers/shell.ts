import { runScript } from '../run-script';
import { inOneTurn, ONCE, type Driver } from './driver';

/** Runs the script of @shell. Its programs' CPU counts with the server's, and also by itself. */
export function shellDriver(script: string, line: number): Driver {
  return {
    ownSessions: '%',
    whyUnpinned: 'a program may use several cores',
    chooseExecution: ONCE,
    async run(ready) {
      const own = await inOneTurn(ready, () => runScript(ready, script, line));
      return {
        elapsedMs: own.elapsedMs,
        describe: ({ userCpuMs = 0, systemCpuMs = 0, foreignCpuMs = 0 }) =>
          Promise.resolve({
            userCpuMs: userCpuMs + own.userCpuMs,
            systemCpuMs: systemCpuMs + own.systemCpuMs,
            foreignCpuMs: Math.max(0, foreignCpuMs - own.userCpuMs),
            programCpuMs: own.userCpuMs + own.systemCpuMs,
            programPeakBytes: own.peakBytes,
            // No one process has the elapsed time to account for.
            backendCpuMs: undefined,
          }),
      };
    },
  };
}

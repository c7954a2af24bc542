/** Our end of pgbench-turns.c. */
import { PassThrough } from 'node:stream';
import { commandAt, environmentFor, type Installation } from '../../postgres/installation';
import { pin } from '../../system/cores';
import { runCommand, type Outcome } from '../../system/processes';
import type { ReadyServer } from '../server-spec';

const SOURCE = 'src/measure/drivers/pgbench-turns.c';

/** Runs pgbench whole or, on a pinned core, in short turns, whose total time it then gives too. */
export async function runAtSeat(
  { server, seat, workArea, start, signal }: ReadyServer,
  installation: Installation,
  argv: string[],
  isOneTurn = false,
  onProgress?: (text: string) => void,
): Promise<Outcome & { turnsMs?: number }> {
  const whole = (launcher: string[] = []): Promise<Outcome> =>
    runCommand(commandAt(installation, [...launcher, ...argv]), {
      signal,
      onOutput: onProgress,
      keepsTail: true,
    });
  if (seat?.core === undefined) return seat?.take(() => whole()) ?? whole();

  // The backend that pgbench connects to inherits this.
  await pin(server.pid, seat.core);
  const launcher = ['taskset', '--cpu-list', String(seat.core), ...(start?.launcher ?? [])];
  if (isOneTurn) return seat.take(() => whole(launcher));
  const env = environmentFor(installation, await workArea.library(SOURCE));
  const command = commandAt(installation, [...launcher, ...argv], undefined, { env });
  const input = new PassThrough();
  let [hasEnded, turnsMs] = [false, 0];
  let onPause = (): void => undefined;
  const paused = (): Promise<void> => new Promise((resolve) => (onPause = resolve));
  const onOutput = (text: string): void => (text.includes('\0') ? onPause() : undefined);
  function onEnd(): void {
    hasEnded = true;
    onPause();
  }
  async function takeTurn(): Promise<void> {
    if (hasEnded) return;
    const begun = performance.now();
    input.write('.');
    await paused();
    turnsMs += performance.now() - begun;
  }

  const outcome = runCommand(command, { signal, input, onOutput, keepsTail: true });
  outcome.then(onEnd, onEnd);
  await paused();
  while (!hasEnded) await seat.take(takeTurn);
  const { ok, output } = await outcome;
  return { ok, output: output.replaceAll('\0', ''), turnsMs };
}

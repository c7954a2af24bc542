/** A job in a process of its own, which no terminal or connection takes with it. */
import { spawn } from 'node:child_process';
import { open, readFile } from 'node:fs/promises';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { InputError, RunError } from '../model/errors';
import { factsOf, lastFact } from '../model/facts';
import type { Run } from '../model/run';
import { readRun } from '../store/journal';
import { packageFile } from '../system/paths';
import { lastLines } from '../system/processes';
import type { Conducted, Resumption } from './record';
import type { Services } from './services';

const USAGE_STATUS = 2;

/** Returns when the stored run has been taken up, and throws what kept it from that. */
export async function detachJob(
  id: string,
  { home, sandbox }: Pick<Services, 'home' | 'sandbox'>,
  how: Resumption = {},
): Promise<void> {
  const starts = async (): Promise<number> => factsOf(await readRun(home, id), 'start').length;
  const before = await starts();
  const file = path.join(home.runs, id, 'log');
  await using log = await open(file, 'a');
  const { size: logged } = await log.stat();
  const argv = [packageFile('dist/cli.js'), 'conduct', id, sandbox, JSON.stringify(how)];
  const child = spawn(process.execPath, argv, { detached: true, stdio: ['ignore', log.fd, log.fd] });
  let status: number | undefined;
  child.once('exit', (code) => (status = code ?? 1)).once('error', () => (status = 1));
  while (status === undefined && (await starts()) === before) await sleep(50);
  child.unref();
  if (!status || (await starts()) > before) return;
  const complaint = lastLines((await readFile(file)).subarray(logged).toString(), 8).replace(
    /^patchbench: /,
    '',
  );
  throw new (status === USAGE_STATUS ? InputError : RunError)(complaint || `Run ${id} could not be started.`);
}

/** As the process that conducted it would have given it. */
export function asConducted(run: Run): Conducted {
  const message = run.status === 'failed' ? lastFact(run, 'end')?.message : undefined;
  return {
    run,
    isCancelled: run.status === 'interrupted',
    error: message ? new RunError(message) : undefined,
  };
}

/** The commands for a job that has been stored, and that may be going on in another process or on another machine. */
import { Option, type Command } from '@commander-js/extra-typings';
import { InputError } from '../model/errors';
import { pairCount, timeout } from '../model/values';
import { relaunch, tell, watch } from '../remote/anywhere';
import { asConducted } from '../run/detach';
import { resumeJob } from '../run/job';
import type { Services } from '../run/services';
import { readRun } from '../store/journal';
import { hostsStillAt, readPlacement } from '../store/placement';
import { findRunId, listRuns } from '../store/store';
import type { Home } from '../system/paths';
import { EXIT } from './contract';
import { failOnFlag, finishRun, formatFlag, type OutputOptions } from './output';
import { print, say } from './progress';
import { movedFlag, parser } from './run-options';
import { terminalServices } from './services';

export const detachFlag = new Option('--detach', "print the run's id, and leave it to go on by itself");

export function addJobCommands(program: Command): void {
  program
    .command('watch')
    .description(
      'follow a run that goes on by itself, here or on other machines, and report on it at its end',
    )
    .argument('[ID]', 'default: the newest run')
    .addOption(formatFlag)
    .addOption(failOnFlag)
    .action(async (wanted, options) => {
      const services = terminalServices();
      const id = await idOf(services.home, wanted);
      const run = await readRun(services.home, id);
      // Its hosts have nothing to add, and may be out of reach by now.
      if (run.status === 'complete') return finishRun(asConducted(run), options);
      await watchToEnd(id, services, options);
    });

  for (const [name, description, answer] of [
    ['stop', 'interrupt a run, wherever it goes on; it can be resumed', 'is stopping'],
    [
      'confirm',
      'tell a run that is exploring to stop, and to measure what it has found',
      'goes on to confirm what it has found',
    ],
  ] as const) {
    program
      .command(name)
      .description(description)
      .argument('[ID]', 'default: the newest run')
      .action(async (wanted) => {
        const services = terminalServices();
        const id = await idOf(services.home, wanted);
        await tell(id, name, services);
        say(`Run ${id} ${answer}.`);
      });
  }

  program
    .command('resume')
    .description('go on with an interrupted or failed run')
    .argument('[ID]', 'default: the newest unfinished run')
    .option(
      '--add-pairs <N>',
      'take N more pairs of every case, even of a complete run',
      parser(pairCount.read),
    )
    .addOption(movedFlag)
    .option('--timeout <TIME>', "in place of the run's own", parser(timeout.read))
    .addOption(detachFlag)
    .addOption(formatFlag)
    .addOption(failOnFlag)
    .action(async (wanted, options) => {
      const services = terminalServices();
      const { home } = services;
      const { addPairs, repo } = options;
      const id = wanted ? await findRunId(home, wanted) : await newestToResume(home, addPairs !== undefined);
      const { cases } = (await readRun(home, id)).plan;
      const more = addPairs ? cases.map(({ id: caseId }) => ({ caseId, count: addPairs })) : [];
      const how = { more, repo, timeoutSeconds: options.timeout };
      if (!options.detach && !(await readPlacement(home, id))) {
        return finishRun(await resumeJob(id, services, how), options);
      }
      await relaunch(id, services, how);
      if (options.detach) tellOfDetached(id);
      else await watchToEnd(id, services, options);
    });
}

export function tellOfDetached(id: string): void {
  print(id);
  say(`It goes on by itself. "patchbench watch ${id}" follows it.`);
}

export async function watchToEnd(id: string, services: Services, options: OutputOptions): Promise<void> {
  const conducted = await watch(id, services).catch((error: unknown) => {
    if (!services.signal.aborted) throw error;
  });
  if (conducted) return finishRun(conducted, options);
  say(`The run goes on. "patchbench watch ${id}" follows it again, and "patchbench stop ${id}" ends it.`);
  process.exitCode = EXIT.interrupted;
}

async function idOf(home: Home, wanted?: string): Promise<string> {
  return findRunId(home, wanted ?? (await listRuns(home))[0]?.id ?? '');
}

async function newestToResume(home: Home, orComplete: boolean): Promise<string> {
  const statuses = ['interrupted', 'failed', ...(orComplete ? ['complete'] : [])];
  for (const listing of await listRuns(home)) {
    if (!('run' in listing) || !statuses.includes(listing.run.status)) continue;
    if (!(await hostsStillAt(home, listing.run))) return listing.id;
  }
  throw new InputError('There is no unfinished run to resume. "patchbench list" shows the runs.');
}

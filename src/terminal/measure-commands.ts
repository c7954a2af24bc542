import type { Command } from '@commander-js/extra-typings';
import { InputError } from '../model/errors';
import type { Plan } from '../model/plan';
import { recipeOf } from '../model/recipe';
import type { Request } from '../model/request';
import { FORMAT_VERSION } from '../model/run';
import { pairCount, timeout } from '../model/values';
import { estimateSampling, planLines, planSummary } from '../plan/estimate';
import { requireRoomForLoads } from '../plan/loads';
import { planRun } from '../plan/plan';
import { requireWorkloads, whyNothingToRun } from '../plan/workloads';
import { fullCaseLabel } from '../report/cases';
import { resumeJob, startJob } from '../run/job';
import type { Services } from '../run/services';
import type { Format } from '../store/formats';
import { readRun } from '../store/journal';
import { callToConfirm, findRunId, listRuns } from '../store/store';
import { findHome, type Home } from '../system/paths';
import { failOnFlag, finishRun, formatFlag, type OutputOptions } from './output';
import { print, printJson, say } from './progress';
import { commandWithRunOptions, movedFlag, parser } from './run-options';
import { terminalServices } from './services';

export function addMeasureCommands(program: Command): void {
  const { command, readRequest } = commandWithRunOptions('run');
  program.addCommand(command.copyInheritedSettings(program));
  command
    .description('measure patches, a revision or the working tree against a base')
    .argument('[PATCH...]', 'files, folders, archives or mails; with none, --rev, else the working tree')
    .addOption(formatFlag)
    .addOption(failOnFlag)
    .option('--hunt', 'explore for the whole time limit, 30 minutes by default, and from named workloads too')
    .option('--dry-run', 'show the plan, and build nothing')
    .action(async (patches, options) => {
      const { request, notes } = await readRequest(patches, process.env);
      await submit({ ...request, hunt: options.hunt }, notes, options);
    });

  addPlansCommand(program);
  addBisectCommand(program);

  program
    .command('confirm')
    .description('tell a run that is exploring to stop, and to measure what it has found')
    .argument('[ID]', 'default: the newest run')
    .action(async (wanted) => {
      const home = findHome();
      const id = await findRunId(home, wanted ?? (await listRuns(home))[0]?.id ?? '');
      await callToConfirm(home, id);
      say(`Run ${id} goes on to confirm what it has found.`);
    });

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
    .addOption(formatFlag)
    .addOption(failOnFlag)
    .action(async (wanted, options) => {
      const services = terminalServices();
      const { addPairs, repo } = options;
      const id = wanted
        ? await findRunId(services.home, wanted)
        : await newestToResume(services.home, addPairs !== undefined);
      const more = addPairs
        ? (await readRun(services.home, id)).plan.cases.map(({ id: caseId }) => ({ caseId, count: addPairs }))
        : [];
      await finishRun(
        await resumeJob(id, services, { more, repo, timeoutSeconds: options.timeout }),
        options,
      );
    });
}

function addPlansCommand(program: Command): void {
  const { command, readRequest } = commandWithRunOptions('plans', {
    usualWorkloads: 'our own schema and queries',
  });
  program.addCommand(command.copyInheritedSettings(program));
  command
    .description('compare the query plans of a patch with those of its base, and measure the worst and best')
    .argument('[PATCH...]', 'as for run')
    .addOption(formatFlag)
    .addOption(failOnFlag)
    .action(async (patches, options) => {
      const { request, notes } = await readRequest(patches, process.env);
      await submit({ ...request, plans: true }, notes, options);
    });
}

function addBisectCommand(program: Command): void {
  const { command, readRequest } = commandWithRunOptions('bisect', { hasOwnSides: true });
  program.addCommand(command.copyInheritedSettings(program));
  command
    .description('find the commit that made a workload slower or faster; --time-limit is for each step')
    .argument('<GOOD>', 'the older commit')
    .argument('<BAD>', 'the newer commit')
    .addOption(formatFlag)
    .option('--dry-run', 'show the plan, and build nothing')
    .action(async (good, bad, options) => {
      const { request, notes } = await readRequest([], process.env);
      await submit({ ...request, bisect: true, base: good, rev: bad }, notes, options);
    });
}

async function submit(
  request: Request,
  notes: string[],
  options: OutputOptions & { dryRun?: boolean },
): Promise<void> {
  const services = terminalServices();
  const planned = await planRun(request, services.signal);
  planned.plan.notes.push(...notes);
  if (options.dryRun) return showPlan(services, planned.plan, options.format);
  // If there can be none, that is said now, rather than after the work.
  if (options.format === 'recipe') recipeOf(planned.plan);
  await finishRun(await startJob(planned, services), options);
}

async function showPlan({ home, cacheCapBytes }: Services, plan: Plan, format: Format): Promise<void> {
  if (format === 'recipe') {
    requireWorkloads({ ...plan, search: undefined, sustains: undefined });
    return printJson(recipeOf(plan));
  }
  await requireRoomForLoads(plan, home, cacheCapBytes);
  if (plan.search) {
    plan.notes.push(
      'A run would search for its workloads, which takes builds. "patchbench suggest" shows what it would find.',
    );
  } else if (plan.sustains) {
    plan.notes.push('A run would choose the sustained loads that run the patch, which takes builds.');
  } else if (plan.workloads.length === 0) {
    plan.notes.push(
      whyNothingToRun(plan) ?? 'No workload is known to reach this change. Name one with --workload.',
    );
  }
  const estimate = await estimateSampling(home, plan);
  const description = [...planLines(plan), planSummary(plan, estimate)].join('\n');
  if (format !== 'json') {
    return print([description, ...plan.cases.map((benchCase) => `  ${fullCaseLabel(benchCase)}`)].join('\n'));
  }
  say(description);
  printJson({
    formatVersion: FORMAT_VERSION,
    sides: plan.sides.map(({ diff: _diff, changes: _changes, ...side }) => side),
    cases: plan.cases,
    estimate,
    notes: plan.notes,
  });
}

async function newestToResume(home: Home, orComplete: boolean): Promise<string> {
  const statuses = ['interrupted', 'failed', ...(orComplete ? ['complete'] : [])];
  const found = (await listRuns(home)).find(
    (listing) => 'run' in listing && statuses.includes(listing.run.status),
  );
  if (found) return found.id;
  throw new InputError('There is no unfinished run to resume. "patchbench list" shows the runs.');
}

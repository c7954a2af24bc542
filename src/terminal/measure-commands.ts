import type { Command } from 'commander';
import { InputError } from '../model/errors';
import type { Plan } from '../model/plan';
import { recipeOf } from '../model/recipe';
import { FORMAT_VERSION } from '../model/run';
import { estimateSampling } from '../plan/estimate';
import { planRun, requireWorkloads } from '../plan/plan';
import { planSummary } from '../report/plan';
import { sideLines } from '../report/setup';
import { fullCaseLabel } from '../report/wording';
import { resumeRun, startRun } from '../run/conduct';
import type { Format } from '../store/formats';
import { findRunId, listRuns, readRun } from '../store/store';
import type { Home } from '../system/paths';
import { failOnOption, finishRun, formatOption, type OutputOptions } from './output';
import { print, printJson, say } from './progress';
import { addRunOptions, requestFrom, type RunOptions } from './run-options';
import { terminalHost } from './services';
import { count } from './values';

export function addMeasureCommands(program: Command): void {
  addRunOptions(
    program.command('run').description('measure patches, a revision or the working tree against a base'),
  )
    .argument('[PATCH...]', 'files, folders, archives or mails; with none, --rev, else the working tree')
    .addOption(formatOption())
    .addOption(failOnOption())
    .option('--dry-run', 'show the plan, and build nothing')
    .action(async (patches: string[], options: RunOptions & OutputOptions & { dryRun?: boolean }) => {
      const host = terminalHost();
      const { request, notes } = await requestFrom(patches, options, process.env);
      const planned = await planRun(request);
      const { plan } = planned;
      plan.notes.push(...notes);
      if (options.dryRun) return showPlan(host.home, plan, options.format);
      requireWorkloads(plan);
      say(await describePlan(host.home, plan));
      await finishRun(await startRun(planned, host), options);
    });

  program
    .command('resume')
    .description('go on with an interrupted or failed run')
    .argument('[ID]', 'default: the newest unfinished run')
    .option('--add-pairs <N>', 'take N more pairs of every case, even of a complete run', count)
    .addOption(formatOption())
    .addOption(failOnOption())
    .action(async (wanted: string | undefined, options: OutputOptions & { addPairs?: number }) => {
      const host = terminalHost();
      const { addPairs } = options;
      const id = wanted
        ? await findRunId(host.home, wanted)
        : await newestToResume(host.home, addPairs !== undefined);
      const more = addPairs
        ? (await readRun(host.home, id)).plan.cases.map(({ id: caseId }) => ({ caseId, count: addPairs }))
        : [];
      await finishRun(await resumeRun(id, host, more), options);
    });
}

async function describePlan(home: Home, plan: Plan): Promise<string> {
  const sides = sideLines(plan).map(([name, text]) => `${name}: ${text}`.replace(/\p{Cc}/gu, ' '));
  return [...sides, ...plan.notes, planSummary(plan, await estimateSampling(home, plan))].join('\n');
}

async function showPlan(home: Home, plan: Plan, format: Format): Promise<void> {
  if (format === 'recipe') {
    requireWorkloads(plan);
    return printJson(recipeOf(plan));
  }
  if (plan.workloads.length === 0) {
    plan.notes.push('No workload is known to reach this change. Name one with --workload.');
  }
  const description = await describePlan(home, plan);
  if (format !== 'json') {
    return print([description, ...plan.cases.map((benchCase) => `  ${fullCaseLabel(benchCase)}`)].join('\n'));
  }
  say(description);
  printJson({
    formatVersion: FORMAT_VERSION,
    sides: plan.sides.map(({ name, tree, commit, subject, settings, ownData }) => ({
      name,
      tree,
      commit,
      subject,
      settings,
      ownData,
    })),
    cases: plan.cases,
    estimate: await estimateSampling(home, plan),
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

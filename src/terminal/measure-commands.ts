import { Option, type Command } from '@commander-js/extra-typings';
import type { Plan } from '../model/plan';
import { recipeOf } from '../model/recipe';
import type { Request } from '../model/request';
import { FORMAT_VERSION } from '../model/run';
import { estimateSampling, planLines, planSummary } from '../plan/estimate';
import { requireRoomForLoads } from '../plan/loads';
import { planRun } from '../plan/plan';
import { requireWorkloads, whyNothingToRun } from '../plan/workloads';
import { launch } from '../remote/anywhere';
import { hostList } from '../remote/ssh';
import { fullCaseLabel } from '../report/cases';
import { startJob } from '../run/job';
import type { Services } from '../run/services';
import type { Format } from '../store/formats';
import { detachFlag, tellOfDetached, watchToEnd } from './job-commands';
import { failOnFlag, finishRun, formatFlag, type OutputOptions } from './output';
import { print, printJson, say, showStatus } from './progress';
import { commandWithRunOptions, parser } from './run-options';
import { terminalServices } from './services';

const entryFlag = new Option(
  '--commitfest <ENTRY>',
  "measure this CommitFest entry's cfbot branch; a number or a URL",
);
export const hostsFlag = new Option('--on <HOSTS>', 'on these machines, over your own ssh').argParser(
  parser(hostList),
);

export function addMeasureCommands(program: Command): void {
  const { command, readRequest } = commandWithRunOptions('run');
  program.addCommand(command.copyInheritedSettings(program));
  command
    .description('measure patches, a revision or the working tree against a base')
    .argument('[PATCH...]', 'files, folders, archives or mails; with none, --rev, else the working tree')
    .addOption(formatFlag)
    .addOption(failOnFlag)
    .addOption(entryFlag)
    .addOption(hostsFlag)
    .addOption(detachFlag)
    .option('--hunt', 'explore for the whole time limit, 30 minutes by default, and from named workloads too')
    .option('--dry-run', 'show the plan, and build nothing')
    .action(async (patches, options) => {
      const { request, notes } = await readRequest(patches, process.env);
      await submit({ ...request, hunt: options.hunt, commitfest: options.commitfest }, notes, options);
    });

  addPlansCommand(program);
  addBisectCommand(program);
}

function addPlansCommand(program: Command): void {
  const { command, readRequest } = commandWithRunOptions('plans', {
    usualWorkloads: 'our own schema and queries',
  });
  program.addCommand(command.copyInheritedSettings(program));
  command
    .description('compare the query plans of a patch with those of its base, and measure the worst and best')
    .argument('[PATCH...]', 'as for run')
    .addOption(entryFlag)
    .addOption(hostsFlag)
    .addOption(detachFlag)
    .addOption(formatFlag)
    .addOption(failOnFlag)
    .action(async (patches, options) => {
      const { request, notes } = await readRequest(patches, process.env);
      await submit({ ...request, plans: true, commitfest: options.commitfest }, notes, options);
    });
}

function addBisectCommand(program: Command): void {
  const { command, readRequest } = commandWithRunOptions('bisect', { hasOwnSides: true });
  program.addCommand(command.copyInheritedSettings(program));
  command
    .description('find the commit that made a workload slower or faster; --time-limit is for each step')
    .argument('<GOOD>', 'the older commit')
    .argument('<BAD>', 'the newer commit')
    .addOption(detachFlag)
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
  options: OutputOptions & { dryRun?: boolean; detach?: boolean; on?: string[] },
): Promise<void> {
  const services = terminalServices();
  if (typeof request.commitfest === 'string') showStatus("Fetching the entry's branch", false);
  const planned = await planRun(request, services.signal);
  planned.plan.notes.push(...notes);
  if (options.dryRun) return showPlan(services, planned.plan, options.format);
  // If there can be none, that is said now, rather than after the work.
  if (options.format === 'recipe') recipeOf(planned.plan);
  if (!options.detach && !options.on) return finishRun(await startJob(planned, services), options);
  const id = await launch(planned, options.on ?? [], services);
  if (options.detach) tellOfDetached(id);
  else await watchToEnd(id, services, options);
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

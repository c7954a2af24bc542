import path from 'node:path';
import * as vscode from 'vscode';
import { gitIn } from '../../git/repository';
import { listCommits } from '../../git/revisions';
import { unique } from '../../model/collections';
import { messageOf } from '../../model/errors';
import { plural } from '../../model/format';
import type { Conditions } from '../../model/options';
import type { Plan } from '../../model/plan';
import type { Request } from '../../model/request';
import { planRun } from '../../plan/plan';
import { loadCatalogue, referenceTo } from '../../workload/catalogue';
import { log, plainLabel } from '../log';

/** Asks for base, workloads and conditions. Enter takes the default each time. Nothing if the user backs out. */
export async function completeRequest(start: Request): Promise<Request | undefined> {
  const based = await askBase(start);
  const workloads = based && (await askWorkloads(based.plan));
  return workloads && askConditions({ ...based.request, workloads });
}

function titled(step: number, question: string): vscode.QuickPickOptions {
  return {
    title: `Benchmark this patch (${step}/3): ${question}`,
    ignoreFocusOut: true,
    matchOnDescription: true,
  };
}

async function askBase(request: Request): Promise<{ request: Request; plan: Plan } | undefined> {
  type Item = vscode.QuickPickItem & { base?: string; plan?: Plan };
  async function listItems(): Promise<Item[]> {
    const usual = await planRun(request).then(
      ({ plan }): Item => ({
        label: plainLabel(`${plan.sides[0].commit?.slice(0, 10)} ${plan.sides[0].subject}`),
        description: `${plural(plan.sides[1]?.changes.length ?? 0, 'file')} changed`,
        detail: plainLabel(plan.notes.join(' ')),
        plan,
      }),
      // Another base may be all that is needed, so this is no error yet.
      (error: unknown): Item => ({
        label: '$(warning) The usual base will not do',
        detail: plainLabel(messageOf(error)),
        base: request.base,
      }),
    );
    const recent = await listCommits(gitIn(request.repo), ['-15', '--first-parent', 'HEAD']);
    const others = recent.filter(({ commit }) => commit !== usual.plan?.sides[0].commit);
    return [
      usual,
      ...others.map(({ commit, subject }) => ({
        label: plainLabel(`${commit.slice(0, 10)} ${subject}`),
        base: commit,
      })),
      { label: 'Another revision…', base: '' },
    ];
  }
  const choice = await vscode.window.showQuickPick(listItems(), titled(1, 'against which base?'));
  if (!choice) return undefined;
  if (choice.plan) return { request, plan: choice.plan };
  const base =
    choice.base === ''
      ? await vscode.window.showInputBox({ title: 'The base', prompt: 'A branch, tag or commit' })
      : choice.base;
  if (choice.base === '' && !base) return undefined;
  return { request: { ...request, base }, plan: (await planRun({ ...request, base })).plan };
}

async function askWorkloads(plan: Plan): Promise<string[] | undefined> {
  const { workloads, problems } = await loadCatalogue(plan.repo);
  for (const problem of problems) log().warn(problem);
  const items = workloads
    .map((workload) => {
      const picked = plan.reachingWorkloads.includes(referenceTo(workload));
      const label = workload.path ? path.relative(plan.repo, workload.path) : workload.name;
      return {
        label: plainLabel(label),
        description: plainLabel(workload.title),
        detail: picked ? 'Reaches the changed functions' : undefined,
        picked,
        workload,
      };
    })
    .sort((a, b) => Number(b.picked) - Number(a.picked));
  const placeHolder = items[0]?.picked
    ? undefined
    : 'None is known to reach the changed functions. Tick at least one.';
  for (;;) {
    const chosen = await vscode.window.showQuickPick(items, {
      ...titled(2, 'which workloads?'),
      canPickMany: true,
      placeHolder,
    });
    if (chosen?.length !== 0) return chosen?.map(({ workload }) => referenceTo(workload));
  }
}

interface Axis {
  heading: string;
  condition: keyof Conditions;
  field: keyof Plan['cases'][number];
  offered: (string | number | boolean)[];
  label?: (value: unknown) => string;
}

const AXES: Axis[] = [
  { heading: 'Size', condition: 'sizes', field: 'size', offered: ['small', 'medium', 'large'] },
  {
    heading: 'I/O method',
    condition: 'ioMethods',
    field: 'ioMethod',
    offered: ['worker', 'io_uring', 'sync'],
  },
  {
    heading: 'I/O',
    condition: 'directIo',
    field: 'directIo',
    offered: [true, false],
    label: (isDirect) => (isDirect ? 'direct I/O' : 'buffered I/O'),
  },
  {
    heading: 'Cache',
    condition: 'caches',
    field: 'cache',
    offered: ['cold', 'warm'],
    label: (state) => `${String(state)} cache`,
  },
  {
    heading: 'Read delay',
    condition: 'readDelaysMs',
    field: 'readDelayMs',
    offered: [0, 0.1, 0.5, 2, 5],
    label: (ms) => `${String(ms)} ms read delay`,
  },
  {
    heading: 'Write delay',
    condition: 'writeDelaysMs',
    field: 'writeDelayMs',
    offered: [0, 5],
    label: (ms) => `${String(ms)} ms write delay`,
  },
];

async function askConditions(request: Request): Promise<Request | undefined> {
  const { cases } = (await planRun(request)).plan;
  const plannedOf = ({ field }: Axis): unknown[] => unique(cases.map((benchCase) => benchCase[field]));
  const separator = (label: string): vscode.QuickPickItem => ({
    label,
    kind: vscode.QuickPickItemKind.Separator,
  });
  const profile = { label: 'Profile both sides with perf' };
  const eachCommit = { label: 'Measure each commit of the series' };
  const items: (vscode.QuickPickItem & { axis?: Axis; value?: unknown })[] = AXES.flatMap((axis) => [
    separator(axis.heading),
    ...unique([...axis.offered, ...plannedOf(axis)]).map((value) => ({
      label: (axis.label ?? String)(value),
      picked: plannedOf(axis).includes(value),
      axis,
      value,
    })),
  ]);
  const placeHolder = 'Every combination of what is ticked is measured';
  const chosen = await vscode.window.showQuickPick(
    [...items, separator('Also'), profile, eachCommit] as typeof items,
    { ...titled(3, 'under which conditions?'), canPickMany: true, placeHolder },
  );
  if (!chosen) return undefined;

  const conditions = { ...request.conditions, profile: chosen.includes(profile) || undefined };
  for (const axis of AXES) {
    const values = chosen.filter((item) => item.axis === axis).map(({ value }) => value);
    // An axis that was left alone keeps each workload's own default.
    const isUntouched =
      values.length === plannedOf(axis).length && values.every((value) => plannedOf(axis).includes(value));
    if (values.length > 0 && !isUntouched) Object.assign(conditions, { [axis.condition]: values });
  }
  return { ...request, conditions, eachCommit: chosen.includes(eachCommit) };
}

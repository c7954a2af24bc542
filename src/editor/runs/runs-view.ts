import path from 'node:path';
import * as vscode from 'vscode';
import { leadingVerdict } from '../../analysis/leading';
import { BASE } from '../../model/facts';
import { plural } from '../../model/format';
import { caseLabel, comparisonLabel } from '../../report/cases';
import { failedCases } from '../../report/failed-cases';
import { subjectOf } from '../../report/setup';
import { failureMessages, figureText, intervalText, inWords, verdictLabel } from '../../report/wording';
import type { App } from '../entry-points';
import { plainLabel } from '../log';
import type { ListedRun, RunList, RunSummary } from './run-list';

export type RunNode = vscode.TreeItem & { runId: string; children?: RunNode[] };

const ICONS: Record<string, [icon: string, colour?: string]> = {
  running: ['pulse'],
  interrupted: ['debug-pause'],
  failed: ['error', 'charts.red'],
  faster: ['arrow-up', 'charts.green'],
  better: ['arrow-up', 'charts.green'],
  slower: ['arrow-down', 'charts.red'],
  worse: ['arrow-down', 'charts.red'],
  invalid: ['circle-slash', 'charts.red'],
  crashes: ['error', 'charts.red'],
  'wrong-results': ['circle-slash', 'charts.red'],
  'trade-off': ['arrow-swap', 'charts.red'],
  unknown: ['question', 'charts.yellow'],
  'no-change': ['dash'],
  inconclusive: ['question', 'charts.yellow'],
};

export function createRunsView(runList: RunList): App['runs'] {
  return {
    onDidChangeTreeData: (listener) => runList.onDidChange(() => void listener()),
    getChildren: async (node?: RunNode) => node?.children ?? (await runList.list()).map(runNode),
  };
}

export function describeRun(run: RunSummary): { label: string; description: string } {
  const { plan, comparisons, outcome, status, createdAt, sampleCount } = run;
  const [worst, ...rest] = comparisons;
  // A figure of the leading metric would belie an outcome that something else decided.
  const isTold = worst && inWords(worst.metric, leadingVerdict(worst)) === outcome;
  const figure = isTold && `${rest.length > 0 ? 'worst ' : ''}${figureText(worst)} ${verdictLabel(worst)}`;
  const blamed = run.kind === 'bisection' && run.culprits.map(({ commit }) => commit.slice(0, 10)).join(', ');
  const [reason] = status === 'failed' ? failureMessages(run) : [];
  const told = hasOutcome(run) ? blamed || figure || outcome : status;
  return {
    // The time leads, because a narrow view cuts off the end, and a repeat differs in nothing else.
    label: plainLabel(`${shortTime(new Date(createdAt))} ${told}: ${subjectOf(plan)}`),
    description: plainLabel(reason?.split('\n', 2).join(' ') ?? plural(sampleCount, 'sample')),
  };
}

function shortTime(time: Date): string {
  const clock = { hour: '2-digit', minute: '2-digit', hourCycle: 'h23' } as const;
  const isToday = time.toDateString() === new Date().toDateString();
  return time.toLocaleString(undefined, {
    ...clock,
    ...(isToday ? { second: '2-digit' } : { month: 'short', day: 'numeric' }),
  });
}

function hasOutcome({ status, outcome }: RunSummary): boolean {
  return status === 'complete' || (status === 'failed' && outcome === 'crashes');
}

function runNode(listed: ListedRun): RunNode {
  const { id } = listed;
  if (!('run' in listed)) {
    return {
      runId: id,
      id,
      label: id,
      description: 'cannot be read',
      tooltip: listed.problem,
      iconPath: iconOf('failed'),
      contextValue: 'unreadable',
    };
  }
  const { run } = listed;
  const open = (...selection: unknown[]): vscode.Command => ({
    title: 'Open',
    command: 'patchbench.openRun',
    arguments: [{ runId: id }, ...selection],
  });
  const comparisons = run.comparisons.map((comparison): RunNode => ({
    runId: id,
    label: plainLabel(comparisonLabel(run.plan, comparison)),
    description: `${figureText(comparison)} ${verdictLabel(comparison)}`,
    tooltip: intervalText(comparison),
    iconPath: iconOf(leadingVerdict(comparison)),
    command: open({ caseId: comparison.caseId, side: comparison.side }),
  }));
  const failed = failedCases(run).map(({ caseId, side, benchCase, kind, cause }): RunNode => ({
    runId: id,
    label: plainLabel(caseLabel(run.plan, benchCase)),
    description: plainLabel(`${side}: ${kind ?? 'failed'}`),
    tooltip: cause,
    iconPath: iconOf('failed'),
    command: open(side === BASE ? { caseId } : { caseId, side }),
  }));
  const files = run.plan.sides.flatMap((side) =>
    side.changes.map((change): RunNode => ({
      runId: id,
      label: plainLabel(path.basename(change.path)),
      description: plainLabel(`${run.sides.length > 2 ? `${side.name}: ` : ''}${path.dirname(change.path)}`),
      iconPath: new vscode.ThemeIcon('diff'),
      command: {
        title: 'Open the diff',
        command: 'patchbench.openDiff',
        arguments: [id, side.name, change.path],
      },
    })),
  );
  const { label, description } = describeRun(run);
  return {
    runId: id,
    id,
    label,
    description,
    tooltip: `${label}\n${id}, ${description}\n${run.plan.repo}`,
    iconPath: iconOf(hasOutcome(run) ? run.outcome : run.status),
    contextValue: run.status,
    command: open(),
    collapsibleState: vscode.TreeItemCollapsibleState.Collapsed,
    children: [...failed, ...comparisons, ...files],
  };
}

function iconOf(state: string): vscode.ThemeIcon {
  const [icon, colour] = ICONS[state] ?? ['circle-outline'];
  return new vscode.ThemeIcon(icon, colour ? new vscode.ThemeColor(colour) : undefined);
}

import path from 'node:path';
import { sortBy } from 'es-toolkit';
import * as vscode from 'vscode';
import { findReadSites, outlineC } from '../../c-source/outline';
import { isNoiseOnly } from '../../model/facts';
import { formatNumber } from '../../model/format';
import type { Comparison, HunkReach } from '../../model/result';
import { comparisonLabel, conditionsText } from '../../report/cases';
import { diskText } from '../../report/disk';
import { figureText, intervalText, verdictLabel } from '../../report/wording';
import { referenceTo, workloadsReaching } from '../../workload/catalogue';
import { checkoutAt, checkoutOf, checkouts } from '../checkouts';
import type { App } from '../entry-points';
import { plainLabel, showError } from '../log';
import type { Selections } from '../page/selections';
import type { RunList, RunSummary } from '../runs/run-list';
import { setting } from '../settings';
import { timedLineOf } from './script-line';
import { watchTrees, type TreeWatch } from './tree-watch';

/** Left without a command until it is on screen, because finding out whether it is stale takes git. */
class ResultLens extends vscode.CodeLens {
  constructor(
    range: vscode.Range,
    readonly document: vscode.TextDocument,
    readonly run: RunSummary,
    readonly comparison: Comparison,
  ) {
    super(range);
  }
}

export function createLenses(runList: RunList, selections: Selections): App['lenses'] & vscode.Disposable {
  const trees = watchTrees();
  const changed = new vscode.EventEmitter<void>();
  const refresh = (): void => changed.fire();
  // Ahead of the first lens.
  for (const folder of checkouts()) {
    Promise.all([trees.catalogueOf(folder), findReadSites('')]).catch(showError);
  }
  const all = vscode.Disposable.from(
    trees,
    changed,
    trees.onDidChange(refresh),
    runList.onDidChange(refresh),
    selections.onDidChange(refresh),
    vscode.workspace.onDidChangeConfiguration(
      (event) => event.affectsConfiguration('patchbench.codeLens') && refresh(),
    ),
  );
  return {
    onDidChangeCodeLenses: changed.event,
    async provideCodeLenses(document) {
      if (!setting('codeLens.enabled', document.uri)) return [];
      const results = await resultsToShow(runList, selections);
      if (document.languageId !== 'c') return workloadLenses(document, results);
      const folder = checkoutOf(document.uri);
      if (!folder) return [];
      const here = results.filter(({ run }) => checkoutAt(run.plan.repo)?.index === folder.index);
      return [
        ...(await callerLenses(document, folder, here, trees)),
        ...(await changeLenses(document, folder, here, trees)),
      ];
    },
    resolveCodeLens: (lens) => (lens instanceof ResultLens ? resolveResult(lens, trees) : lens),
    dispose: () => void all.dispose(),
  };
}

async function callerLenses(
  document: vscode.TextDocument,
  folder: vscode.WorkspaceFolder,
  results: Shown[],
  trees: TreeWatch,
): Promise<vscode.CodeLens[]> {
  const text = document.getText();
  const wantsHints = setting('codeLens.loopHints', document.uri);
  const mayHaveSites =
    text.includes('read_stream_begin_') || (wantsHints && text.includes('ReadBufferExtended'));
  if (!mayHaveSites) return [];
  const [catalogue, { streamCalls, readLoops }] = await Promise.all([
    trees.catalogueOf(folder),
    findReadSites(text),
  ]);

  return [...streamCalls, ...(wantsHints ? readLoops : [])].flatMap((site) => {
    const range = new vscode.Range(site.line - 1, 0, site.line - 1, 0);
    const workloads = workloadsReaching(catalogue, [site.function]);
    const names = workloads.map(({ name }) => name);
    const hint = streamCalls.includes(site) ? '' : 'This loop could become a read stream. ';
    const action: vscode.Command =
      workloads.length > 0
        ? {
            title: plainLabel(`${hint}Benchmark ${names.join(', ')}`),
            command: 'patchbench.benchmarkWorkloads',
            arguments: [document.uri, workloads.map(referenceTo)],
          }
        : {
            title: `${hint}Create a workload for ${site.function}`,
            command: 'patchbench.newWorkload',
            arguments: [document.uri, site.function],
          };
    const shown = results.find(({ comparison }) => names.includes(comparison.workload));
    return [...resultLens(document, range, shown), new vscode.CodeLens(range, action)];
  });
}

async function changeLenses(
  document: vscode.TextDocument,
  folder: vscode.WorkspaceFolder,
  results: Shown[],
  trees: TreeWatch,
): Promise<vscode.CodeLens[]> {
  const file = path.relative(folder.uri.fsPath, document.uri.fsPath);
  const hunks = trees.changesOf(folder).find((change) => change.path === file)?.hunks ?? [];
  const changed = hunks.flatMap(({ kind, functions }) => (kind === 'inert' ? [] : functions));
  if (changed.length === 0) return [];
  const { functions } = await outlineC(document.getText());
  return functions
    .filter(({ name }) => changed.includes(name))
    .flatMap(({ name, firstLine }) => {
      const range = new vscode.Range(firstLine - 1, 0, firstLine - 1, 0);
      const mayHaveRun = (hunk: HunkReach): boolean =>
        hunk.path === file && hunk.functions.includes(name) && ['reached', 'unknown'].includes(hunk.state);
      const shown = results.find(({ comparison }) => comparison.hunks.some(mayHaveRun));
      const action = {
        title: `Benchmark the change to ${name}`,
        tooltip: 'Finds the workloads that run it, and measures the working tree with them',
        command: 'patchbench.benchmarkFunction',
        arguments: [document.uri, name],
      };
      return [...resultLens(document, range, shown), new vscode.CodeLens(range, action)];
    });
}

function workloadLenses(document: vscode.TextDocument, results: Shown[]): vscode.CodeLens[] {
  const file = document.uri.fsPath;
  const root = checkoutOf(document.uri)?.uri.fsPath;
  const line = timedLineOf(root ? path.relative(root, file) : file, document.getText());
  if (!line) return [];
  const { range } = document.lineAt(Math.min(line, document.lineCount) - 1);
  const shown = results.find(({ run, comparison }) =>
    run.plan.workloads.some(({ name, path }) => name === comparison.workload && path === file),
  );
  const action = {
    title: `${document.isUntitled ? 'Save, and benchmark' : 'Benchmark'} the working tree with this workload`,
    command: 'patchbench.benchmarkWorkloads',
    arguments: [document.uri, [file]],
  };
  return [...resultLens(document, range, shown), new vscode.CodeLens(range, action)];
}

interface Shown {
  run: RunSummary;
  comparison: Comparison;
}

/** In the order that a lens prefers them: the page's run and then the newest, each with its chosen case first. */
async function resultsToShow(runList: RunList, selections: Selections): Promise<Shown[]> {
  const runs = (await runList.list())
    .flatMap((each) => ('run' in each ? each.run : []))
    .filter(({ plan, kind }) => kind === 'comparison' && !isNoiseOnly(plan));
  return sortBy(runs, [({ id }) => Number(id !== selections.shownId)]).flatMap((run) => {
    const chosen = selections.of(run);
    const ofSide = run.comparisons.filter(({ side }) => side === chosen.side);
    return sortBy(ofSide, [({ caseId }) => Number(caseId !== chosen.caseId)]).map((comparison) => ({
      run,
      comparison,
    }));
  });
}

function resultLens(document: vscode.TextDocument, range: vscode.Range, shown?: Shown): ResultLens[] {
  return shown ? [new ResultLens(range, document, shown.run, shown.comparison)] : [];
}

async function resolveResult(lens: ResultLens, trees: TreeWatch): Promise<ResultLens> {
  const { document, run, comparison } = lens;
  const { base, patch, caseId, side } = comparison;
  const folder = checkoutAt(run.plan.repo);
  const measuredText = run.plan.workloads.find(({ path }) => path === document.uri.fsPath)?.text;
  const isStale =
    document.isDirty ||
    (measuredText !== undefined && measuredText !== document.getText().replace(/\r\n?/g, '\n')) ||
    run.sides.find(({ name }) => name === side)?.tree !== (folder && (await trees.treeOf(folder)));
  const figure = `${figureText(comparison)} ${verdictLabel(comparison)}`;
  const reads =
    base.reads || patch.reads
      ? `, reads ${formatNumber(base.reads ?? 0)}→${formatNumber(patch.reads ?? 0)}`
      : '';
  lens.command = {
    title: plainLabel(
      `${comparisonLabel(run.plan, comparison)} ${figure}${reads}${isStale ? ' (stale)' : ''}`,
    ),
    tooltip: [
      intervalText(comparison),
      conditionsText(comparison),
      diskText(comparison),
      ...(isStale ? ['The code is no longer what was measured.'] : []),
    ].join('\n'),
    command: 'patchbench.openRun',
    arguments: [{ runId: run.id }, { caseId, side }],
  };
  return lens;
}

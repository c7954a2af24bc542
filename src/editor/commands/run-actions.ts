/** What can be done with a stored run, from the page or the Runs view. */
import { homedir } from 'node:os';
import path from 'node:path';
import { noop } from 'es-toolkit';
import * as vscode from 'vscode';
import { unique } from '../../model/collections';
import { InputError, messageOf } from '../../model/errors';
import { currentFailures, lastFact } from '../../model/facts';
import type { PageMessage, Selection } from '../../model/messages';
import { valueOrDefault, type Options } from '../../model/options';
import type { Plan } from '../../model/plan';
import type { Request } from '../../model/request';
import type { Comparison, NextRun, Result } from '../../model/result';
import { followUpRequest, LATENCY_CURVE, mendedRequest, repeatRequest } from '../../plan/follow-up';
import { tell, type Telling } from '../../remote/anywhere';
import type { MorePairs } from '../../run/record';
import { withConfirmations } from '../../store/exchange';
import { FORMATS } from '../../store/formats';
import { scriptOf } from '../../store/script';
import { exists } from '../../system/files';
import { packageFile } from '../../system/paths';
import { parseWorkload } from '../../workload/parse';
import { checkoutAt, confirmSaved, pickCheckout, requireTrustedCheckout } from '../checkouts';
import { plainLabel, plainText } from '../log';
import type { Runner } from '../running/runner';
import { editorServices } from '../running/services';
import type { RunList } from '../runs/run-list';
import { configuredHome, configuredHomeFolder, configuredOptions, setting } from '../settings';

export interface Runs {
  runner: Runner;
  runList: RunList;
}

export async function handlePageAction(runs: Runs, result: Result, message: PageMessage): Promise<void> {
  const { runner } = runs;
  const comparison =
    'side' in message
      ? result.comparisons.find(({ caseId, side }) => caseId === message.caseId && side === message.side)
      : undefined;
  switch (message.type) {
    case 'copy':
      await vscode.env.clipboard.writeText(FORMATS.text.render(result));
      return void vscode.window.setStatusBarMessage('Patchbench: the report is on the clipboard', 4000);
    case 'export':
      return exportRun(result);
    case 'rerun':
      return rerun(runs, result);
    case 'rerun-mended':
      return startFrom(runs, result, mendedRequest);
    case 'resume':
      return resume(runner, result);
    case 'cancel':
      return cancel(runner, result.id);
    case 'confirm':
      return tell(result.id, 'confirm', quietServices());
    case 'open-script':
      return openScript(scriptFor(result, message));
    case 'add-samples':
      return resume(runner, result, [message]);
    case 'follow':
      return follow(
        runs,
        result,
        comparison,
        comparison?.findings.find(({ code }) => code === message.code)?.next,
      );
    case 'latency-curve':
      return follow(runs, result, comparison, LATENCY_CURVE);
    case 'open-workload':
      return openWorkload(result, message.name, message.line);
    case 'psql':
      return openPsql(result, message);
  }
}

/** At a line, it is the user's file if they have one, since that is what they will mend. */
async function openWorkload({ plan }: Result, wanted: string, line?: number): Promise<void> {
  const file = plan.workloads.find(({ name }) => name === wanted);
  if (!file) return;
  const content = line ? file.text : (parseWorkload(file).reading?.marked ?? file.text);
  const document = await (line && file.path && (await exists(file.path))
    ? vscode.workspace.openTextDocument(file.path)
    : // Unsaved, and without a path, so that it is the user who says where it goes.
      vscode.workspace.openTextDocument({ language: 'sql', content }));
  const row = (line ?? 1) - 1;
  await vscode.window.showTextDocument(document, {
    viewColumn: vscode.ViewColumn.One,
    selection: new vscode.Range(row, 0, row, 0),
  });
}

function scriptFor(result: Result, { caseId, side }: Selection): string {
  const fault = currentFailures(result).find((each) => each.caseId === caseId && each.side === side);
  return fault?.reproducer ?? scriptOf(result, caseId);
}

/** Unsaved, and in the page's column, so that the diff stays in view. */
async function openScript(content: string): Promise<void> {
  const document = await vscode.workspace.openTextDocument({ language: 'sql', content });
  await vscode.window.showTextDocument(document, { viewColumn: vscode.ViewColumn.Two });
}

/** The command line does it, in a terminal that stays open if there is something to read. */
async function openPsql(result: Result, { caseId, side }: Selection): Promise<void> {
  const names = unique([side, ...result.sides.map(({ name }) => name)]);
  const chosen = await vscode.window.showQuickPick(
    names.map((name) => ({ label: plainLabel(name), name })),
    { title: 'Open psql on which side?' },
  );
  const folder = chosen && (await checkoutFor(result));
  if (!folder) return;
  const argv = [
    process.execPath,
    packageFile('dist/cli.js'),
    'psql',
    ...['--case', caseId, '--repo', folder.uri.fsPath],
    ...(setting('sandbox') ? [] : ['--no-sandbox']),
    '--',
    result.id,
    chosen.name,
  ];
  const terminal = vscode.window.createTerminal({
    name: `psql: ${chosen.name}`,
    shellPath: '/bin/sh',
    shellArgs: ['-c', 'trap : INT; "$@" || { echo "Press Enter to close."; read -r _; }', 'sh', ...argv],
    env: { ELECTRON_RUN_AS_NODE: '1', PATCHBENCH_HOME: configuredHomeFolder() },
    isTransient: true,
  });
  terminal.show();
  // The question, as it closes, hands the keyboard back to the page, and can do so later than that.
  await terminal.processId;
  terminal.show();
}

function quietServices(): Telling {
  return editorServices(new AbortController().signal, noop);
}

/** Whichever process conducts it, here or on another machine. */
export async function cancel(runner: Runner, id: string): Promise<void> {
  if (runner.cancel(id)) return;
  await tell(id, 'stop', quietServices());
  void vscode.window.showInformationMessage(
    'Patchbench: the run was told to stop. What it had found is kept.',
  );
}

export async function resume(runner: Runner, result: Result, more?: MorePairs[]): Promise<void> {
  const folder = await checkoutFor(result);
  if (!folder) return;
  await runner.resume(folder, result.id, {
    more,
    repo: folder.uri.fsPath,
    ...raisedTimeout(result.plan, folder),
  });
}

export function rerun(runs: Runs, result: Result): Promise<void> {
  return startFrom(runs, result, repeatRequest);
}

async function startFrom(
  { runner, runList }: Runs,
  result: Result,
  requestOf: (plan: Plan, repo: string) => Request,
): Promise<void> {
  const folder = await checkoutFor(result);
  if (!folder) return;
  const request = requestOf(result.plan, folder.uri.fsPath);
  const conditions = { ...request.conditions, ...raisedTimeout(result.plan, folder) };
  if (!(await confirmSaved(folder, request))) return;
  const onStored = (id: string): void =>
    runList.lendSources(id, request.noise ? undefined : result.plan.sources);
  await runner.start(folder, { ...request, conditions }, { onStored });
}

/** A stored run keeps its own conditions. But the timeout is none, and raising it is how a hung run is mended. */
function raisedTimeout(
  { conditions }: Plan,
  folder: vscode.WorkspaceFolder,
): Pick<Options, 'timeoutSeconds'> {
  const timeoutSeconds = valueOrDefault(configuredOptions(folder.uri), 'timeoutSeconds');
  return timeoutSeconds > valueOrDefault(conditions, 'timeoutSeconds') ? { timeoutSeconds } : {};
}

export async function exportRun(result: Result): Promise<void> {
  const items = Object.entries(FORMATS)
    .filter(([name]) => name !== 'recipe' || result.kind !== 'bisection')
    .filter(([name]) => name !== 'series' || lastFact(result, 'series'))
    .map(([label, format]) => ({ label, description: format.purpose, format }));
  const format = (await vscode.window.showQuickPick(items, { title: 'Export the run as' }))?.format;
  if (!format) return;
  // Before the name is asked for, since it may be refused.
  const whole = format === FORMATS.json ? await withConfirmations(configuredHome(), result) : result;
  const content = await format.render(whole);
  // Not in the checkout, where it would become part of the working tree.
  const target = await vscode.window.showSaveDialog({
    title: 'Export the run to',
    defaultUri: vscode.Uri.file(path.join(homedir(), `${result.id}.${format.extension}`)),
  });
  if (!target) return;
  await vscode.workspace.fs.writeFile(target, Buffer.from(content)).then(undefined, (error: unknown) => {
    throw new InputError(
      `The run cannot be exported to ${target.fsPath}. Choose another place. ${messageOf(error)}`,
    );
  });
  void vscode.window
    .showInformationMessage(plainText(`Run ${result.id} is exported to ${target.fsPath}.`), 'Open')
    .then((choice) => choice && vscode.window.showTextDocument(target));
}

async function follow(runs: Runs, result: Result, comparison?: Comparison, next?: NextRun): Promise<void> {
  if (!comparison || !next) return;
  if (next.addPairs) {
    return resume(runs.runner, result, [{ caseId: comparison.caseId, count: next.addPairs }]);
  }
  return startFrom(runs, result, (plan, repo) => followUpRequest(plan, repo, comparison, next));
}

/** A run from another checkout may be someone else's, so the user is asked before its code is run. */
async function checkoutFor({ plan }: Result): Promise<vscode.WorkspaceFolder | undefined> {
  requireTrustedCheckout();
  const own = checkoutAt(plan.repo);
  if (own) return own;
  const detail = 'Going on builds its patches and runs them, and its SQL, on this machine.';
  const agreed = await vscode.window.showWarningMessage(
    'This run was not made from this workspace.',
    { modal: true, detail },
    'Run It',
  );
  return agreed && pickCheckout();
}

import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { isEqual, omit, pick } from 'es-toolkit';
import * as vscode from 'vscode';
import { InputError } from '../../model/errors';
import { OPTION_LIST, type Options } from '../../model/options';
import type { Request } from '../../model/request';
import { readRecipe } from '../../store/exchange';
import { workloadTemplate } from '../../workload/catalogue';
import { checkouts, confirmSaved, pickCheckout } from '../checkouts';
import type { Commands } from '../entry-points';
import { UnfitBase } from '../running/planning';
import type { Runner } from '../running/runner';
import { checkSettings, configuredOptions } from '../settings';
import { completeBisection } from './bisect-questions';
import { askCommitfestEntry, askForAnotherBase, completeRequest } from './questions';
import type { Searcher } from './workload-question';

const [LAST_REQUEST, LAST_SETTINGS] = ['lastRequest', 'lastSettings'];

/** How much a command asks: all three questions, or for a base if the usual one will not do. */
type Asking = 'options' | 'base if needed';

/** The commands that start a run. */
export function benchmarkCommands(runner: Runner, memory: vscode.Memento): Commands {
  async function start(near: vscode.Uri | undefined, given: Partial<Request>, asks?: Asking): Promise<void> {
    const folder = await pickCheckout(near);
    if (!folder || !(await confirmSaved(folder, given))) return;
    await checkSettings(folder.uri);
    const settings = configuredOptions(folder.uri);
    const draft: Request = {
      repo: folder.uri.fsPath,
      conditions: given.recipe ? pick(settings, ['timeoutSeconds']) : settings,
      ...given,
    };
    const remember = (request: Request): Promise<unknown> =>
      Promise.all([memory.update(LAST_REQUEST, request), memory.update(LAST_SETTINGS, settings)]);
    const run = async (request?: Request): Promise<void> =>
      request && runner.start(folder, request, { onPlanned: () => remember(request) });
    const search: Searcher = (plan, controller) =>
      runner.search(folder, plan, controller).catch(async (error: unknown) => {
        // It is what the user will mend, and then rerun.
        await remember({ ...draft, base: plan.sources?.base });
        throw error;
      });
    if (asks === 'options') return run(await completeRequest(draft, search));
    await run(draft).catch(async (error: unknown) => {
      if (!asks || !(error instanceof UnfitBase)) throw error;
      await run(await askForAnotherBase(draft, error.message));
    });
  }
  const activeUri = (): vscode.Uri | undefined => vscode.window.activeTextEditor?.document.uri;

  async function benchmarkFiles(asks: Asking, clicked?: vscode.Uri, selected?: unknown): Promise<void> {
    // The Explorer passes its selection as a second argument, and the title button something else.
    const given =
      Array.isArray(selected) && selected.length > 0 ? (selected as vscode.Uri[]) : clicked && [clicked];
    const files =
      given ??
      (await vscode.window.showOpenDialog({ title: 'Patches, an archive or a mail', canSelectMany: true }));
    // The order of a selection is that of the clicks.
    const patches = files
      ?.map(({ fsPath }) => fsPath)
      .sort((a, b) => a.localeCompare(b, 'en', { numeric: true }));
    if (patches) await start(undefined, { patches }, asks);
  }

  function benchmarkActive(asks: Asking): Promise<void> {
    const uri = activeUri();
    return uri?.scheme === 'file' && /\.(patch|diff)$/i.test(uri.path)
      ? benchmarkFiles(asks, uri)
      : start(uri, {}, asks);
  }

  return {
    benchmark: () => benchmarkActive('base if needed'),
    benchmarkPatchFile: (clicked?: vscode.Uri, selected?: unknown) =>
      benchmarkFiles('base if needed', clicked, selected),
    benchmarkWithOptions: (clicked?: unknown, selected?: unknown) =>
      clicked instanceof vscode.Uri
        ? benchmarkFiles('options', clicked, selected)
        : benchmarkActive('options'),
    async reviewCommitfest() {
      const folder = await pickCheckout(activeUri());
      const commitfest = folder && (await askCommitfestEntry());
      if (commitfest) await start(folder.uri, { commitfest });
    },
    async benchmarkWorkloads(near: vscode.Uri, workloads: string[]) {
      if (near.scheme !== 'untitled') return start(near, { workloads });
      const saved = await vscode.workspace.save(near);
      if (saved) await start(saved, { workloads: [saved.fsPath] });
    },
    benchmarkFunction: (near: vscode.Uri, focus: string) => start(near, { focus }),
    async bisect() {
      const folder = await pickCheckout(activeUri());
      const request =
        folder &&
        (await completeBisection({ repo: folder.uri.fsPath, conditions: configuredOptions(folder.uri) }));
      if (request) await start(folder.uri, request);
    },
    comparePlans() {
      const uri = activeUri();
      const file = uri?.scheme === 'file' ? uri.fsPath : '';
      if (/\.(patch|diff)$/i.test(file)) return start(undefined, { plans: true, patches: [file] });
      // A test of the tree's is likelier to be open for the patch than as a workload.
      const isWorkload = file.endsWith('.sql') && !/\/(src|contrib)\/.*\/sql\//.test(file);
      return start(uri, { plans: true, workloads: isWorkload ? [file] : undefined });
    },
    runExample: () => start(undefined, { example: true }),
    async runRecipe(clicked?: vscode.Uri) {
      const file =
        clicked ??
        (await vscode.window.showOpenDialog({ title: 'A recipe', filters: { Recipes: ['json'] } }))?.[0];
      const folder = file && (await pickCheckout());
      if (!folder || !(await confirmSaved(folder, {}, file.fsPath))) return;
      await start(folder.uri, { recipe: await readRecipe(file.fsPath) });
    },
    rerunLast() {
      const request = memory.get<Request>(LAST_REQUEST);
      if (!request) {
        throw new InputError(
          'Nothing has been run in this workspace yet. Start with "Benchmark This Patch".',
        );
      }
      const root = vscode.Uri.file(request.repo);
      const [then, now] = [memory.get<Options>(LAST_SETTINGS, {}), configuredOptions(root)];
      // A setting that was changed since then wins over the answers. A recipe keeps its own conditions.
      const changed = OPTION_LIST.map(({ name }) => name).filter(
        (name) => !isEqual(then[name], now[name]) && (!request.recipe || name === 'timeoutSeconds'),
      );
      const conditions = { ...omit(request.conditions, changed), ...pick(now, changed) };
      return start(root, { ...request, conditions });
    },
    async newWorkload(near?: vscode.Uri, functionName = 'my_function') {
      // Unsaved, so that the checkout changes only if the user says so.
      const root = (near && vscode.workspace.getWorkspaceFolder(near)) ?? checkouts()[0];
      const isTaken = (file: string): boolean =>
        existsSync(file) || vscode.workspace.textDocuments.some(({ uri }) => uri.fsPath === file);
      const fileOf = (number: number): string =>
        path.join(root?.uri.fsPath ?? homedir(), `${functionName}${number > 1 ? `_${number}` : ''}.sql`);
      let number = 1;
      while (isTaken(fileOf(number))) number++;
      const editor = await vscode.window.showTextDocument(
        vscode.Uri.file(fileOf(number)).with({ scheme: 'untitled' }),
      );
      await editor.edit((edit) => edit.insert(new vscode.Position(0, 0), workloadTemplate(functionName)));
    },
  };
}

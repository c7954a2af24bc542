import * as vscode from 'vscode';
import { InputError } from '../../model/errors';
import { plural } from '../../model/format';
import type { Result } from '../../model/result';
import { importRun, readRunFile } from '../../store/exchange';
import { deleteRun } from '../../store/store';
import { checkouts, requireTrust } from '../checkouts';
import type { Commands } from '../entry-points';
import type { Panel, Selection } from '../page/panel';
import { showDiff, storedUri } from '../page/stored-files';
import type { Runner } from '../running/runner';
import type { RunList } from '../runs/run-list';
import { describeRun } from '../runs/runs-view';
import { configuredHome } from '../settings';
import { cancel, exportRun, rerun, resume } from './run-actions';

/** From the Runs view. From the palette there is none, and the user is asked. */
type Target = { runId: string } | undefined;

export function storedRunCommands(runList: RunList, runner: Runner, panel: Panel): Commands {
  async function pickRun(title: string, except?: string): Promise<string | undefined> {
    await runList.refresh();
    const items = (await runList.list()).flatMap((each) =>
      'run' in each && each.id !== except ? { ...describeRun(each.run), detail: each.id } : [],
    );
    if (items.length === 0) {
      throw new InputError(
        `There is no ${except ? 'other ' : ''}run yet. Start one with "Benchmark This Patch".`,
      );
    }
    return (await vscode.window.showQuickPick(items, { title, matchOnDetail: true }))?.detail;
  }
  const withRun =
    (title: string, action: (result: Result) => Promise<void>) =>
    async (target: Target): Promise<void> => {
      const id = target?.runId ?? (await pickRun(title));
      if (id) await action(await runList.read(id));
    };

  return {
    async openRun(target: Target, selection?: Selection) {
      const id = target?.runId ?? (await pickRun('Open a run'));
      if (id) await panel.show(id, Array.isArray(selection) ? undefined : selection);
    },
    async openDiff(id: string, sideName: string, file: string) {
      const side = (await runList.read(id)).plan.sides.find(({ name }) => name === sideName);
      if (side) await showDiff(id, side, file);
    },
    resume: withRun('Resume a run', (result) => resume(runner, result)),
    rerun: withRun('Repeat a run', (result) => rerun(runner, result)),
    exportRun: withRun('Export a run', exportRun),
    cancel: (target: Target) => cancel(runner, target?.runId),
    async compareRuns(target: Target, selected?: Target[]) {
      const first = target?.runId ?? (await pickRun('Compare which run?'));
      const second =
        first &&
        (selected?.find((each) => each?.runId !== first)?.runId ?? (await pickRun('Compare it with', first)));
      if (!second) return;
      const uri = storedUri('Two runs compared.md', { kind: 'comparison', runId: first, otherId: second });
      await vscode.commands.executeCommand('markdown.showPreview', uri);
    },
    async importRun() {
      requireTrust();
      const dialog = { title: 'A run exported as JSON', filters: { Runs: ['json'] } };
      const [file] = (await vscode.window.showOpenDialog(dialog)) ?? [];
      if (!file) return;
      const run = await readRunFile(file.fsPath);
      const { id } = await importRun(configuredHome(), run, checkouts()[0]?.uri.fsPath);
      await panel.show(id);
      if ((await runList.list()).length < 2) return;
      void vscode.window
        .showInformationMessage(`Run ${id} is imported.`, 'Compare with One of Mine')
        .then((choice) => choice && vscode.commands.executeCommand('patchbench.compareRuns', { runId: id }));
    },
    async deleteRun(target: Target, selected?: Target[]) {
      const ids = (selected ?? [target ?? { runId: await pickRun('Delete a run') }]).flatMap(
        (each) => each?.runId ?? [],
      );
      const question = `Delete ${plural(ids.length, 'run')} for good?`;
      const options = { modal: true, detail: ids.join('\n') };
      if (ids.length === 0 || !(await vscode.window.showWarningMessage(question, options, 'Delete'))) return;
      for (const id of ids) await deleteRun(configuredHome(), id);
      await runList.refresh();
    },
  };
}

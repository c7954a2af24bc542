import * as vscode from 'vscode';
import { InputError } from '../../model/errors';
import { plural } from '../../model/format';
import type { Selection } from '../../model/messages';
import type { Result } from '../../model/result';
import { importRun, readRunFile } from '../../store/exchange';
import { deleteRun } from '../../store/store';
import { checkoutAt, checkouts, requireTrust } from '../checkouts';
import type { Commands } from '../entry-points';
import type { Panel } from '../page/panel';
import { storedUri } from '../page/stored-files';
import type { Runner } from '../running/runner';
import { runningIn, type ListedRun, type RunList, type RunSummary } from '../runs/run-list';
import { describeRun } from '../runs/runs-view';
import { configuredHome } from '../settings';
import { cancel, exportRun, rerun, resume } from './run-actions';

/** From the Runs view. From the palette there is none, and the user is asked. */
type Target = { runId: string } | undefined;

/** The runs that a command can take. */
interface Kind {
  word: string;
  fits: (run: RunSummary) => boolean;
}
const ANY: Kind = { word: 'run yet', fits: () => true };
const UNFINISHED: Kind = {
  word: 'interrupted or failed run',
  fits: ({ status }) => status === 'interrupted' || status === 'failed',
};
const RUNNING: Kind = { word: 'run going on', fits: ({ status }) => status === 'running' };
const otherThan = (first: string): Kind => ({ word: 'other run yet', fits: ({ id }) => id !== first });

export function storedRunCommands(runList: RunList, runner: Runner, panel: Panel): Commands {
  async function pickRun(title: string, { word, fits }: Kind = ANY): Promise<string | undefined> {
    await runList.refresh();
    const items = (await runList.list()).flatMap((each) =>
      'run' in each && fits(each.run) ? { ...describeRun(each.run), detail: each.id } : [],
    );
    if (items.length === 0) {
      throw new InputError(`There is no ${word}. Start one with "Benchmark This Patch".`);
    }
    // A page that is loading takes the focus.
    const options = { title, matchOnDetail: true, ignoreFocusOut: true };
    return (await vscode.window.showQuickPick(items, options))?.detail;
  }
  const withRun =
    (title: string, action: (result: Result) => Promise<void>, kind?: Kind) =>
    async (target: Target): Promise<void> => {
      const id = target?.runId ?? (await pickRun(title, kind));
      if (id) await action(await runList.read(id));
    };

  return {
    async openRun(target: Target, selection?: Selection) {
      const id = target?.runId ?? (await pickRun('Open a run'));
      if (id) await panel.show(id, Array.isArray(selection) ? undefined : selection);
    },
    openDiff: (id: string, side: string, path: string) => panel.show(id, { side }, { path }),
    resume: withRun('Resume a run', (result) => resume(runner, result), UNFINISHED),
    rerun: withRun('Repeat a run', (result) => rerun({ runner, runList }, result)),
    exportRun: withRun('Export a run', exportRun),
    async cancel(target: Target) {
      if (target) return cancel(runner, target.runId);
      if (runner.cancel()) return;
      await runList.refresh();
      const [first, second] = runningIn(await runList.list());
      if (!first) return void vscode.window.showInformationMessage('Patchbench: nothing is running.');
      const id = !second && checkoutAt(first.plan.repo) ? first.id : await pickRun('Cancel a run', RUNNING);
      if (id) await cancel(runner, id);
    },
    async compareRuns(target: Target, selected?: Target[]) {
      const first = target?.runId ?? (await pickRun('Compare which run?'));
      const second =
        first &&
        (selected?.find((each) => each?.runId !== first)?.runId ??
          (await pickRun('Compare it with', otherThan(first))));
      if (!second) return;
      // Some versions of VS Code tell previews apart by their path alone.
      const uri = storedUri(`${first}/${second}/Two runs compared.md`, {
        kind: 'comparison',
        runId: first,
        otherId: second,
      });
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
      const options = { modal: true, detail: [...ids, ...dependents(await runList.list(), ids)].join('\n') };
      if (ids.length === 0 || !(await vscode.window.showWarningMessage(question, options, 'Delete'))) return;
      for (const id of ids) await deleteRun(configuredHome(), id);
      await runList.refresh();
    },
  };
}

/** A sentence for each bisection that stays, and that would lose the run of a culprit. */
function dependents(listed: ListedRun[], ids: string[]): string[] {
  return listed.flatMap((each) =>
    'run' in each && each.run.kind === 'bisection' && !ids.includes(each.id)
      ? each.run.culprits
          .filter(({ runId }) => ids.includes(runId))
          .map(
            ({ commit }) =>
              `The bisection ${each.id} will lose the diff and the samples of ${commit.slice(0, 10)}.`,
          )
      : [],
  );
}

import * as vscode from 'vscode';
import type { Comparison } from '../../model/result';
import { caseLabel } from '../../report/cases';
import type { RunList } from '../runs/run-list';
import { originOf } from './stored-files';

/** Marks the changed lines of measured files as run or not. A diff shows no CodeLens by default. */
export interface ReachMarks extends vscode.Disposable {
  /** Whose counts to show, where a run has several cases. */
  choose(runId: string, caseId: string): void;
}

export function markReach(runList: RunList): ReachMarks {
  const style = (colour: string): vscode.TextEditorDecorationType => {
    const color = new vscode.ThemeColor(colour);
    return vscode.window.createTextEditorDecorationType({
      isWholeLine: true,
      borderColor: color,
      borderStyle: 'solid',
      borderWidth: '0 0 0 3px',
      overviewRulerColor: color,
      after: { color, margin: '0 0 0 1.5em' },
    });
  };
  const [ran, missed] = [style('charts.green'), style('editorWarning.foreground')];
  const chosen = new Map<string, string>();

  async function comparisonFor(
    uri: vscode.Uri,
  ): Promise<{ comparison: Comparison; label: string } | undefined> {
    const origin = originOf(uri);
    if (origin?.kind !== 'new') return undefined;
    const listed = (await runList.list()).find(({ id }) => id === origin.runId);
    if (!listed || !('run' in listed)) return undefined;
    const ofSide = listed.run.comparisons.filter(({ side }) => side === origin.side);
    const comparison = ofSide.find(({ caseId }) => caseId === chosen.get(origin.runId)) ?? ofSide[0];
    return comparison && { comparison, label: caseLabel(listed.run.plan, comparison) };
  }

  async function decorate(editor: vscode.TextEditor): Promise<void> {
    const found = await comparisonFor(editor.document.uri);
    if (!found) return;
    const counts = found.comparison.hunks
      .filter(({ path }) => `/${path}` === editor.document.uri.path)
      .flatMap((hunk) => Object.entries(hunk.counts))
      .filter(([line]) => Number(line) >= 1 && Number(line) <= editor.document.lineCount);
    const decoration = ([line, count]: [string, number]): vscode.DecorationOptions => ({
      range: editor.document.lineAt(Number(line) - 1).range,
      hoverMessage: new vscode.MarkdownString().appendText(
        `${count === 0 ? 'Never ran' : count === 1 ? 'Ran once' : `Ran ${count} times`} in ${found.label}`,
      ),
      renderOptions: { after: { contentText: count === 0 ? '✗ never ran' : `✓ ${count}×` } },
    });
    editor.setDecorations(ran, counts.filter(([, count]) => count > 0).map(decoration));
    editor.setDecorations(missed, counts.filter(([, count]) => count === 0).map(decoration));
  }

  const update = (): void => vscode.window.visibleTextEditors.forEach((editor) => void decorate(editor));
  const all = vscode.Disposable.from(
    ran,
    missed,
    vscode.window.onDidChangeVisibleTextEditors(update),
    runList.onDidChange(update),
  );
  update();
  return {
    choose(runId, caseId) {
      chosen.set(runId, caseId);
      update();
    },
    dispose: () => void all.dispose(),
  };
}

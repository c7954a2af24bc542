import path from 'node:path';
import * as vscode from 'vscode';
import type { Change, Hunk, Side } from '../../model/plan';
import { readStoredFile } from '../../store/store';
import { configuredHome } from '../settings';
import { storedUri } from './stored-files';

/** Opens a changed file at `line`; by default the first change to code. */
export async function showDiff(runId: string, side: Side, file?: string, line?: number): Promise<void> {
  const change =
    side.changes.find((each) => each.path === file) ?? side.changes.find(firstCode) ?? side.changes[0];
  if (!change) return;
  const where = { runId, side: side.name };
  const options = { viewColumn: vscode.ViewColumn.One, preserveFocus: line === undefined, preview: true };

  if (!(await readStoredFile(configuredHome(), runId, change.newBlob ?? change.oldBlob ?? ''))) {
    // A run imported without its base has only the diff.
    await vscode.window.showTextDocument(storedUri(`${side.name}.diff`, { kind: 'diff', ...where }), options);
    return;
  }
  const row = Math.max(0, (line ?? (firstCode(change) ?? change.hunks[0])?.newStart ?? 1) - 1);
  await vscode.commands.executeCommand(
    'vscode.diff',
    storedUri(change.oldPath, { kind: 'old', ...where, blob: change.oldBlob }),
    storedUri(change.path, { kind: 'new', ...where, blob: change.newBlob }),
    `${path.basename(change.path)} (base ↔ ${side.name})`,
    { ...options, selection: new vscode.Range(row, 0, row, 0) },
  );
}

function firstCode({ hunks }: Change): Hunk | undefined {
  return hunks.find(({ kind }) => kind === 'body');
}

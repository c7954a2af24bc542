import path from 'node:path';
import * as vscode from 'vscode';
import { analyse } from '../../analysis/analyse';
import type { Change, Hunk, Side } from '../../model/plan';
import { compareRuns } from '../../report/compare-runs';
import { readRun } from '../../store/journal';
import { readStoredFile } from '../../store/store';
import { SCHEME, type App } from '../entry-points';
import { configuredHome } from '../settings';

/** What one of our read-only documents shows. */
export type Origin =
  /** A file that the side adds or removes has no blob on the other. */
  | { kind: 'old' | 'new'; runId: string; side: string; blob?: string }
  | { kind: 'diff'; runId: string; side: string }
  | { kind: 'comparison'; runId: string; otherId: string };

export function storedUri(name: string, origin: Origin): vscode.Uri {
  return vscode.Uri.from({ scheme: SCHEME, path: `/${name}`, query: JSON.stringify(origin) });
}

export function originOf(uri: vscode.Uri): Origin | undefined {
  return uri.scheme === SCHEME && uri.query ? (JSON.parse(uri.query) as Origin) : undefined;
}

/**
 * Serves documents from the stored runs, so they are what was measured, whatever became of the checkout.
 * It is a file system because VS Code reopens those after a reload, and virtual documents not.
 */
export const storedFiles: App['files'] = {
  readFile,
  stat: async (uri) => ({
    type: vscode.FileType.File,
    ctime: 0,
    mtime: 0,
    size: (await readFile(uri)).length,
  }),
};

async function readFile(uri: vscode.Uri): Promise<Uint8Array> {
  const origin = originOf(uri);
  const content = origin && (await contentOf(origin));
  if (content === undefined) throw vscode.FileSystemError.FileNotFound(uri);
  return Buffer.from(content);
}

async function contentOf(origin: Origin): Promise<Buffer | string | undefined> {
  const home = configuredHome();
  switch (origin.kind) {
    case 'old':
    case 'new':
      return origin.blob ? readStoredFile(home, origin.runId, origin.blob) : '';
    case 'diff':
      return (await readRun(home, origin.runId)).plan.sides.find(({ name }) => name === origin.side)?.diff;
    case 'comparison':
      return compareRuns(
        analyse(await readRun(home, origin.runId)),
        analyse(await readRun(home, origin.otherId)),
      );
  }
}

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

import path from 'node:path';
import * as vscode from 'vscode';
import type { Change, Side } from '../model/plan';
import { readRun, readStoredFile } from '../run/store';
import { SCHEME, type App } from './entry-points';
import { configuredHome } from './settings';

/** What one of our read-only documents shows. */
export interface Origin {
  runId: string;
  side: string;
  /** `whole` is the side's diff as text. */
  version: 'old' | 'new' | 'whole';
  blob?: string;
  /** Instead of all the above. */
  text?: string;
}

export function originOf(uri: vscode.Uri): Origin | undefined {
  return uri.scheme === SCHEME && uri.query ? (JSON.parse(uri.query) as Origin) : undefined;
}

async function contentOf(uri: vscode.Uri): Promise<Uint8Array> {
  const { runId = '', side, version, blob, text } = originOf(uri) ?? {};
  if (text !== undefined) return Buffer.from(text);
  if (version === 'whole') {
    const { plan } = await readRun(configuredHome(), runId);
    return Buffer.from(plan.sides.find(({ name }) => name === side)?.diff ?? '');
  }
  // A file that the side adds or removes is empty on the other.
  const content = blob ? await readStoredFile(configuredHome(), runId, blob) : version && Buffer.alloc(0);
  if (!content) throw vscode.FileSystemError.FileNotFound(uri);
  return content;
}

/**
 * Serves files from the stored run, so they are what was measured, whatever became of the checkout.
 * It is a file system because VS Code reopens those after a reload, and virtual documents not.
 */
export const storedFiles: App['files'] = {
  readFile: contentOf,
  stat: async (uri) => ({
    type: vscode.FileType.File,
    ctime: 0,
    mtime: 0,
    size: (await contentOf(uri)).length,
  }),
};

/** Shows Markdown without making a file of it. */
export async function showReport(title: string, markdown: string): Promise<void> {
  const uri = vscode.Uri.from({
    scheme: SCHEME,
    path: `/${title}.md`,
    query: JSON.stringify({ text: markdown }),
  });
  await vscode.commands.executeCommand('markdown.showPreview', uri);
}

/** Opens a changed file at `line`; by default the first change to code. */
export async function showDiff(runId: string, side: Side, file?: string, line?: number): Promise<void> {
  const hasCode = ({ hunks }: Change): boolean => hunks.some(({ kind }) => kind === 'body');
  const change =
    side.changes.find((each) => each.path === file) ?? side.changes.find(hasCode) ?? side.changes[0];
  if (!change) return;
  const uriOf = (name: string, version: Origin['version'], blob?: string): vscode.Uri =>
    vscode.Uri.from({
      scheme: SCHEME,
      path: `/${name}`,
      query: JSON.stringify({ runId, side: side.name, version, blob } satisfies Origin),
    });
  const options = { viewColumn: vscode.ViewColumn.One, preserveFocus: line === undefined, preview: true };

  if (!(await readStoredFile(configuredHome(), runId, change.newBlob ?? change.oldBlob ?? ''))) {
    // A run imported without its base has only the diff.
    await vscode.window.showTextDocument(uriOf(`${side.name}.diff`, 'whole'), options);
    return;
  }
  const row = Math.max(
    0,
    (line ?? (change.hunks.find(({ kind }) => kind === 'body') ?? change.hunks[0])?.newStart ?? 1) - 1,
  );
  await vscode.commands.executeCommand(
    'vscode.diff',
    uriOf(change.oldPath, 'old', change.oldBlob),
    uriOf(change.path, 'new', change.newBlob),
    `${path.basename(change.path)} (base ↔ ${side.name})`,
    { ...options, selection: new vscode.Range(row, 0, row, 0) },
  );
}

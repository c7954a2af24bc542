import { existsSync, realpathSync } from 'node:fs';
import path from 'node:path';
import { isString } from 'es-toolkit';
import * as vscode from 'vscode';
import { InputError } from '../model/errors';
import type { Request } from '../model/request';

/** The workspace's folders that are PostgreSQL trees. */
export function checkouts(): vscode.WorkspaceFolder[] {
  return (vscode.workspace.workspaceFolders ?? []).filter(({ uri }) =>
    existsSync(path.join(uri.fsPath, 'src/include/postgres.h')),
  );
}

export function checkoutOf(uri: vscode.Uri | undefined): vscode.WorkspaceFolder | undefined {
  const folder = uri && vscode.workspace.getWorkspaceFolder(uri);
  return checkouts().find(({ index }) => index === folder?.index);
}

/** `root` is as git gives it, with links resolved. */
export function checkoutAt(root: string): vscode.WorkspaceFolder | undefined {
  return checkouts().find(({ uri }) => realpathSync(uri.fsPath) === root);
}

/** The checkout that holds `near`, or the only one, or the user's choice. Nothing if the user backs out. */
export async function pickCheckout(near?: vscode.Uri): Promise<vscode.WorkspaceFolder | undefined> {
  requireTrustedCheckout();
  const all = checkouts();
  const obvious = checkoutOf(near) ?? (all.length === 1 ? all[0] : undefined);
  if (obvious) return obvious;
  const items = all.map((folder) => ({ label: folder.name, description: folder.uri.fsPath, folder }));
  return (await vscode.window.showQuickPick(items, { title: 'Patchbench: which checkout?' }))?.folder;
}

/** In that order, so that nobody is asked to trust a folder for nothing. */
export function requireTrustedCheckout(): void {
  if (checkouts().length === 0) {
    throw new InputError('This workspace has no PostgreSQL checkout. Open one, or add it as a folder.');
  }
  requireTrust();
}

export function requireTrust(): void {
  if (vscode.workspace.isTrusted) return;
  throw new InputError(
    'Benchmarking builds and runs the code in this workspace. Trust it first, with "Workspaces: Manage Workspace Trust".',
  );
}

/** The working tree, patches and workloads are read from disk. False if the user backs out. */
export async function confirmSaved(
  folder: vscode.WorkspaceFolder,
  request: Partial<Request>,
  recipeFile?: string,
): Promise<boolean> {
  if (request.commitfest) return true;
  const readsWorkingTree =
    !request.patches?.length && !request.example && !request.recipe && !recipeFile && !request.rev;
  const named = [
    request.patches,
    request.commonPatches,
    request.workloads?.filter(isString),
    recipeFile,
  ].flat();
  const isRead = (uri: vscode.Uri): boolean =>
    uri.scheme === 'file' &&
    (named.includes(uri.fsPath) || (readsWorkingTree && checkoutOf(uri)?.index === folder.index));
  const unsaved = vscode.workspace.textDocuments.filter(({ isDirty, uri }) => isDirty && isRead(uri));
  if (unsaved.length === 0) return true;
  const detail = unsaved.map(({ uri }) => vscode.workspace.asRelativePath(uri)).join('\n');
  const choice = await vscode.window.showWarningMessage(
    'Only saved changes can be measured.',
    { modal: true, detail },
    'Save and Benchmark',
    'Benchmark as Saved',
  );
  if (choice !== 'Save and Benchmark') return choice !== undefined;
  return (await Promise.all(unsaved.map((document) => document.save()))).every(Boolean);
}

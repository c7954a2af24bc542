import * as vscode from 'vscode';
import { guarded } from '../log';

/** Keyed by the command's id, less its "patchbench." */
export type Commands = Record<string, (...args: never[]) => unknown>;

export function registerCommands(commands: Commands): vscode.Disposable[] {
  return Object.entries(commands).map(([name, action]) =>
    vscode.commands.registerCommand(`patchbench.${name}`, guarded(action)),
  );
}

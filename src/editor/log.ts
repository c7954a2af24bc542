import * as vscode from 'vscode';
import { messageOf } from '../model/errors';

let channel: vscode.LogOutputChannel | undefined;

export function log(): vscode.LogOutputChannel {
  return (channel ??= vscode.window.createOutputChannel('Patchbench', { log: true }));
}

/** Notifications turn [text](target) into a link, and a link can run a command. */
export function plainText(text: string): string {
  return text.replaceAll('](', ']\u200b(');
}

/** Labels turn $(name) into an icon. */
export function plainLabel(text: string): string {
  return text.replaceAll('$(', '$\u200b(');
}

export function showError(error: unknown): void {
  log().error(error instanceof Error ? (error.stack ?? error.message) : String(error));
  void vscode.window
    .showErrorMessage(plainText(`Patchbench: ${messageOf(error)}`), 'Show Log')
    .then((choice) => choice && log().show());
}

/** Whatever an action throws is shown, once. */
export function guarded<A extends unknown[]>(action: (...args: A) => unknown): (...args: A) => Promise<void> {
  return async (...args) => {
    try {
      await action(...args);
    } catch (error) {
      showError(error);
    }
  };
}

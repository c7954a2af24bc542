import type * as vscode from 'vscode';
import type { createApp } from './editor/app';
import { registerEntryPoints, type App } from './editor/entry-points';

let app: App | undefined;

export function activate(context: vscode.ExtensionContext): void {
  registerEntryPoints(context, () => {
    // eslint-disable-next-line @typescript-eslint/no-require-imports -- only the host's require() can resolve "vscode"
    const bundle = require(context.asAbsolutePath('dist/app.js')) as { createApp: typeof createApp };
    return (app = bundle.createApp(context));
  });
}

export async function deactivate(): Promise<void> {
  await app?.stop();
}

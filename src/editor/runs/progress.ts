/** Where each live run is, whichever process conducts it. */
import * as vscode from 'vscode';
import { readProgress } from '../../store/following';
import type { Runner } from '../running/runner';
import { configuredHome } from '../settings';
import { runningIn, type RunList } from './run-list';

export interface Progress extends vscode.Disposable {
  /** By the run's id, which is empty for a search. This window's come first. */
  lines(): Map<string, string>;
  onDidChange: vscode.Event<void>;
}

const POLL_MS = 2000;

export function watchProgress(runList: RunList, runner: Runner): Progress {
  const changed = new vscode.EventEmitter<void>();
  const [own, others] = [new Map<string, string>(), new Map<string, string>()];
  let timer: NodeJS.Timeout | undefined;

  function note(lines: Map<string, string>, id: string, text?: string): void {
    if (lines.get(id) === (text || undefined)) return;
    if (text) lines.set(id, text);
    else lines.delete(id);
    changed.fire();
  }

  async function poll(): Promise<void> {
    const ids = runningIn(await runList.list()).flatMap(({ id }) => (own.has(id) ? [] : id));
    for (const id of others.keys()) if (!ids.includes(id)) note(others, id);
    for (const id of ids) note(others, id, await readProgress(configuredHome(), id));
    clearTimeout(timer);
    if (ids.length > 0) timer = setTimeout(() => void poll(), POLL_MS);
  }

  const all = vscode.Disposable.from(
    changed,
    runner.onDidProgress(({ id, text }) => note(own, id, text)),
    runList.onDidChange(() => poll()),
    new vscode.Disposable(() => clearTimeout(timer)),
  );
  return {
    lines: () => new Map([...own, ...others, ...own]),
    onDidChange: changed.event,
    dispose: () => void all.dispose(),
  };
}

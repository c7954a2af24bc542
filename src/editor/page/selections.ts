/** The one run, case and side that the page, its title, the diff, its counts and the lenses all derive from. */
import * as vscode from 'vscode';
import type { Selection } from '../../model/messages';
import type { Result } from '../../model/result';
import { worstSelection } from '../../report/failed-cases';

type Summary = Pick<Result, 'id' | 'plan' | 'comparisons' | 'facts' | 'failures'>;

export interface Selections extends vscode.Disposable {
  /** The run that the page shows. */
  shownId: string | undefined;
  /** What was chosen in this run, or else its worst case. */
  of(run: Summary): Selection;
  /** What is left out stays as it was. */
  choose(run: Summary, choice: Partial<Selection>): void;
  onDidChange: vscode.Event<void>;
}

const KEY = 'selections';
const MOST_RUNS = 100;

export function openSelections(memory: vscode.Memento): Selections {
  const chosen = new Map(memory.get<[string, Selection][]>(KEY));
  const changed = new vscode.EventEmitter<void>();
  let shownId: string | undefined;

  const of = (run: Summary): Selection => chosen.get(run.id) ?? worstSelection(run);
  return {
    get shownId(): string | undefined {
      return shownId;
    },
    set shownId(id) {
      shownId = id;
      changed.fire();
    },
    of,
    choose(run, choice) {
      const selection = { ...of(run), ...choice };
      chosen.delete(run.id);
      chosen.set(run.id, selection);
      void memory.update(KEY, [...chosen].slice(-MOST_RUNS));
      changed.fire();
    },
    onDidChange: changed.event,
    dispose: () => changed.dispose(),
  };
}

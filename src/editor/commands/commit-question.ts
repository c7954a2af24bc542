import type * as vscode from 'vscode';
import { gitIn } from '../../git/repository';
import { findCommit, type Commit } from '../../git/revisions';
import { plainLabel, showError } from '../log';
import { answerOf, createPick, type Answer, type Heading } from './steps';

export type CommitItem = vscode.QuickPickItem & { revision?: string };

export function commitItem({ commit, subject }: Pick<Commit, 'commit' | 'subject'>): CommitItem {
  return { label: plainLabel(`${commit.slice(0, 10)} ${subject}`), revision: commit };
}

/** One of the listed commits, or any revision that is typed. */
export async function askCommit<T>(
  repo: string,
  heading: Heading,
  listing: Promise<CommitItem[]>,
  accept: (revision: string | undefined) => Promise<T> | T,
): Promise<Answer<T>> {
  const pick = createPick<CommitItem>(heading);
  const unknown: CommitItem = { label: '$(warning) The repository has no such commit', alwaysShow: true };
  const none: CommitItem = { label: '$(info) No commit comes before that one. Go back, or type a revision' };
  let shown: Promise<void>;
  async function show(): Promise<void> {
    const typed = pick.value.trim();
    const [listed, found] = await Promise.all([listing, typed ? findCommit(gitIn(repo), typed) : undefined]);
    if (typed !== pick.value.trim()) return shown;
    const own = found && { label: plainLabel(typed), description: commitItem(found).label, revision: typed };
    const isListed = listed.some(({ label }) => label.toLowerCase().includes(typed.toLowerCase()));
    pick.items = own ? [own] : isListed ? listed : [typed ? unknown : none];
    pick.busy = false;
  }
  Object.assign(pick, { busy: true, placeholder: 'Choose one, or type a branch, tag or commit' });
  pick.onDidChangeValue(() => (shown = show().catch(showError)));
  shown = show().catch(showError);
  return answerOf(pick, async () => {
    // Enter may come before the list has caught up with the typing.
    await shown;
    const item = pick.items.length === 1 ? pick.items[0] : pick.selectedItems[0];
    return item && item !== unknown && item !== none ? accept(item.revision) : undefined;
  });
}

/** Questions in a row, with a way back. */
import * as vscode from 'vscode';
import { showError } from '../log';

export const BACK = Symbol('back');

/** Nothing if the user backs out altogether. */
export type Answer<T> = T | typeof BACK | undefined;

export interface Heading {
  title: string;
  hasBack: boolean;
}

type Question<T> = [question: string, ask: (soFar: T, heading: Heading) => Promise<Answer<T>>];

export async function askInTurn<T>(subject: string, start: T, steps: Question<T>[]): Promise<T | undefined> {
  const states = [start];
  for (let step; (step = steps[states.length - 1]);) {
    const [question, ask] = step;
    const title = `${subject} (${states.length}/${steps.length}): ${question}`;
    const answer = await ask(states.at(-1) ?? start, { title, hasBack: states.length > 1 });
    if (answer === undefined) return undefined;
    if (answer === BACK) states.pop();
    else states.push(answer);
  }
  return states.at(-1);
}

export function createPick<Item extends vscode.QuickPickItem>({
  title,
  hasBack,
}: Heading): vscode.QuickPick<Item> {
  const buttons = hasBack ? [vscode.QuickInputButtons.Back] : [];
  return Object.assign(vscode.window.createQuickPick<Item>(), {
    title,
    buttons,
    ignoreFocusOut: true,
    matchOnDescription: true,
  });
}

/** Shows it until `accept` gives an answer. If that throws, the question stays, with the reason. */
export async function answerOf<T>(
  pick: vscode.QuickPick<vscode.QuickPickItem>,
  accept: () => Promise<T | undefined> | T | undefined,
): Promise<Answer<T>> {
  try {
    return await new Promise<Answer<T>>((resolve) => {
      let isAccepting = false;
      pick.onDidAccept(async () => {
        if (isAccepting) return;
        isAccepting = true;
        try {
          const answer = await accept();
          if (answer !== undefined) resolve(answer);
        } catch (error) {
          showError(error);
        }
        isAccepting = false;
      });
      pick.onDidTriggerButton(() => resolve(BACK));
      pick.onDidHide(() => resolve(undefined));
      pick.show();
    });
  } finally {
    pick.dispose();
  }
}

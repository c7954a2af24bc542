import path from 'node:path';
import { memoize } from 'es-toolkit';
import * as vscode from 'vscode';
import { gitIn } from '../../git/repository';
import { listCommits } from '../../git/revisions';
import { messageOf } from '../../model/errors';
import { abridge, plural } from '../../model/format';
import type { Request } from '../../model/request';
import { planRun, type Planned } from '../../plan/plan';
import { requireWorkloads } from '../../plan/workloads';
import { plainLabel } from '../log';
import { askCommit, commitItem, type CommitItem } from './commit-question';
import { askConditions } from './conditions-question';
import { askInTurn, BACK, type Answer, type Heading } from './steps';
import { askWorkloads, type Searcher, type WorkloadMemory } from './workload-question';

const BASE_QUESTION = 'against which base?';

/** Asks for base, workloads and conditions. Enter takes the default each time. Nothing if the user backs out. */
export function completeRequest(start: Request, searchFor: Searcher): Promise<Request | undefined> {
  const planOf = memoize(planRun);
  const memoryOf = memoize((_: Request): WorkloadMemory => ({}));
  const toggled = new Map<string, boolean>();
  return askInTurn(titleOf(start), start, [
    [BASE_QUESTION, (request, heading) => askBase(request, heading, planOf)],
    [
      'with which workloads?',
      async (request, heading) =>
        askWorkloads(heading, request, (await planOf(request)).plan, searchFor, memoryOf(request)),
    ],
    ['under which conditions?', (request, heading) => askConditions(request, heading, toggled)],
  ]);
}

/** For a request that the usual base will not do for. Nothing if the user backs out. */
export async function askForAnotherBase(request: Request, reason: string): Promise<Request | undefined> {
  const heading = { title: `${titleOf(request)}: ${BASE_QUESTION}`, hasBack: false };
  const listing = recentCommits(request).then((recent) => [unfitItem(reason), ...recent]);
  const answer = await askCommit(request.repo, heading, listing, async (base) => {
    if (!base) return undefined;
    requireWorkloads((await planRun({ ...request, base })).plan);
    return { ...request, base };
  });
  return answer === BACK ? undefined : answer;
}

/** Nothing if the user backs out. */
export async function askCommitfestEntry(): Promise<string | undefined> {
  const text = await vscode.window.showInputBox({
    title: 'Review a CommitFest entry',
    prompt:
      "Its number, or its page's address. Its cfbot branch is fetched, and your repository is left as it is.",
    placeHolder: '5432, or https://commitfest.postgresql.org/patch/5432/',
    ignoreFocusOut: true,
    validateInput: (typed) => (/\d/.test(typed) ? undefined : 'An entry has a number.'),
  });
  return text?.trim();
}

function titleOf({ patches }: Request): string {
  const names = patches?.map((file) => path.basename(file));
  return `Benchmark ${names ? abridge(names, 2) : 'the working tree'}`;
}

/** Without the remedy, which is to answer the question that shows it. */
function unfitItem(reason: string): CommitItem {
  const cause = reason
    .split(/(?<=\.) (?=[A-Z])/)
    .filter((each) => !each.includes('"Benchmark With Options"'));
  return { label: '$(warning) The usual base will not do', detail: plainLabel(cause.join(' ') || reason) };
}

async function recentCommits({ repo }: Request): Promise<CommitItem[]> {
  return (await listCommits(gitIn(repo), ['-15', '--first-parent', 'HEAD'])).map(commitItem);
}

function askBase(
  request: Request,
  heading: Heading,
  planOf: (request: Request) => Promise<Planned>,
): Promise<Answer<Request>> {
  async function listItems(): Promise<CommitItem[]> {
    let usual: CommitItem, usualCommit: string | undefined;
    try {
      const {
        sides: [{ commit = '', subject }, side],
        notes,
      } = (await planOf(request)).plan;
      const description = `${plural(side?.changes.length ?? 0, 'file')} changed`;
      usual = {
        label: commitItem({ commit, subject }).label,
        description,
        detail: plainLabel(notes.join(' ')),
      };
      usualCommit = commit;
    } catch (error) {
      // Another base may be all that is needed, so this is no error yet.
      usual = unfitItem(messageOf(error));
    }
    return [usual, ...(await recentCommits(request)).filter(({ revision }) => revision !== usualCommit)];
  }
  return askCommit(request.repo, heading, listItems(), async (base) => {
    const based = base ? { ...request, base } : request;
    await planOf(based);
    return based;
  });
}

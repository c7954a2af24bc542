import path from 'node:path';
import { gitIn } from '../../git/repository';
import { listCommits } from '../../git/revisions';
import { messageOf } from '../../model/errors';
import { abridge, plural } from '../../model/format';
import type { Request } from '../../model/request';
import { planRun, type Planned } from '../../plan/plan';
import { plainLabel } from '../log';
import { askCommit, commitItem, type CommitItem } from './commit-question';
import { askConditions } from './conditions-question';
import { askInTurn, type Answer, type Heading } from './steps';
import { askWorkloads, type Searcher } from './workload-question';

/** Asks for base, workloads and conditions. Enter takes the default each time. Nothing if the user backs out. */
export function completeRequest(start: Request, searchFor: Searcher): Promise<Request | undefined> {
  const names = start.patches?.map((file) => path.basename(file));
  const subject = names ? abridge(names, 2) : 'the working tree';
  const plans = new WeakMap<Request, Promise<Planned>>();
  function planOf(request: Request): Promise<Planned> {
    const planned = plans.get(request) ?? planRun(request);
    plans.set(request, planned);
    return planned;
  }
  return askInTurn(`Benchmark ${subject}`, start, [
    ['against which base?', (request, heading) => askBase(request, heading, planOf)],
    [
      'with which workloads?',
      async (request, heading) => askWorkloads(heading, request, (await planOf(request)).plan, searchFor),
    ],
    ['under which conditions?', askConditions],
  ]);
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
      usual = { label: '$(warning) The usual base will not do', detail: plainLabel(messageOf(error)) };
    }
    const recent = await listCommits(gitIn(request.repo), ['-15', '--first-parent', 'HEAD']);
    return [usual, ...recent.filter(({ commit }) => commit !== usualCommit).map(commitItem)];
  }
  return askCommit(request.repo, heading, listItems(), async (base) => {
    const based = base ? { ...request, base } : request;
    await planOf(based);
    return based;
  });
}

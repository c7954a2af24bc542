/** Asks which workloads to run. It can be answered at once, or when a search has ticked what it found. */
import { partition } from 'es-toolkit';
import { messageOf } from '../../model/errors';
import { formatNumber, plural } from '../../model/format';
import type { Plan } from '../../model/plan';
import type { Request } from '../../model/request';
import type { Search, Suggestion } from '../../model/suggestion';
import { asFitted, choiceOf, keptBy, referenceOf } from '../../plan/review';
import { whyNothingToRun } from '../../plan/workloads';
import { log, plainLabel, showError } from '../log';
import { answerOf, createPick, type Answer, type Heading } from './steps';
import { A_FILE, catalogueItems, withFiles, workloadLabel, type WorkloadItem } from './workload-items';

export type Searcher = (plan: Plan, controller: AbortController) => Promise<Search | undefined>;

/** What the question keeps for when the user comes back to it. */
export interface WorkloadMemory {
  ticked?: string[];
  search?: Search;
}

export async function askWorkloads(
  heading: Heading,
  request: Request,
  plan: Plan,
  searchFor: Searcher,
  memory: WorkloadMemory,
): Promise<Answer<Request>> {
  const [needsSearch, hinted] = [!!plan.search, keptBy(plan)];
  const [reaching, others] = partition(await catalogueItems(plan.repo), ({ reference }) =>
    hinted.includes(reference),
  );
  const listed: WorkloadItem[] = [
    ...reaching.map((item) => ({ ...item, detail: 'Reaches the changed functions' })),
    A_FILE,
    ...others,
  ];

  const pick = createPick<WorkloadItem>(heading);
  function show(items: WorkloadItem[], ticked: string[], placeholder?: string): void {
    Object.assign(pick, { items, placeholder });
    pick.selectedItems = items.filter(({ reference }) => ticked.includes(reference));
  }
  const ticked = (): string[] => pick.selectedItems.map(({ reference }) => reference);
  Object.assign(pick, { canSelectMany: true, busy: needsSearch });
  const noneKnown = `${whyNothingToRun(plan) ?? 'None is known to reach the changed functions.'} Tick at least one.`;
  if (needsSearch) {
    show(listed, memory.ticked ?? [], 'Searching for those that run the patch. Wait, or tick your own.');
  } else show(listed, memory.ticked ?? hinted, hinted.length > 0 ? undefined : noneKnown);

  const controller = new AbortController();
  let search: Search | undefined;
  async function fillIn(): Promise<void> {
    let placeholder = 'The search was cancelled. Tick at least one.';
    try {
      search = memory.search ?? (await searchFor(plan, controller));
    } catch (error) {
      showError(error);
      placeholder = 'The search failed. Tick at least one.';
      // No choice of workloads would mend that.
      if (/^".*" does not build:/.test(messageOf(error))) pick.hide();
    }
    if (isOver) return;
    pick.busy = false;
    if (!search) return void (pick.placeholder = placeholder);
    for (const note of search.notes) log().warn(note);
    const found = search.suggestions.map((each): WorkloadItem => ({
      label: workloadLabel(plan.repo, each.workload, each.path),
      description: plainLabel(each.title),
      detail: reachText(each),
      reference: referenceOf(each),
    }));
    const rest = listed.filter(({ reference }) => !found.some((item) => item.reference === reference));
    const chosen = (memory.search && memory.ticked) ?? [...ticked(), ...choiceOf(plan, search)];
    const [fault] = search.faults;
    const nothing = chosen.length > 0 ? undefined : 'No workload and no test was found that runs the patch.';
    show([...found, ...rest], chosen, fault ? plainLabel(fault.message) : nothing);
  }

  let isOver = false;
  const searching = needsSearch ? fillIn() : undefined;
  const picked = await answerOf(pick, () => (ticked().length > 0 ? ticked() : undefined));
  isOver = true;
  Object.assign(memory, { ticked: ticked(), search });
  controller.abort();
  await searching;
  if (typeof picked !== 'object') return picked;
  const chosen = await withFiles(picked, true);
  if (!chosen) return undefined;
  return { ...request, workloads: search ? asFitted(plan, search, chosen) : chosen, isPicked: !!search };
}

function reachText({ source, linesReached, linesChanged, runsPerMs }: Suggestion): string {
  const origin = source === 'regress' ? "; a statement of the tree's tests, on small data" : '';
  return linesReached === 0
    ? `Calls the changed functions, but runs no changed line${origin}`
    : `Runs ${linesReached} of ${plural(linesChanged, 'changed line')}, up to ${formatNumber(runsPerMs)} times a millisecond${origin}`;
}

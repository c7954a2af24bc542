/** Statements of the tree's tests that fail on a side, and not on the base. */
import path from 'node:path';
import { withReadyServer } from '../measure/ready-server';
import type { SideFailure } from '../measure/sampler';
import type { BuiltSide } from '../prepare/builds';
import type { Workload } from '../workload/parse';
import type { Step } from '../workload/test-history';
import type { TestStatement } from '../workload/test-script';
import { send, TEST_SETTINGS } from './test-statements';
import { workloadAsItRan, workloadOf } from './test-workload';
import { NO_DATA, type Trials } from './trials';
import { faultOf, type Trial } from './try-workload';

interface Search {
  trials: Trials;
  base: BuiltSide;
  side: BuiltSide;
  failures: string[];
  take(trial: Trial): void;
  tryWorkload(workload: Workload): Promise<void>;
}

/** `history` is the side's. With `ending`, its server did not come through the next statement. */
export async function tryWhatFailed(
  search: Search,
  statements: TestStatement[],
  history: Step[],
  ending?: SideFailure,
): Promise<void> {
  const { trials, base, side } = search;
  const isNews = (step: Step): boolean => !!step.hasFailed && !changesTest(side, step.file);
  const last = ending?.fault ? history.length : history.findLastIndex(isNews);
  if (ending && (!ending.fault || !statements[last])) {
    return void search.failures.push(`${statements.at(-1)?.file} could not be searched: ${ending.message}`);
  }
  if (last < 0) return;

  const job = await trials.jobFor(NO_DATA, base);
  const on = { ...job.on, settings: { ...job.on.settings, ...TEST_SETTINGS } };
  const ofBase = await withReadyServer(trials.testbed, { ...job, on }, async ({ session }) => {
    const steps: Step[] = [];
    for (const statement of statements.slice(0, last + 1)) {
      steps.push({ ...statement, hasFailed: (await send(session, statement)).failedIndex !== undefined });
    }
    return steps;
  });
  if (ending?.fault) {
    ending.fault.statement ??= statements[last]?.sql;
    return search.take(faultOf(workloadAsItRan(ofBase, last), side, ending));
  }

  // The later ones may well follow from the first. As a workload it is tried on both sides by itself.
  const first = history.findIndex((step, index) => isNews(step) && ofBase[index]?.hasFailed === false);
  const workload = first >= 0 && (await workloadOf(trials.testbed, job, ofBase, first));
  if (workload) await search.tryWorkload(workload);
}

/** An author who changes a test's script or its expected output knows that it now goes otherwise. */
function changesTest({ changes }: BuiltSide, script: string): boolean {
  const [suite, name] = [path.dirname(path.dirname(script)), path.basename(script, '.sql')];
  return changes.some(({ path: file }) => file === script || file.startsWith(`${suite}/expected/${name}`));
}

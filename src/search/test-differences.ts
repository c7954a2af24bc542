/** Statements of the tree's tests that go otherwise on a side than on the base. */
import path from 'node:path';
import { withReadyServer } from '../measure/ready-server';
import type { SideFailure } from '../measure/sampler';
import type { ServerSpec } from '../measure/server-spec';
import type { BuiltSide } from '../prepare/builds';
import { hasDefinedRows } from '../sql/functions';
import type { Workload } from '../workload/parse';
import { neededFor, standsAlone, type TriedStatement } from '../workload/test-history';
import type { TestStatement } from '../workload/test-script';
import { takeStep } from './test-statements';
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
  /** Whether a failure or a wrong result has been found. */
  isCondemned(): boolean;
}

/** Of a script's differing statements. The later ones may well follow from the first. */
const MOST_TRIED = 3;

/** `history` is the side's. With `ending`, its server did not come through the next statement. */
export async function tryDifferences(
  search: Search,
  statements: TestStatement[],
  history: TriedStatement[],
  ending?: SideFailure,
): Promise<void> {
  const { trials, base, side } = search;
  const fatal = ending?.fault && statements[history.length];
  if (ending && !fatal) {
    return void search.failures.push(`${statements.at(-1)?.file} could not be searched: ${ending.message}`);
  }
  const isKnown = ({ file }: TriedStatement): boolean => changesTest(side, file);
  if (!ending && (search.isCondemned() || history.every(isKnown))) return;

  const spec = await trials.specFor(NO_DATA, base);
  const ofBase = await stepsOf(trials, spec, statements.slice(0, history.length + 1));
  if (ending?.fault && fatal) {
    ending.fault.statement ??= fatal.sql;
    return search.take(faultOf(workloadAsItRan(ofBase, history.length), side, ending));
  }

  const isDefined = (step: TriedStatement, index: number): boolean =>
    hasDefinedRows([...neededFor(ofBase.slice(0, index), [step]), step].map(({ sql }) => sql).join('\n'));
  const differing = [...history.entries()].flatMap(([index, step]) =>
    !isKnown(step) && differs(step, ofBase[index]) && (step.hasFailed || isDefined(step, index)) ? index : [],
  );
  if (differing.length === 0) return;
  // Times, random numbers and process ids differ between any two runs.
  const again = await stepsOf(trials, spec, statements.slice(0, (differing.at(-1) ?? 0) + 1));
  const steady = differing.filter((index) => !differs(again[index], ofBase[index]));
  // As a workload, each is tried on both sides by itself.
  for (const index of steady.slice(0, MOST_TRIED)) {
    const workload = !search.isCondemned() && (await workloadOf(trials.rig, spec, ofBase, index));
    if (workload) await search.tryWorkload(workload);
  }
}

function differs(step: TriedStatement | undefined, ofBase: TriedStatement | undefined): boolean {
  if (!step || ofBase?.hasFailed !== false) return false;
  return !!step.hasFailed || (standsAlone(step) && step.rows !== ofBase.rows);
}

function stepsOf({ rig }: Trials, spec: ServerSpec, statements: TestStatement[]): Promise<TriedStatement[]> {
  return withReadyServer(rig, spec, async (ready) => {
    const steps: TriedStatement[] = [];
    for (const statement of statements) steps.push((await takeStep(ready, statement)).step);
    return steps;
  });
}

/** An author who changes a test's script or its expected output knows that it now goes otherwise. */
function changesTest({ changes }: BuiltSide, script: string): boolean {
  const [suite, name] = [path.dirname(path.dirname(script)), path.basename(script, '.sql')];
  return changes.some(({ path: file }) => file === script || file.startsWith(`${suite}/expected/${name}`));
}

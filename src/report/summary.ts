/** What a report says of the whole run, ahead of its cases. */
import { maxBy } from 'es-toolkit';
import { formatPlace } from '../analysis/exercised';
import { gainOf } from '../analysis/leading';
import { groupBy } from '../model/collections';
import { commitsOf } from '../model/facts';
import { abridge, formatPercent, plural } from '../model/format';
import type { Hunt } from '../model/plan';
import type { Exercised, Result } from '../model/result';
import { bisectionLines } from './bisection';
import { faultOf, metricsText } from './outcome';

const MOST_PLACES = 8;

/** Someone else's `patchbench` knows nothing of this run, so what is `forOthers` names no command for it. */
export function summaryLines(
  result: Result,
  forOthers = false,
  namesCommands = !forOthers,
): [string, string][] {
  const { plan } = result;
  if (result.kind === 'bisection') return bisectionLines(result);
  // The last commit has the changes of all.
  const exercised = result.exercised.filter(
    ({ side }) => !forOthers || !commitsOf(plan).slice(0, -1).includes(side),
  );
  return [
    ...exercised.map((each): [string, string] => [
      plan.sides.length > 2 ? `Exercised of ${each.side}` : 'Exercised',
      exercisedText(each),
    ]),
    ...(plan.hunt ? huntLines(result, plan.hunt, namesCommands) : []),
  ];
}

function exercisedText({
  linesReached,
  linesChanged,
  hunksReached,
  hunksChanged,
  missed,
}: Exercised): string {
  const places = (isCertain: boolean): string =>
    abridge(
      missed
        .filter((hunk) => hunk.isCertain === isCertain)
        .map(({ path, line, functions: [name] }) => `${formatPlace(path, line)}${name ? ` ${name}()` : ''}`),
      MOST_PLACES,
    );
  return [
    `${linesChanged > 0 ? `${linesReached} of ${plural(linesChanged, 'changed line')} with code, in ` : ''}${hunksReached} of ${plural(hunksChanged, 'hunk')}`,
    places(true) && `nothing ran ${places(true)}`,
    places(false) && `not known of ${places(false)}`,
  ]
    .filter(Boolean)
    .join('; ');
}

function huntLines(result: Result, { tried, untried }: Hunt, namesCommands: boolean): [string, string][] {
  const list = (variations: Hunt['tried']): string =>
    [...groupBy(variations, ({ workload }) => workload)]
      .map(([workload, own]) => `${workload} with ${own.map(({ variation }) => variation).join(', ')}`)
      .join('; ');
  const [measured, failed] = [
    tried.filter(({ gain }) => gain !== undefined),
    tried.filter(({ gain }) => gain === undefined),
  ];
  const scope = [
    list(measured) || 'no variation',
    failed.length > 0 && `these failed to run: ${list(failed)}`,
    untried > 0 && `${untried} more did not fit in the time limit`,
  ];
  if (tried.length + untried === 0) return [['Hunt', 'nothing in these workloads could be varied']];
  return [
    ['Hunt', huntOutcome(result, namesCommands)],
    ['Screened', scope.filter(Boolean).join('; ')],
  ];
}

function huntOutcome(result: Result, namesCommands: boolean): string {
  const { id, status, comparisons } = result;
  const fault = faultOf(result);
  if (fault) return `it fails on ${fault.workload}`;
  const losses = comparisons.filter((each) => each.losses.length > 0 || each.isInvalid);
  if (losses[0]) {
    const cases = losses.map(
      (each) => `${each.workload} (${each.isInvalid ? 'other results' : metricsText(each, each.losses)})`,
    );
    const source = `; "patchbench workloads ${losses[0].workload} --run ${id}" prints the file`;
    return `on fresh samples it loses on ${cases.join(', ')}${namesCommands ? source : ''}`;
  }
  if (status !== 'complete') return 'no loss so far';
  const lossOf = ({ low }: { low: number | null }): number => (low ? 1 / low - 1 : Infinity);
  const open = maxBy(comparisons, (each) => lossOf(gainOf(each)));
  const loss = open ? lossOf(gainOf(open)) : Infinity;
  if (loss <= 0) return 'no loss found, and every case that was measured afresh gains';
  if (loss >= 9) return 'the hunt could not tell, for want of time to measure its cases afresh';
  return `no loss found; of the cases that screened worst and were measured afresh, the largest not ruled out is ${formatPercent(loss)}, on ${open?.workload}`;
}

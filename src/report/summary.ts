/** What a report says of the whole run, ahead of its cases. */
import { partition } from 'es-toolkit';
import { formatPlace } from '../analysis/exercised';
import { groupBy } from '../model/collections';
import { abridge, plural } from '../model/format';
import type { Hunt } from '../model/plan';
import type { Exercised, Result } from '../model/result';
import { bisectionLines } from './bisection';
import { exploredLines } from './explored';
import { plansLines } from './query-plans';
import { contentionText } from './sustained';

const MOST_PLACES = 8;

export function summaryLines(result: Result): [string, string][] {
  const { plan } = result;
  if (result.kind === 'bisection') return bisectionLines(result);
  const contention = contentionText(result);
  return [
    ...result.exercised.map((each): [string, string] => [
      plan.sides.length > 2 ? `Exercised of ${each.side}` : 'Exercised',
      exercisedText(each),
    ]),
    ...plansLines(result),
    ...exploredLines(result),
    ...(contention ? [['Contention', contention] as [string, string]] : []),
    ...(plan.hunt ? [['Screened', screenedText(plan.hunt)] as [string, string]] : []),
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

function screenedText({ tried, untried }: Hunt): string {
  const list = (variations: Hunt['tried']): string =>
    [...groupBy(variations, ({ workload }) => workload)]
      .map(([workload, own]) => `${workload} with ${own.map(({ variation }) => variation).join(', ')}`)
      .join('; ');
  const [measured, failed] = partition(tried, ({ gain }) => gain !== undefined);
  const scope = [
    list(measured) || 'no variation',
    failed.length > 0 && `these failed to run: ${list(failed)}`,
    untried > 0 && `${untried} more did not fit in the time limit`,
  ];
  return scope.filter(Boolean).join('; ');
}

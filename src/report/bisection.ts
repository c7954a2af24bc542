/** What reports and the page say of a bisection. */
import textTable from 'text-table';
import { gainOf, isChange } from '../analysis/leading';
import type { Culprit, Stretch } from '../model/bisection';
import { sum } from '../model/collections';
import { factsOf } from '../model/facts';
import { abridge, formatList, plural } from '../model/format';
import type { BisectionResult, Comparison, Ratio, Verdict } from '../model/result';
import { caseLabel } from './cases';
import { joinBlocks, labelled, verbatim, wrap } from './plain-text';
import { inWords, namedSizeOf, rangeText, type Move } from './ratios';
import { repeatLines, sqlBlocks } from './repeating';
import { caveatForms } from './reply-caveats';
import { conditionLines } from './reply-conditions';
import { describeNext, failureMessages, figureText, moveOf, verdictLabel } from './wording';

const short = (commit = ''): string => commit.slice(0, 10);

export function bisectionReport(result: BisectionResult): string {
  const rows = stepRows(result);
  return joinBlocks([
    wrap(bisectionLead(result), '', ''),
    labelled(bisectionLines(result)),
    failureMessages(result).flatMap((message) => wrap(`FAILED: ${message}`)),
    caveatForms(result)[0] ?? [],
    rows.length > 0
      ? textTable([stepHeadings(result), ...rows])
          .split('\n')
          .map(verbatim)
      : [],
    ...sqlBlocks(result.plan.workloads),
    repeatLines(result.plan),
    conditionLines(result, 3),
  ]);
}

export function endsOf({ comparisons, bisectedCase }: BisectionResult): Comparison | undefined {
  return comparisons.find(({ caseId }) => caseId === bisectedCase) ?? comparisons[0];
}

export function bisectionLead(result: BisectionResult, namesCommands = true): string {
  const { id, plan, outcome, status, culprits, stretches } = result;
  const ends = endsOf(result);
  if (!ends) return `The bisection is ${status}, and its ends have not been compared yet.`;
  const made = `made ${caseLabel(plan, ends)} ${verdictLabel(ends)}${ends.metric === 'elapsed' ? '' : ` in ${ends.metric}`}`;
  switch (outcome) {
    case 'found':
      return `${formatList(culprits.map(({ commit }) => short(commit)))} ${culprits.length > 1 ? 'each ' : ''}${made}.`;
    case 'narrowed':
      return `One of ${sum(stretches.filter(({ reason }) => reason === 'skipped').map(({ commits }) => commits))} commits ${made}. They cannot be told apart, because some do not build or run.`;
    case 'gradual':
      return `No one commit ${made}: the change is gradual.`;
    case 'no-difference':
      return `The ends do not differ by ${ends.bandPercent}%, so no commit is blamed.`;
    case 'invalid':
      return 'The ends give different results, so their figures cannot be compared, and no commit is blamed.';
    case 'inconclusive':
      return result.bisectedCase
        ? `Something ${made}, but the noise hid where, so no commit is blamed. Try a longer time limit.`
        : `The ends could not be told apart, so no commit is blamed. More samples may${namesCommands ? `: ${describeNext({ label: '', addPairs: ends.pairs }, id)}` : '.'}`;
    default:
      return `The bisection is ${status}, after ${plural(result.steps.length, 'step')}.`;
  }
}

export function bisectionLines(result: BisectionResult): [string, string][] {
  const { plan, comparisons, culprits, stretches } = result;
  const { commits = [] } = plan;
  const ends = endsOf(result);
  const whole = `${short(commits[0]?.commit)}..${short(commits.at(-1)?.commit)}, ${plural(commits.length - 1, 'commit')}`;
  const rest = ends && unexplained(ends, [...culprits, ...stretches]);
  return [
    ...culprits.map((each): [string, string] => [short(each.commit), culpritText(each, ends)]),
    ...stretches.map((each): [string, string] => [
      `${short(each.after)}..${short(each.until)}`,
      stretchText(each, ends),
    ]),
    ...(rest ? [['Not accounted for', rest] as [string, string]] : []),
    ...comparisons.map((each): [string, string] => [
      comparisons.length > 1 ? `The ends, ${caseLabel(plan, each)}` : 'The ends',
      `${whole}: ${figureText(each)} ${verdictLabel(each)} (${rangeText(moveOf(each)) ?? 'no interval'})`,
    ]),
    ...factsOf(result, 'skip').map(({ place, reason }): [string, string] => [
      `Passed over ${short(commits[place]?.commit)}`,
      reason.split('\n').slice(0, 2).join(' '),
    ]),
  ];
}

function culpritText({ subject, gain, pairs, reach, functions, runId }: Culprit, ends?: Comparison): string {
  const ran =
    functions.length > 0
      ? `Its changes ran in ${abridge(
          functions.map((name) => `${name}()`),
          6,
        )}.`
      : {
          reached: 'Its changes ran.',
          unknown: 'Whether its changes ran is not known.',
          'not-reached': 'None of its changed lines ran, so suspect the layout of code or data.',
        }[reach];
  return `${subject}\nAgainst its parent, on ${plural(pairs, 'fresh pair')}: ${gainText(gain, ends)}.\n${ran} Run ${runId} has the details.`;
}

function stretchText({ commits, gain, reason }: Stretch, ends?: Comparison): string {
  const why = {
    skipped: '; only the last of them builds and runs',
    unconfirmed: '; suspected, and not borne out by fresh samples',
    undivided: '',
  }[reason];
  return `${plural(commits, 'commit')}, ${gainText(gain, ends)}${why}`;
}

/** Nothing if the parts, at their largest, make up the whole at its smallest. */
function unexplained(ends: Comparison, parts: { gain: Ratio }[]): string | undefined {
  const whole = gainOf(ends);
  const [far, near] = (whole.estimate ?? 1) < 1 ? (['low', 'high'] as const) : (['high', 'low'] as const);
  const total = (field: keyof Ratio): number => sum(parts.map(({ gain }) => Math.log(gain[field] ?? 1)));
  if (parts.length === 0 || Math.abs(total(far)) >= Math.abs(Math.log(whole[near] ?? 1))) return undefined;
  const rest = (whole.estimate ?? 1) / Math.exp(total('estimate'));
  return `about ${figureOf(moveFrom({ estimate: rest, low: rest, high: rest }, ends))}, from smaller changes elsewhere`;
}

/** Without a verdict of its own, it is a change if its interval says so. */
function moveFrom({ estimate, low, high }: Ratio, ends?: Comparison, verdict?: Verdict | 'invalid'): Move {
  const { metric = 'elapsed', metrics } = ends ?? {};
  const inverse = (gain: number | null): number | null => gain && 1 / gain;
  return {
    metric,
    ratio: metrics?.[metric]?.isMoreBetter
      ? { estimate, low, high }
      : { estimate: inverse(estimate), low: inverse(high), high: inverse(low) },
    verdict: verdict ?? ((low ?? 1) > 1 ? 'better' : (high ?? 1) < 1 ? 'worse' : 'inconclusive'),
  };
}

function figureOf(move: Move): string {
  return namedSizeOf(move) + (isChange(move.verdict) ? ` ${inWords(move.metric, move.verdict)}` : '');
}

function withRange(textOf: (move: Move) => string, move: Move): string {
  return `${textOf(move)} (${rangeText(move) ?? 'no interval'})`;
}

function gainText(gain: Ratio, ends?: Comparison): string {
  return withRange(figureOf, moveFrom(gain, ends));
}

export function stepHeadings(result: BisectionResult): string[] {
  return ['Up to', 'Commits', `Change in ${endsOf(result)?.metric ?? 'elapsed'} (95%)`, 'Verdict'];
}

export function stepRows(result: BisectionResult): string[][] {
  const ends = endsOf(result);
  return result.steps.map((step) => [
    short(result.plan.commits?.[step.to]?.commit),
    step.to - step.from > 1 ? `${step.from + 1}-${step.to}` : String(step.to),
    withRange(namedSizeOf, moveFrom(step.gain, ends, step.verdict)),
    inWords(ends?.metric ?? 'elapsed', step.verdict) + (step.confirmation ? ', afresh' : ''),
  ]);
}
